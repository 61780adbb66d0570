"""Decides which jobs may run while a restored shop is on hold. All others wait for its release."""

from uuid import UUID

from dallah.infra.outbox.models import Job, Restore
from dallah.infra.uuid7 import first_uuid7
from dallah.shop.messaging.models import Message
from dallah.shop.orders.models import OrderKey
from dallah.shop.payments.models import Notice, Reference
from dallah.shop.webhooks.models import Delivery

# Jobs that send nothing to anyone. The storage defers whatever they delete from a bucket.
LOCAL = {
    "dallah.infra.backups.jobs.back_up_if_due",  # on hold, it sends nothing off-site
    "dallah.infra.backups.jobs.back_up_now",
    "dallah.infra.outbox.jobs.prune_jobs",
    "dallah.infra.pagecache.jobs.prune_purge_log",
    "dallah.infra.mail.jobs.prune_mail_files",
    "dallah.shop.accounts.jobs.prune_sessions",
    "dallah.shop.bulk_edits.jobs.prepare_bulk_edit",
    "dallah.shop.bulk_edits.jobs.prune_bulk_edits",
    "dallah.shop.bulk_edits.jobs.run_bulk_edit",
    "dallah.shop.cart.jobs.prune_carts",
    "dallah.shop.catalog.jobs.finish_spreading_sales",
    "dallah.shop.catalog.jobs.follow_brand_change",
    "dallah.shop.catalog.jobs.mend_listing_data",
    "dallah.shop.catalog.jobs.reindex_products",
    "dallah.shop.catalog.jobs.reprice_products",
    "dallah.shop.catalog.listing_data.follow_stock",
    "dallah.shop.checkout.holds.forget_addresses",
    "dallah.shop.customers.jobs.prune_customer_sessions",
    "dallah.shop.exports.files.prune_exports",
    "dallah.shop.feeds.jobs.refresh_feeds",
    "dallah.shop.follow_up.jobs.prune_reminders",
    "dallah.shop.invoices.jobs.make_invoice_pdf",
    "dallah.shop.messaging.sending.prune_messages",
    "dallah.shop.order_batches.jobs.prune_order_batches",
    "dallah.shop.pictures.deletion.delete_due_pictures",
    "dallah.shop.pictures.deletion.delete_files",
    "dallah.shop.pictures.deletion.prune_pictures",
    "dallah.shop.pictures.fetch.download_picture",
    "dallah.shop.pictures.jobs.resize_picture",
    "dallah.shop.reports.jobs.sum_orders",
    "dallah.shop.search.jobs.forget_words",
    "dallah.shop.tables.jobs.make_coming_months",
    "dallah.shop.import_export.jobs.run_import",
    "dallah.web.backoffice.exports.jobs.prepare_export",
    "dallah.web.backoffice.products.jobs.select_bulk_products",
}
# Jobs that scan orders. They start at `first_unheld_id`, or only enqueue a job for each order.
SWEEPS = {
    "dallah.shop.cash.jobs.chase_cash_orders",
    "dallah.shop.payments.checking.poll_payments",
    "dallah.shop.shipments.jobs.poll_shipments",
    "dallah.shop.unpaid.expiry.expire_unpaid_orders",
}
# Jobs that a person requested. They run only if they were enqueued after the restore.
ON_REQUEST = {
    "dallah.infra.mail.jobs.send_test_mail",
    "dallah.shop.accounts.jobs.mail_invitation",
    "dallah.shop.cash.floods.cancel_rest_of_flood",
    "dallah.shop.customers.jobs.mail_account_link",
    "dallah.shop.history.woocommerce.jobs.download_from_woocommerce",
    "dallah.shop.order_batches.jobs.run_order_batch",
    "dallah.shop.payments.gateway_test.run_gateway_test",
    "dallah.shop.shipments.carrier_test.run_carrier_test",
    "dallah.shop.messaging.channel_test.run_channel_test",
    "dallah.web.backoffice.server.jobs.send_test_alert",
}
DELIVER_WEBHOOK = "dallah.shop.webhooks.jobs.deliver_webhook"
SEND_MESSAGE = "dallah.shop.messaging.sending.send_message"
SETTLE_NOTICE = "dallah.shop.payments.notices.settle_notice"


def runs_on_hold(job: Job, hold: Restore) -> bool:
    """True for the jobs listed above, and for any job about an order placed since the restore."""
    if job.task in LOCAL or job.task in SWEEPS:
        return True
    if job.task in ON_REQUEST:
        return job.created_at >= hold.restored_at
    if job.task == SEND_MESSAGE and (message := Message.objects.filter(pk=job.args[0]).first()):
        if message.kind == "code":
            return message.created_at >= hold.restored_at
        return _is_new_order(message.subject, hold)
    return _is_new_order(_subject_of(job), hold)


def _is_new_order(subject: object, hold: Restore) -> bool:
    try:
        order_id = UUID(str(subject))
    except ValueError:
        return False
    is_new = order_id >= first_uuid7(hold.restored_at)
    return is_new and OrderKey.objects.filter(order_id=order_id).exists()


def _subject_of(job: Job) -> object:
    first = next(iter(job.args), None)
    if job.task == DELIVER_WEBHOOK:
        return Delivery.objects.filter(pk=job.args[0]).values_list("subject", flat=True).first()
    if job.task == SETTLE_NOTICE and (notice := Notice.objects.filter(pk=job.args[0]).first()):
        pages = Reference.objects.filter(gateway=notice.source, reference=notice.reference)
        return pages.values_list("order_id", flat=True).first()
    return first
