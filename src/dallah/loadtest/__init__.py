"""Trying a running shop with a crowd of shoppers."""
