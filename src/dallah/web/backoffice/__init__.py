"""The merchant's pages, on Django's admin."""
