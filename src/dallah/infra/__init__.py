"""Settings, database, outbox, page cache, files and mail. Knows no product or order."""
