from django.urls import path
from django.views.generic import RedirectView

from dallah.web.backoffice.access import urls as access
from dallah.web.backoffice.backups import urls as backups
from dallah.web.backoffice.brands import urls as brands
from dallah.web.backoffice.carriers import urls as carriers
from dallah.web.backoffice.cash import urls as cash
from dallah.web.backoffice.categories import urls as categories
from dallah.web.backoffice.coupons import urls as coupons
from dallah.web.backoffice.customers import urls as customers
from dallah.web.backoffice.dashboard import urls as dashboard
from dallah.web.backoffice.design import urls as design
from dallah.web.backoffice.exports import urls as exports
from dallah.web.backoffice.feeds import urls as feeds
from dallah.web.backoffice.import_export import urls as import_export
from dallah.web.backoffice.invoices import urls as invoices
from dallah.web.backoffice.jobs import urls as jobs
from dallah.web.backoffice.log import urls as log
from dallah.web.backoffice.mail import urls as mail
from dallah.web.backoffice.messaging import urls as messaging
from dallah.web.backoffice.offers import urls as offers
from dallah.web.backoffice.orders import urls as orders
from dallah.web.backoffice.pages import urls as pages
from dallah.web.backoffice.payments import urls as payments
from dallah.web.backoffice.pixels import urls as pixels
from dallah.web.backoffice.products import urls as products
from dallah.web.backoffice.profit import urls as profit
from dallah.web.backoffice.reminders import urls as reminders
from dallah.web.backoffice.reports import urls as reports
from dallah.web.backoffice.reviews import urls as reviews
from dallah.web.backoffice.sales import urls as sales
from dallah.web.backoffice.search import urls as search
from dallah.web.backoffice.server import urls as server
from dallah.web.backoffice.settings import urls as settings
from dallah.web.backoffice.shipping import urls as shipping
from dallah.web.backoffice.site import BackOffice
from dallah.web.backoffice.staff import urls as staff
from dallah.web.backoffice.tax import urls as tax
from dallah.web.backoffice.webhooks import urls as webhooks
from dallah.web.backoffice.zatca import urls as zatca

# In the menu's order.
AREAS = [
    access.AREA,
    dashboard.AREA,
    orders.AREA,
    products.AREA,
    categories.AREA,
    brands.AREA,
    cash.COURIER,
    sales.AREA,
    offers.AREA,
    coupons.AREA,
    feeds.AREA,
    reminders.AREA,
    customers.AREA,
    reviews.AREA,
    cash.PHONES,
    reports.AREA,
    profit.AREA,
    invoices.AREA,
    *import_export.AREAS,
    exports.AREA,
    *search.AREAS,
    jobs.AREA,
    *server.AREAS,
    settings.LOOK,
    design.AREA,
    settings.CONTACT,
    pages.AREA,
    invoices.SETTINGS,
    zatca.AREA,
    settings.SELLING,
    payments.AREA,
    cash.SETTINGS,
    shipping.AREA,
    carriers.AREA,
    tax.AREA,
    mail.AREA,
    messaging.AREA,
    pixels.AREA,
    webhooks.AREA,
    backups.AREA,
    staff.AREA,
    staff.TOKENS_AREA,
    log.AREA,
]

urlpatterns = [
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", BackOffice(AREAS).urls),
]
