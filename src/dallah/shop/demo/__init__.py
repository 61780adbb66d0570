"""The demo coffee shop."""
