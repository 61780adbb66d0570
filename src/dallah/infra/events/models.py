from django.db import models


class Unsent(models.Model):
    """An event that the broker has not confirmed. They are sent in the order of their ids."""

    event_id = models.UUIDField()
    event_type = models.CharField(max_length=40)
    subject = models.CharField(max_length=40)
    body = models.TextField()  # the whole CloudEvent, so that a repeat is the same to the byte
    created_at = models.DateTimeField()


class Turn(models.Model):
    """The one row that says which worker relays."""

    holder = models.UUIDField()
    until = models.DateTimeField()
    error = models.TextField(blank=True)  # of the last try, if it failed
