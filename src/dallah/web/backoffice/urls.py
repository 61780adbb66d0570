from django.urls import path
from django.views.generic import RedirectView

from dallah.web.backoffice.access import urls as access
from dallah.web.backoffice.categories import urls as categories
from dallah.web.backoffice.dashboard import urls as dashboard
from dallah.web.backoffice.jobs import urls as jobs
from dallah.web.backoffice.orders import urls as orders
from dallah.web.backoffice.products import urls as products
from dallah.web.backoffice.settings import urls as settings
from dallah.web.backoffice.site import BackOffice

# In the menu's order.
AREAS = [
    access.AREA,
    dashboard.AREA,
    orders.AREA,
    products.AREA,
    categories.AREA,
    jobs.AREA,
    settings.AREA,
]

urlpatterns = [
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", BackOffice(AREAS).urls),
]
