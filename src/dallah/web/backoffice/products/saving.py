"""Laying a valid product form over the product as it is stored now."""

from itertools import zip_longest

from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import editing_catalog, load_edits, save_products
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Option, Product, Variant
from dallah.shop.refusal import Conflict
from dallah.web.backoffice.products.editor import Editor
from dallah.web.backoffice.products.options import value_names


def save_editor(editor: Editor, product_id: int | None, *, actor: str) -> Product:
    with editing_catalog() as store:
        editor.details.check_currency(store)
        edit = load_edits([product_id]).get(product_id) if product_id else ProductEdit(Product())
        if edit is None:
            raise Conflict(_("Someone has just deleted this product."))
        product, stored_options = edit.product, edit.product.options
        regrouped = product.shared_stock != editor.details.cleaned_data["shared_stock"]
        if regrouped and product.pk and "shared_stock" not in editor.details.touched:
            raise _changed_meanwhile()
        editor.details.apply_to(edit, regrouped=regrouped)
        product.options = _typed_options(editor, stored_options)
        edit.gallery = editor.gallery.laid_over(product)
        dropped = editor.gallery.dropped(edit.gallery)
        unseen = {each.variant.pk: each for each in edit.variants}
        edit.variants = _typed_variants(editor, unseen, dropped, regrouped=regrouped)
        for each in unseen.values():  # added by someone else since the form was opened
            _keep_values(each.variant, stored_options, product.options)
            edit.variants.append(each)
        save_products([edit], actor=actor)
    return product


def _typed_options(editor: Editor, stored: list[Option]) -> list[Option]:
    laid = (form.laid_over(option) for form, option in zip_longest(editor.option_forms, stored))
    return [option for option in laid if option]


def _typed_variants(
    editor: Editor, unseen: dict[int, VariantEdit], dropped: set[int], *, regrouped: bool
) -> list[VariantEdit]:
    """The rows that stay. Takes each row's variant out of `unseen`."""
    edits = []
    for row in editor.variants:
        variant_id = row.cleaned_data.get("id")
        stored = unseen.pop(variant_id, None) if variant_id else None
        if row.is_removed:
            continue
        if variant_id and (not stored or row.showed_other_choices(stored.variant)):
            raise _changed_meanwhile()
        edits.append(row.as_edit(stored.variant if stored else Variant(), dropped, regrouped))
    return edits


def _keep_values(variant: Variant, stored: list[Option], typed: list[Option]) -> None:
    """Put back any value that `variant` needs and the form had not heard of."""
    if [option["name"] for option in stored] != [option["name"] for option in typed]:
        raise _changed_meanwhile()
    for choice, before, option in zip(variant.choices, stored, typed, strict=True):
        if choice not in value_names(option):
            option["values"] += [value for value in before["values"] if value["name"] == choice]


def _changed_meanwhile() -> Conflict:
    return Conflict(
        _(
            "Someone changed this product's variants while you were editing. "
            "Open the product again to see them, then repeat your change."
        )
    )
