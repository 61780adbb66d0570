"""The Health page: this server's speed and load over time, and the step that is due."""
