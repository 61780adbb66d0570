"""Scheduled sales, and choosing their products."""
