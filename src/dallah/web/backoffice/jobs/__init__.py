"""Background jobs that have failed."""
