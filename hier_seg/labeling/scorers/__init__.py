"""Step 3 of the Algorithm: what each proposal may be, as probabilities. No scorer writes a label."""
