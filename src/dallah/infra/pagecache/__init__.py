"""Whole pages, cached in front of Django and purged by key.

A view marks its reply with `marking.cacheable`; a write calls `purge.purge` with the same keys.
"""
