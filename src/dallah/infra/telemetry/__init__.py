"""Metrics, logs and traces. Nothing here writes the shop's database, or may fail a request."""
