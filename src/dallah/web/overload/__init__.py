"""Refusing some requests at once when more arrive than a process can serve."""
