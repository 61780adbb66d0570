"""How the server is doing: incidents, backups, mail and alerts."""
