"""Turning a request to buy into an order."""
