"""Sums of sales, tax and payments over a period."""
