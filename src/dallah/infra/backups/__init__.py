"""Archives of the whole shop: making, checking, keeping and restoring them."""
