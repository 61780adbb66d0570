"""Configuration for the servers that run a shop, rendered from `templates/`."""
