from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from dallah.shop.pixels.editing import save_pixels
from dallah.shop.pixels.models import pixel_ids
from dallah.shop.pixels.vendors import VENDORS
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import Form, form_page, submitted


class PixelsForm(Form):
    def __init__(self, store: Store, **options: Any) -> None:
        super().__init__(store, initial=pixel_ids(store), **options)
        for key, vendor in VENDORS.items():
            self.fields[key] = forms.CharField(
                label=vendor.label,
                required=False,
                help_text=_("Example: %(id)s") % {"id": f"\u2066{vendor.example}\u2069"},
                widget=forms.TextInput({"dir": "ltr", "autocomplete": "off"}),
            )


def pixel_settings(request: StaffRequest) -> HttpResponse:
    form = PixelsForm(request.store, **submitted(request))
    if form.is_valid():
        try:
            save_pixels(form.cleaned_data)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("The settings have been saved."))
            return redirect("admin:pixels")
    return form_page(request, "backoffice/pixels/ids.html", form, title=_("Advertising pixels"))
