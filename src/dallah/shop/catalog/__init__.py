"""Products, variants, stock and categories."""
