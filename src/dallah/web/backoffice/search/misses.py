"""The report of searches that found nothing."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dallah.shop.search.find import search
from dallah.shop.search.misses import KEPT_FOR, dismiss_miss, write_misses
from dallah.shop.search.models import Miss
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import page_of


def report(request: StaffRequest) -> TemplateResponse:
    write_misses()
    page = page_of(request, Miss.objects.order_by("-count", "-last_at", "pk"))
    context = {
        "title": _("Shop search"),
        "page": page,
        "misses": [(miss, not search(miss.query, limit=1).missed) for miss in page],
        "days": KEPT_FOR.days,
    }
    return TemplateResponse(request, "backoffice/search/misses.html", context)


@require_POST
def dismiss(request: StaffRequest, miss_id: int) -> HttpResponse:
    dismiss_miss(get_object_or_404(Miss, pk=miss_id).pk)
    return redirect("admin:search_misses")
