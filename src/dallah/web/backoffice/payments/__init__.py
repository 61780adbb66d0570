"""Gateways, manual methods, and how long a transfer is waited for."""
