from django.db import models


class Document(models.Model):
    """What one published product is found by, as analysed terms with spaces between.

    The first migration indexes it by hand. On SQLite that takes triggers, which a later
    migration that rebuilds this table must create again.
    """

    id = models.BigIntegerField(primary_key=True)
    names = models.TextField()
    terms = models.TextField()  # those of the names too
