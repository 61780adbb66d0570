"""Each part's configuration, as a function of plain data. Nothing here runs a program."""
