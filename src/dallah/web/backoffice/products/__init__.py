"""Listing, adding, editing and deleting products."""
