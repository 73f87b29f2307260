"""The `hier-seg` command."""
