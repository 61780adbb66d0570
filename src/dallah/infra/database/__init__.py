"""SQLite and PostgreSQL: connecting, migrating, locking and sharing the writer."""
