"""Orders once they exist: their copy of what was bought, their status and their mail."""
