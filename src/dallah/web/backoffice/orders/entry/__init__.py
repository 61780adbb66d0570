"""Entering an order taken by phone or chat, and editing one: a single form, with no script."""
