"""The mail server's settings, and the test message."""
