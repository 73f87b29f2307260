"""One module per subcommand. Each defines `command` and imports heavy code only when run."""
