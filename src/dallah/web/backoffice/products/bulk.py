"""Changing many products at once: the form, the preview, the progress and the result."""

import re
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dallah.shop.bulk_edits.editing import (
    MOST_PREVIEWED_IN_A_REQUEST,
    begin_bulk_edit,
    confirm_bulk_edit,
    count_outcomes,
    preview_bulk_edit,
    stop_bulk_edit,
)
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem, Rounding
from dallah.shop.bulk_edits.planning import Outcome, Plan, outcome_now, plan_products
from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.money import format_money
from dallah.shop.pricing.quote import percent
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.forms.categories import category_choices
from dallah.web.backoffice.forms.fields import PercentField
from dallah.web.backoffice.listing import PAGE_SIZE, tabs_of
from dallah.web.backoffice.products.jobs import select_bulk_products
from dallah.web.backoffice.products.selection import Selection
from dallah.web.backoffice.views import ListView

_CHOICE = ("action", "scope", "product")  # the fields of the list's form


class BulkForm(Form):
    """What an action needs besides its products. Most need nothing."""

    rate = PercentField(label=gettext_lazy("Percentage"))
    rounding = forms.ChoiceField(
        label=gettext_lazy("Rounding"),
        choices=Rounding.choices,
        initial=Rounding.NATURAL,
        widget=forms.RadioSelect,
    )
    category = forms.TypedChoiceField(label=gettext_lazy("Category"), coerce=int)

    def __init__(self, store: Store, edit: BulkEdit, **options: Any) -> None:
        super().__init__(store, **options)
        if not edit.changes_prices:
            del self.fields["rate"], self.fields["rounding"]
        if edit.changes_categories:
            self.set_choices("category", [("", ""), *category_choices(Tree())])
        else:
            del self.fields["category"]


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: StaffRequest) -> HttpResponse:
    """Take the list's form, ask for what else the action needs, and make the preview.

    The list's filters are in the address, and so is the choice once a second form is needed.
    """
    address = request.GET.copy()
    if is_from_list := "action" in request.POST:
        for name in _CHOICE:
            address.setlist(name, request.POST.getlist(name)[:PAGE_SIZE])
    edit = BulkEdit(action=address.get("action", ""), actor=request.user.email)
    ticked = {int(pk) for pk in address.getlist("product") if re.fullmatch("[0-9]{1,18}", pk)}
    takes_all, selection = address.get("scope") == "all", Selection(request)
    if edit.action not in BulkEdit.Action.values or not (ticked or takes_all):
        return _back_to_list(request, _("Tick some products, and choose what to do with them."))
    if takes_all and selection.is_widened:
        return _back_to_list(request, _("That category or brand has been deleted. Select again."))

    form = BulkForm(request.store, edit, **submitted(request))
    if form.fields and is_from_list:  # so that Back from the preview needs no second POST
        return redirect(f"{request.path}?{address.urlencode()}")
    if form.is_valid():
        edit.rate = form.cleaned_data.get("rate", 0)
        edit.rounding = form.cleaned_data.get("rounding", Rounding.NATURAL)
        edit.category_id = form.cleaned_data.get("category")
        try:
            _preview(request, edit, selection if takes_all else sorted(ticked))
        except Refusal as refusal:
            if not refusal.field:
                return _back_to_list(request, str(refusal))
            form.refuse(refusal)
        else:
            return redirect("admin:bulk_edit", edit.pk)
    context = {"title": str(edit), "edit": edit, "ticked": 0 if takes_all else len(ticked)}
    return form_page(request, "backoffice/products/bulk_form.html", form, **context)


def _preview(request: StaffRequest, edit: BulkEdit, chosen: Selection | list[int]) -> None:
    """If the list's filters select many products, even finding them is left to a job."""
    most = MOST_PREVIEWED_IN_A_REQUEST
    ids = chosen if isinstance(chosen, list) else chosen.some_product_ids(most + 1)
    if isinstance(chosen, list) or len(ids) <= most:
        preview_bulk_edit(edit, ids, request.store.currency)
        return
    with transaction.atomic():
        begin_bulk_edit(edit)
        select_bulk_products.enqueue(edit.pk, request.GET.urlencode(), request.store.currency)


def _back_to_list(request: HttpRequest, problem: str) -> HttpResponse:
    messages.error(request, problem)
    filters = request.GET.copy()
    for name in _CHOICE:
        filters.pop(name, None)
    return redirect(f"{reverse('admin:products')}?{filters.urlencode()}")


class Difference(NamedTuple):
    label: str
    old: str
    new: str


class ItemRow(NamedTuple):
    product: Product | None
    problem: str  # why one that waits will be skipped after all
    differences: list[Difference]


class BulkEditPage(ListView[BulkItem]):
    """The preview, and later the progress and the result. Its tabs are the products' outcomes."""

    template_name = "backoffice/products/bulk_edit.html"

    def get_queryset(self, search: str) -> QuerySet[BulkItem]:
        self.edit, self.tree = _stored_edit(self.kwargs["edit_id"]), Tree()
        self.title, self.counts = str(self.edit), count_outcomes(self.edit)
        names = dict(Outcome.choices)
        if self.edit.state == BulkEdit.State.STOPPED:
            names[Outcome.WAITING] = gettext_lazy("Not changed")
        labels = {key: f"{names[key]} ({count})" for key, count in self.counts.items()}
        self.tab, self.tabs = tabs_of(self.request, labels or {"": ""})
        return self.edit.items.filter(outcome=self.tab).order_by("-product_id")

    def get_rows(self) -> list[object]:
        ids = [item.product_id for item in self.page]
        products = Product.objects.only("name", "name_en", "options").in_bulk(ids)
        if self.edit.state != BulkEdit.State.PREVIEW or self.tab != Outcome.WAITING:
            return [ItemRow(products.get(pk), "", []) for pk in ids]
        plans = plan_products(self.edit, ids, self.request.store.currency)
        self.variants = Variant.objects.filter(product_id__in=ids).only("choices").in_bulk()
        rows: list[object] = []
        for item in self.page:
            product, plan = products.get(item.product_id), plans.get(item.product_id)
            outcome = outcome_now(item, plan)
            if product and plan and outcome == Outcome.WAITING:
                rows.append(ItemRow(product, "", self._differences(product, plan)))
            else:
                rows.append(ItemRow(product, str(outcome.label), []))
        return rows

    def get_context(self) -> dict[str, Any]:
        trail = self.tree.trail(self.edit.category_id)
        return {
            "edit": self.edit,
            "tabs": self.tabs if self.counts else [],
            "rate": percent(self.edit.rate),
            "category": " / ".join(each.label for each in trail),
            "waiting": self.counts.get(Outcome.WAITING, 0),
            "changed": self.counts.get(Outcome.CHANGED, 0),
            "progress": _progress(self.edit, self.counts),
        }

    def post(self, request: HttpRequest, edit_id: int) -> HttpResponse:
        confirm_bulk_edit(_stored_edit(edit_id).pk, actor=self.request.user.email)
        return redirect("admin:bulk_edit", edit_id)

    def _differences(self, product: Product, plan: Plan) -> list[Difference]:
        old, new, found = plan.old, plan.new, []
        if self.edit.changes_categories:
            was, now = (self._category_names(each.category_ids) for each in (old, new))
            return [Difference(_("Categories"), was, now)]
        currency, labels = (
            self.request.store.currency,
            (_("Price"), _("Price before"), _("Sale price")),
        )
        for pk, prices in old.prices.items():
            variant = Variant(
                product=product, choices=getattr(self.variants.get(pk), "choices", [])
            )
            for label, before, after in zip(labels, prices, new.prices[pk], strict=True):
                if before and after and before != after:
                    name = f"{variant.label} · {label}" if variant.choices else label
                    amounts = format_money(before, currency), format_money(after, currency)
                    found.append(Difference(name, *amounts))
        return found

    def _category_names(self, ids: list[int]) -> str:
        known = self.tree.by_id
        return _(", ").join(known[pk].label for pk in ids if pk in known) or "—"


class BulkEditList(ListView[BulkEdit]):
    template_name = "backoffice/products/bulk_list.html"
    title = gettext_lazy("Bulk changes")

    def get_queryset(self, search: str) -> QuerySet[BulkEdit]:
        unconfirmed = (BulkEdit.State.PREPARING, BulkEdit.State.PREVIEW)
        return BulkEdit.objects.exclude(state__in=unconfirmed).order_by("-pk")


@require_safe
def progress(request: StaffRequest, edit_id: int) -> JsonResponse:
    edit = _stored_edit(edit_id)
    return JsonResponse(_progress(edit, count_outcomes(edit)))


@require_POST
def stop(request: StaffRequest, edit_id: int) -> HttpResponse:
    stop_bulk_edit(_stored_edit(edit_id).pk)
    return redirect("admin:bulk_edit", edit_id)


def _stored_edit(edit_id: int) -> BulkEdit:
    return get_object_or_404(BulkEdit, pk=edit_id)


def _progress(edit: BulkEdit, counts: dict[str, int]) -> dict[str, object]:
    """Return what `transfer.js` reads."""
    total = sum(counts.values())
    numbers = {"done": total - counts.get(Outcome.WAITING, 0), "total": total}
    if edit.state == BulkEdit.State.PREPARING:
        numbers = {"done": edit.prepared, "total": edit.selected}
    text = _("Products done: %(done)s of %(total)s") % numbers if numbers["total"] else ""
    return {"busy": edit.state in BulkEdit.BUSY, "text": text, **numbers}
