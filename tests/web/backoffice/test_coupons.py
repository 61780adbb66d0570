import pytest

from dallah.shop.pricing.edit_coupons import save_coupon
from dallah.shop.pricing.models import Coupon
from tests.support.html import Page
from tests.web.backoffice.browsing import form_at, press

ADD = "/admin/coupons/add/"


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("percent", 750, "7.5% off"),
        ("amount", 2000, "SAR 20.00 off"),
        ("free_shipping", 0, "Free shipping"),
    ],
)
def test_a_coupon_takes_the_value_of_its_kind(owner, kind, value, words):
    typed = {"code": " eid ٢٠", "kind": kind, "percent": "7.5", "amount": "20", "minimum": "100"}

    form_at(owner, ADD, "code").submit(typed | {"max_uses": "5"})

    stored = Coupon.objects.values_list("code", "value", "minimum", "is_active").get()
    assert stored == ("EID20", value, 10000, True)
    listed = Page(owner.get("/admin/coupons/?q=eid")).text
    assert f"{words} for orders of SAR 100.00 or more Uses so far: 0 of 5" in listed


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"code": "ta ken"}, "Another coupon has this code."),
        ({"code": "ß" * 40}, "is longer than 40 characters"),
        ({"percent": ""}, "Write a percentage above 0"),
        ({"kind": "amount"}, "Write an amount above zero."),
        ({"starts": "2030-01-02T00:00", "ends": "2030-01-01T00:00"}, "must end after it starts"),
    ],
)
def test_a_senseless_coupon_is_refused(owner, typed, message):
    save_coupon(Coupon(code="TAKEN", kind="free_shipping"))

    reply = form_at(owner, ADD, "code").submit({"code": "NEW", "percent": "10"} | typed)

    assert (reply.status_code, message in reply.text, Coupon.objects.count()) == (422, True, 1)


def test_saving_a_coupon_read_earlier_keeps_its_uses(owner):
    save_coupon(coupon := Coupon(code="EID", kind="amount", value=500))
    form = form_at(owner, f"/admin/coupons/{coupon.pk}/", "code")
    Coupon.objects.update(uses=3)

    save_coupon(coupon)
    form.submit({"minimum": "50"})

    assert Coupon.objects.values_list("uses", "value", "minimum").get() == (3, 500, 5000)


def test_a_used_coupon_is_switched_off_and_an_unused_one_deleted(owner):
    for code, uses in (("USED", 1), ("UNUSED", 0)):
        coupon = Coupon.objects.create(code=code, kind="free_shipping", uses=uses)
        press(owner, f"/admin/coupons/{coupon.pk}/delete/")

    assert list(Coupon.objects.values_list("code", "is_active")) == [("USED", False)]
