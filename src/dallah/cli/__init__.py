"""The `dallah` command. One module for each subcommand, which imports the rest only when run."""
