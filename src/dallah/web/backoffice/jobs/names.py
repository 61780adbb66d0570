"""What each background job is called for the merchant."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

NAMES = {
    "deliver_webhook": _("Telling another system about an event"),
    "release_deliveries": _("Telling another system about an event"),
    "send_test_mail": _("Sending a test email"),
    "send_test_alert": _("A test alert"),
    "back_up_if_due": _("Nightly backup"),
    "back_up_now": _("Make a backup"),
    "delete_held_file": _("Clearing out old records"),
    "mail_buyer": _("Emailing a customer about their order"),
    "mail_order_link": _("Emailing a customer about their order"),
    "mail_merchant": _("Emailing you about a new order"),
    "mail_invitation": _("Emailing an invitation to staff"),
    "mail_account_link": _("Emailing a customer a link to their account"),
    "message_buyer": _("Sending a message to a phone"),
    "message_merchant": _("Sending a message to a phone"),
    "send_message": _("Sending a message to a phone"),
    "answer_order": _("Acting on a buyer's reply"),
    "sync_templates": _("Checking the message templates"),
    "sync_all_templates": _("Checking the message templates"),
    "run_channel_test": _("Test message"),
    "send_reminders": _("Sending reminders"),
    "mail_reminder": _("Sending reminders"),
    "prune_reminders": _("Clearing out old records"),
    "sum_orders": _("Adding up the reports"),
    "make_invoice_pdf": _("Preparing an invoice's file"),
    "onboard_with_zatca": _("Connecting to ZATCA"),
    "send_to_zatca": _("Sending invoices to ZATCA"),
    "poll_payments": _("Checking a card payment"),
    "check_payment": _("Checking a card payment"),
    "settle_notice": _("Checking a card payment"),
    "run_gateway_test": _("Testing a payment gateway"),
    "register_gateway_webhook": _("Setting up a gateway's webhook"),
    "send_refund": _("Refunding a card payment"),
    "expire_unpaid_orders": _("Cancelling unpaid orders"),
    "chase_cash_orders": _("Following up unconfirmed cash orders"),
    "sync_shipment": _("Booking or following a parcel"),
    "poll_shipments": _("Booking or following a parcel"),
    "run_carrier_test": _("Testing a carrier"),
    "register_carrier_webhook": _("Setting up a carrier's webhook"),
    "resize_picture": _("Preparing a picture"),
    "download_picture": _("Downloading a picture"),
    "delete_due_pictures": _("Deleting a removed picture"),
    "delete_files": _("Deleting a removed picture"),
    "finish_spreading_sales": _("Applying a sale to its products"),
    "download_from_woocommerce": _("Downloading from WooCommerce"),
    "refresh_feeds": _("Updating the product feeds"),
    "select_bulk_products": _("Changing products in bulk"),
    "prepare_bulk_edit": _("Changing products in bulk"),
    "run_bulk_edit": _("Changing products in bulk"),
    "run_order_batch": _("Changing orders in bulk"),
    "prepare_export": _("Preparing a file to download"),
    "run_import": _("Importing a file"),
    "reindex_products": _("Updating the search"),
    "forget_words": _("Updating the search"),
    "feed_meilisearch": _("Updating the search"),
    "purge_cdn": _("Refreshing the shop's pages"),
    "repeat_cdn_purge": _("Refreshing the shop's pages"),
    "follow_brand_change": _("Updating the products of a changed brand"),
    "follow_stock": _("Updating the filters after a change of stock"),
    "mend_listing_data": _("Checking the product filters"),
    "reprice_products": _("Starting and ending sales"),
}


def name_of(task: str) -> StrOrPromise:
    function = task.rpartition(".")[2]
    if function.startswith("prune_"):
        return _("Clearing out old records")
    return NAMES.get(function, _("Background job"))
