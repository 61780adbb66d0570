"""Countries, their places and their phone numbers."""
