from typing import Any

from django.utils.translation import gettext_lazy as _

from dallah.shop.pages.models import ContentPage
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import QuantityField, RichText, column_field


class PageForm(Form):
    title = column_field(ContentPage, "title")
    title_en = column_field(ContentPage, "title_en")
    body = column_field(ContentPage, "body", widget=RichText)
    body_en = column_field(ContentPage, "body_en", widget=RichText)
    is_published = column_field(ContentPage, "is_published")
    position = QuantityField(
        label=_("Position"), required=False, help_text=_("Lower numbers come first.")
    )
    slug = column_field(
        ContentPage,
        "slug",
        help_text=_("Leave it empty to use the title. If you change it, old links stop working."),
    )

    def __init__(self, store: Store, page: ContentPage, **options: Any) -> None:
        super().__init__(store, **options)
        self.initial = {name: getattr(page, name) for name in self.fields}

    def clean_position(self) -> int:
        return self.cleaned_data["position"] or 0
