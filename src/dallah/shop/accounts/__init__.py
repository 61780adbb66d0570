"""Staff, their roles and their API tokens."""
