from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, MenuGroup, Page
from dallah.web.backoffice.import_export import downloads, pictures, views

_ONE = "import/<int:import_id>/"

AREAS = [
    Area(
        pages=[
            Page("import/", views.start, "import", Right.EDIT_CATALOG),
            Page(_ONE, views.show, "import_file", Right.EDIT_CATALOG),
            Page(f"{_ONE}columns/", views.columns, "import_columns", Right.EDIT_CATALOG),
            Page(f"{_ONE}progress/", views.progress, "import_progress", Right.EDIT_CATALOG),
            Page(f"{_ONE}refused/", downloads.refused, "import_refused", Right.EDIT_CATALOG),
            Page(
                "import/pictures/",
                pictures.FailedPictureList,
                "import_pictures",
                Right.EDIT_CATALOG,
            ),
            Page("import/example/", downloads.example, "import_example", Right.EDIT_CATALOG),
            Page(
                "import/woocommerce/",
                views.woocommerce,
                "import_woocommerce",
                Right.MANAGE_CUSTOMERS,
            ),
            Page("export/", downloads.export, "export", Right.EDIT_CATALOG),
        ],
        menu=MenuEntry(
            _("Import and export"),
            icon="M8 20V6M4 10l4-4 4 4M16 4v14M12 14l4 4 4-4",
            group=MenuGroup.CATALOG,
            hint=_("Bring in products, customers and past orders, or download all products."),
        ),
    )
]
