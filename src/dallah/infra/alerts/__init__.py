"""Telling people when something is wrong, once, and again when it is over.

Alerts matter most when the disk is full or the outbox has stopped, so none of this writes the
database or enqueues a job. What it remembers is in small files of a fixed size, under `run/`.
"""
