"""Products in files: bytes become a table, rows become records, and records change the catalog."""
