"""Shipping rates, by country and city."""
