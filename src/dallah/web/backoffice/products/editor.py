"""The product page's forms, taken together."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import MAX_OPTIONS, ProductEdit
from dallah.shop.catalog.models import Option
from dallah.shop.refusal import BadInput, Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.products import combinations
from dallah.web.backoffice.products.details import DetailsForm
from dallah.web.backoffice.products.gallery import Gallery
from dallah.web.backoffice.products.options import OptionForm, option_initial
from dallah.web.backoffice.products.variants import VariantForm, variant_initial


class Editor:
    def __init__(
        self,
        store: Store,
        stored: ProductEdit,
        posted: QueryDict | None = None,
        uploads: Sequence[UploadedFile[bytes]] = (),
    ) -> None:
        """Make it outside any transaction: it stores the uploads."""
        data = posted.copy() if posted is not None else None
        self.details = DetailsForm(store, data, stored)
        self.gallery = Gallery(store, stored.product, data, uploads)
        self.options: dict[int, Option] = dict(enumerate(stored.product.options))
        self.option_forms = [
            OptionForm(store, data, prefix=f"option-{slot}") for slot in range(MAX_OPTIONS)
        ]
        # The merchant has new rows to look over, so this submit saves nothing.
        self.is_preview = False
        pictures = self._picture_choices(stored)
        if data is None:
            for slot, option in self.options.items():
                self.option_forms[slot].initial = option_initial(option)
            initials = [variant_initial(each.variant) for each in stored.variants] or [{}]
            rows = [{"prefix": f"variant-{n}", "initial": row} for n, row in enumerate(initials)]
        else:
            self._read_options(data, stored.product.options)
            rows = [{"prefix": row} for row in combinations.variant_rows(data) or ["variant-0"]]
        self.variants = [VariantForm(store, data, self.options, pictures, **row) for row in rows]
        if self.is_preview:  # too early to complain of what is not filled in yet
            for form in (self.details, *self.variants):
                form.errors.clear()

    @property
    def is_simple(self) -> bool:
        return not self.options and len(self.variants) == 1

    @property
    def has_errors(self) -> bool:
        forms: list[Form] = [self.details, *self.option_forms, *self.variants, *self.gallery.rows]
        return any(form.errors for form in forms) or bool(self.gallery.refusals)

    def refuse(self, refusal: Refusal) -> None:
        if len(self.variants) == 1 and refusal.field in self.variants[0].fields:
            self.variants[0].refuse(refusal)
        else:
            self.details.refuse(refusal)

    def _read_options(self, data: QueryDict, before: list[Option]) -> None:
        for slot, form in enumerate(self.option_forms):
            # While an option is in error, the rows go on showing its stored values.
            if form.is_valid():
                self.options.pop(slot, None)
                self.options |= {slot: form.option} if form.option else {}
        self.options = dict(sorted(self.options.items()))
        combinations.follow_renames(data, before, self.options)
        if any(form.errors for form in self.option_forms):
            return
        if "combine" in data or combinations.has_new_option(data, self.options):
            try:
                combinations.add_missing_rows(data, self.options)
            except BadInput as refusal:
                self.option_forms[max(self.options, default=0)].add_error("values", str(refusal))
            else:
                self.is_preview = True

    def _picture_choices(self, stored: ProductEdit) -> list[tuple[int, str]]:
        """The gallery, and any picture that an import gave to a variant alone."""
        choices = dict(self.gallery.choices())
        for each in stored.variants:
            if each.variant.picture_id:
                label = _("Picture of %(name)s") % {"name": each.variant.label or each.variant.sku}
                choices.setdefault(each.variant.picture_id, label)
        return list(choices.items())
