"""Buyers, with or without an account, and their personal data."""
