"""Staff, their roles, how they sign in, their API tokens and the log of what they change."""
