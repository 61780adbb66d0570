"""Finding orders and moving them along."""
