"""The log of who changed what: writing it for every page, and reading it."""
