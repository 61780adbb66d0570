"""What each background job is called for the merchant."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

NAMES = {
    "deliver_webhook": _("Telling another system about an event"),
    "send_test_mail": _("Sending a test email"),
    "mail_buyer": _("Emailing a customer about their order"),
    "mail_merchant": _("Emailing you about a new order"),
    "resize_picture": _("Preparing a picture"),
    "download_picture": _("Downloading a picture"),
    "reprice_products": _("Starting and ending sales"),
}


def name_of(task: str) -> StrOrPromise:
    function = task.rpartition(".")[2]
    if function.startswith("prune_"):
        return _("Clearing out old records")
    return NAMES.get(function, _("Background job"))
