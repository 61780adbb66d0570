from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Rounding(models.TextChoices):
    NATURAL = "natural", _("Like the old price, where that is close")
    WHOLE = "whole", _("To a whole number")
    NINETY_NINE = "ninety_nine", _("To end in .99")
    EXACT = "exact", _("No rounding")


class BulkEdit(models.Model):
    class Action(models.TextChoices):
        RAISE_PRICES = "raise_prices", _("Raise prices")
        LOWER_PRICES = "lower_prices", _("Lower prices")
        PUBLISH = "publish", _("Publish")
        UNPUBLISH = "unpublish", _("Turn into drafts")
        MOVE = "move", _("Move to a category")
        ADD_TO = "add_to", _("Add to a category")
        DUPLICATE = "duplicate", _("Duplicate")

    class State(models.TextChoices):
        PREPARING = "preparing", _("Being prepared")
        PREVIEW = "preview", _("Preview")
        RUNNING = "running", _("Under way")
        DONE = "done", _("Finished")
        STOPPED = "stopped", _("Stopped")

    BUSY = (State.PREPARING, State.RUNNING)

    action = models.CharField(max_length=20, choices=Action)
    rate = models.PositiveIntegerField(default=0)  # hundredths of a percent
    rounding = models.CharField(max_length=20, choices=Rounding, default=Rounding.NATURAL)
    category_id = models.BigIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    actor = models.CharField(max_length=254)  # who previewed it, and then who confirmed it
    # How many products were selected, and how many of them the preview has looked at.
    selected = models.PositiveIntegerField(default=0, db_default=0)
    prepared = models.PositiveIntegerField(default=0, db_default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.get_action_display()

    @property
    def changes_prices(self) -> bool:
        return self.action in (self.Action.RAISE_PRICES, self.Action.LOWER_PRICES)

    @property
    def changes_categories(self) -> bool:
        return self.action in (self.Action.MOVE, self.Action.ADD_TO)


class BulkItem(models.Model):
    """A selected product. Its outcome commits with its change, so it is changed only once."""

    class Outcome(models.TextChoices):
        WAITING = "waiting", _("To change")
        CHANGED = "changed", _("Changed")
        SAME = "same", _("Needs no change")
        EDITED = "edited", _("Skipped: edited since the preview")
        DELETED = "deleted", _("Skipped: deleted")
        NO_PRICE = "no_price", _("Skipped: has no price")
        TOO_LARGE = "too_large", _("Skipped: the price would be too large")
        NO_CATEGORY = "no_category", _("Skipped: the category was deleted")

    edit = models.ForeignKey(
        BulkEdit, on_delete=models.CASCADE, related_name="items", db_index=False
    )
    product_id = models.BigIntegerField()
    digest = models.CharField(max_length=16)  # of the values that the preview was to replace
    variants = models.PositiveIntegerField()  # how many, to size the batches
    outcome = models.CharField(max_length=20, choices=Outcome)

    class Meta:
        indexes = [models.Index(name="bulk_item_outcome", fields=["edit", "outcome", "product_id"])]
