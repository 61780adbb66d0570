from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Action(models.TextChoices):
    CONFIRM = "confirm", _("Confirm")
    SHIP = "ship", _("Mark as shipped")
    DELIVER = "deliver", _("Mark as delivered")
    PAY = "pay", _("Record a payment")
    CANCEL = "cancel", _("Cancel the orders")
    CANCEL_FLOOD = "cancel_flood", _("Cancel all from the same network")
    BOOK = "book", _("Book with a carrier")
    CHECK_SHEET = "check_sheet", _("Check the sheet")
    RECORD_SHEET = "record_sheet", _("Record the sheet")


SHEET_ACTIONS = (Action.CHECK_SHEET, Action.RECORD_SHEET)


class OrderBatch(models.Model):
    class State(models.TextChoices):
        RUNNING = "running", _("Under way")
        DONE = "done", _("Finished")
        STOPPED = "stopped", _("Stopped")

    action = models.CharField(max_length=20, choices=Action)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    actor = models.CharField(max_length=254)
    role = models.CharField(max_length=20)
    language = models.CharField(max_length=2)  # of its results
    total = models.PositiveIntegerField()  # how many items it has
    created_at = models.DateTimeField(default=timezone.now)
    options = models.JSONField()
    items = models.JSONField()  # each an `actions.Item`, or else a `SheetRow`

    def __str__(self) -> str:
        return self.get_action_display()


class ItemResult(models.Model):
    """What became of an item. It commits with the item's change, so no item is done twice."""

    batch = models.ForeignKey(
        OrderBatch, on_delete=models.CASCADE, related_name="results", db_index=False
    )
    position = models.PositiveIntegerField()
    order_id = models.UUIDField(null=True)
    fault = models.TextField()  # why it was refused, if it was
    # Of a sheet's row: its `Plan`, and how much of the order had been paid before it.
    plan = models.JSONField(null=True)
    paid = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_result_each", fields=["batch", "position"])
        ]
