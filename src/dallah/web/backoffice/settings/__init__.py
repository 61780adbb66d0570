"""The first screen and the shop's settings."""
