from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel

from dallah.shop.accounts.roles import Right
from dallah.shop.catalog.categories import Tree
from dallah.web.api.access import StaffToken
from dallah.web.api.schemas import problems

router = Router(tags=["staff"], auth=StaffToken(Right.SEE_CATALOG))


class CategoryOut(BaseModel):
    id: int
    parent_id: int | None
    slug: str
    name: str
    name_en: str


class CategoryPage(BaseModel):
    items: list[CategoryOut]
    next: None = None


@router.get("", response=CategoryPage, openapi_extra=problems(401, 403))
def list_categories(request: HttpRequest) -> CategoryPage:
    """All of them, each before its children."""
    return CategoryPage(items=[CategoryOut.model_validate(vars(each)) for each in Tree().walk()])
