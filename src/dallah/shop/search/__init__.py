"""Finding documents by their words, the same on SQLite (FTS5) and PostgreSQL (GIN)."""
