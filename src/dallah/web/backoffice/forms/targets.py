"""What the forms and lists of coupons and offers share: the products and categories they name."""

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.catalog.categories import Tree
from dallah.shop.pricing.targets import Selection
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.categories import CategoryChecklist, category_choices

MOST_NAMED = 3


def categories_field() -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(
        label=gettext_lazy("Whole categories"),
        required=False,
        coerce=int,
        widget=CategoryChecklist,
        help_text=gettext_lazy("With the categories inside them, and products that you add later."),
    )


def offer_categories(form: Form, **selections: Selection) -> None:
    """Fill in each named `categories_field`."""
    choices = category_choices(Tree())
    for name, selection in selections.items():
        form.set_choices(name, choices)
        form.initial[name] = list(selection.categories().values_list("pk", flat=True))


def is_empty(selection: Selection) -> bool:
    return not (selection.is_everything or selection.targets.exists())


def describe_selection(selection: Selection) -> str:
    if selection.is_everything:
        return _("All products")
    parts = [each.label for each in selection.categories()]
    if 0 < (size := selection.products().count()) <= MOST_NAMED:
        parts += [each.label for each in selection.products().only("name", "name_en")]
    elif size:
        parts.append(_("Products: %(size)s") % {"size": size})
    return _(", ").join(parts) or _("No products")
