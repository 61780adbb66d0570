from dallah.shop.catalog.models import Category
from tests.support import build
from tests.web.backoffice.browsing import Form, form_at, press, upload


def test_a_category_keeps_its_picture_through_a_refusal_until_it_is_removed(owner):
    parent = build.category()

    refused = form_at(owner, "/admin/categories/add/").submit(files=[upload("picture-upload")])
    Form(owner, refused, "name").submit({"name": "مختصة", "parent": parent.pk})

    made = Category.objects.get(parent=parent)
    assert (refused.status_code, made.name, made.picture is None) == (422, "مختصة", False)
    form_at(owner, f"/admin/categories/{made.pk}/").submit({"picture-remove": "on"})
    assert Category.objects.get(parent=parent).picture is None


def test_a_category_cannot_move_inside_itself(owner):
    parent = build.category()
    child = build.category("مختصة", parent=parent)

    reply = form_at(owner, f"/admin/categories/{parent.pk}/").submit({"parent": child.pk})

    assert (reply.status_code, Category.objects.get(pk=parent.pk).parent) == (422, None)


def test_only_a_category_with_none_inside_is_deleted(owner):
    parent = build.category()
    child = build.category("مختصة", parent=parent)

    press(owner, f"/admin/categories/{parent.pk}/delete/")
    assert "has others inside it" in owner.get("/admin/categories/").text
    press(owner, f"/admin/categories/{child.pk}/delete/")

    assert list(Category.objects.all()) == [parent]


def test_a_category_counts_the_products_below_it_once(owner):
    parent = build.category()
    child = build.category("مختصة", parent=parent)
    build.product(categories=[child])
    build.product(categories=[parent, child])

    assert owner.get("/admin/categories/").text.count("Products: 2") == 2
