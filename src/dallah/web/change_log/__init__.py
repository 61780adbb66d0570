"""What the back office and the API share to log a request: its subject, changes and words."""
