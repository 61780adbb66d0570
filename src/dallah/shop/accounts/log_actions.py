"""The codes of the activity log, and the sentence that each is shown as."""

from django.db import models
from django.utils.translation import gettext_lazy as _

# An event on an order's timeline is logged as this and its kind, and is worded as it is there.
ORDER_EVENT = "order."


class Action(models.TextChoices):
    """A code is stored, so it never changes. `%(name)s` is the name of the entry's record."""

    ADDED = "record.added", _("“%(name)s” has been added.")
    SAVED = "record.saved", _("“%(name)s” has been saved.")
    DELETED = "record.deleted", _("“%(name)s” has been deleted.")
    SETTINGS_SAVED = "settings.saved", _("The settings have been saved.")

    SIGNED_IN = "account.signed_in", _("Signed in.")
    SIGNED_OUT = "account.signed_out", _("Signed out.")
    PASSWORD_SET = "account.password_set", _("A new password has been set.")
    TWO_STEP_ON = "account.two_step_on", _("Two-step sign-in has been turned on.")
    TWO_STEP_OFF = "account.two_step_off", _("Two-step sign-in has been turned off.")
    RECOVERY_STARTED = (
        "account.recovery_started",
        _("A recovery link for this account was made on the server."),
    )
    RECOVERED = "account.recovered", _("Recovered the account with a link made on the server.")
    FIRST_OWNER_CREATED = "staff.first_owner_created", _("Created the first owner's account.")
    INVITED = "staff.invited", _("The invitation has been made.")
    INVITATION_WITHDRAWN = "staff.invitation_withdrawn", _("The invitation has been withdrawn.")
    JOINED = "staff.joined", _("Accepted the invitation to join the staff.")
    ROLE_SAVED = "staff.role_saved", _("The role has been saved.")
    DEACTIVATED = "staff.deactivated", _("The account has been deactivated.")
    REACTIVATED = "staff.reactivated", _("The account has been reactivated.")
    TOKEN_CREATED = "token.created", _("The API token has been created.")
    TOKEN_REVOKED = "token.revoked", _("The API token has been revoked.")
    TOKEN_ORPHANED = (
        "token.orphaned",
        _("The API token was revoked: its creator is no longer an owner."),
    )

    BULK_PREVIEWED = "bulk.previewed", _("Previewed a bulk change. Products selected: %(count)s.")
    BULK_CONFIRMED = "bulk.confirmed", _("Confirmed a bulk change.")
    BULK_STOPPED = "bulk.stopped", _("Stopped a bulk change.")
    SAVED_IN_BULK = "bulk.saved", _("Changed it as part of a bulk change.")
    ADDED_AS_COPY = "bulk.copied", _("Added it as a copy of another product.")
    BRAND_MERGED = "brand.merged", _("“%(other)s” has been merged into “%(name)s”.")
    DESIGN_PUBLISHED = "design.published", _("The design has been published.")
    DESIGN_DISCARDED = "design.discarded", _("The unpublished changes have been discarded.")
    SALE_PRODUCTS_ADDED = "sale.products_added", _("Products added to the sale: %(count)s.")
    SALE_PRODUCTS_REMOVED = "sale.products_removed", _("Products taken out of the sale: %(count)s.")
    PRODUCTS_CHOSEN = "products.chosen", _("Products added: %(added)s. Taken out: %(removed)s.")
    COUPON_RETIRED = (
        "coupon.retired",
        _("“%(name)s” has been used, so it was switched off and kept."),
    )
    SEARCH_DISMISSED = "search.dismissed", _("Dismissed a search that found nothing.")
    IMPORT_UPLOADED = "import.uploaded", _("Uploaded a file to import.")
    IMPORT_CONNECTED = "import.connected", _("Started a download from WooCommerce.")
    IMPORT_RECHECKED = "import.rechecked", _("Changed how the file is read.")
    IMPORT_CONFIRMED = "import.confirmed", _("The import of “%(name)s” was confirmed.")
    IMPORT_DISCARDED = "import.discarded", _("Discarded the file. Anything already imported stays.")
    SAVED_BY_IMPORT = "import.saved", _("Changed it by importing a file.")
    PRODUCTS_IMPORTED = "import.products", _("Imported products.")
    REDIRECTS_IMPORTED = "import.redirects", _("Imported a list of old addresses.")
    EXPORT_DELETED = "export.deleted", _("Deleted a file from their downloads.")
    PRODUCTS_EXPORTED = "export.products", _("Downloaded all the products.")

    REFUND_REQUESTED = "refund.requested", _("Asked the gateway to refund %(amount)s.")
    SHEET_MADE = "courier.sheet_made", _("Courier sheet %(sheet)s is ready.")
    PHONE_BLOCKED = "phone.blocked", _("The phone has been blocked from cash on delivery.")
    PHONE_UNBLOCKED = "phone.unblocked", _("The phone has been unblocked.")
    CUSTOMER_EXPORTED = "customer.exported", _("Exported a customer's personal data.")
    CUSTOMER_ERASED = "customer.erased", _("The customer's personal data has been erased.")
    CUSTOMER_NOTED = "customer.noted", _("The customer's notes and tags have been saved.")
    CUSTOMERS_EXPORTED = "export.customers", _("Downloaded a list of customers: %(count)s.")
    CONSENT_GIVEN = "customer.consent_given", _("Agreed to marketing.")
    CONSENT_WITHDRAWN = "customer.consent_withdrawn", _("Withdrew a consent to marketing.")
    CUSTOMERS_IMPORTED = "import.customers", _("Imported customers.")
    PAST_ORDERS_IMPORTED = "import.past_orders", _("Imported past orders.")
    LINK_REQUESTED = "customer.link_requested", _("Asked for a link to open or recover an account.")
    CODE_REQUESTED = "customer.code_requested", _("Asked for a sign-in code.")
    ADDRESS_SAVED = "customer.address_saved", _("Saved an address.")
    ADDRESS_DELETED = "customer.address_deleted", _("Deleted an address.")

    ZATCA_SIMULATING = "zatca.simulating", _("Started connecting to ZATCA's simulation.")
    ZATCA_ONBOARDING = "zatca.onboarding", _("Started connecting to ZATCA for real.")
    ZATCA_OFF = "zatca.off", _("Phase 2 has been switched off.")
    ZATCA_REISSUED = "zatca.reissued", _("Reissued what ZATCA rejected: %(numbers)s.")

    WEBHOOK_APPROVED = "webhook.approved", _("The webhook has been approved.")
    WEBHOOK_PAUSED = "webhook.paused", _("The webhook is paused until an owner approves it.")
    WEBHOOK_ROTATED = "webhook.rotated", _("A new signing secret has been made.")
    WEBHOOK_TESTED = "webhook.tested", _("Sent a test event.")
    WEBHOOK_RESENT = "webhook.resent", _("Sent an event again.")
    PROVIDER_TESTED = "provider.tested", _("Started a test of “%(name)s”.")
    TEMPLATES_SUBMITTED = "channel.templates_submitted", _("Submitted the message templates.")
    MAIL_TESTED = "mail.tested", _("Sent a test email.")
    ALERT_TESTED = "alert.tested", _("Sent a test alert.")
    SERVER_EXAMINED = "server.examined", _("Started an examination of the server.")
    JOBS_RETRIED = "jobs.retried", _("Failed jobs tried again: %(count)s.")

    BACKUP_REQUESTED = "backup.requested", _("A backup has been asked for.")
    BACKUP_DOWNLOADED = "backup.downloaded", _("A backup was downloaded.")
    RESTORED = "backup.restored", _("Restored the shop from the backup of %(time)s.")
    WENT_LIVE = "backup.went_live", _("This is now the real shop. What was held is being sent.")
    REGION_PROMOTED = "region.promoted", _("Made this region the one that serves the shop.")
    ORDER_COPIED_BACK = "region.order_copied", _("Copied the order back from another database.")
    TABLES_CONVERTED = "tables.converted", _("Changed how the order tables are stored.")
    MONTH_ARCHIVED = "tables.month_archived", _("Archived the orders of %(month)s.")
    MONTH_UNARCHIVED = (
        "tables.month_unarchived",
        _("Brought the orders of %(month)s back from the archive."),
    )
