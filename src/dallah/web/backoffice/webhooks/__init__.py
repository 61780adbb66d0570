"""Outgoing webhooks: their addresses and what was sent to each."""
