"""Dallah: a self-hosted, Arabic-first online shop."""
