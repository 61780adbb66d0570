"""On every edit page, a form that was opened before someone else's save undoes nothing silently."""

import pytest

from dallah.infra.mail.models import MailServer
from dallah.shop.catalog.models import Category
from dallah.shop.messaging.models import MessageSettings, SmsText
from dallah.shop.payments.options import gateway_of, gateway_option
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.store.models import Store, current_store
from dallah.web.backoffice.urls import AREAS
from dallah.web.backoffice.views import EditView, RecordView
from tests.support import build
from tests.support.html import Page
from tests.support.reviewing import pending_review
from tests.support.together import together
from tests.web.backoffice.browsing import Form, form_at, upload
from tests.web.form_routes import MAIL, SUBMISSIONS, Scene, after

PAGES = {page.name: page for area in AREAS for page in area.pages}
KEY = "sk_test_" + "a" * 24

# For each page: its record, a field with two rival values, and another field with a new value.
EDITS = {
    "product": (lambda s: s.product, "description", "وصفهم", "وصفي", {"name": "اسمي"}),
    "addon": (lambda s: s.addon, "price", "6.00", "7.00", {"name_en": "Bow"}),
    "category": (lambda s: build.category(), "name", "شاي", "هيل", {"position": "7"}),
    "brand": (lambda s: build.brand(), "name", "ركوة", "غلاية", {"name_en": "Pot"}),
    "review": (lambda s: pending_review(s.order), "reply", "ردهم", "ردي", {"status": "approved"}),
    "sale": (lambda s: build.sale(1000), "rate", "20", "30", {"name": "اسمي"}),
    "coupon": (lambda s: s.coupon, "percent", "20", "30", {"max_uses": "7"}),
    "offer": (lambda s: build.offer(), "buy_quantity", "3", "4", {"name": "اسمي"}),
    "spend": (lambda s: s.spend, "amount", "20.00", "30.00", {"campaign": "ramadan"}),
    "customer_notes": (lambda s: s.order, "note", "ملاحظتهم", "ملاحظتي", {"tags": "vip"}),
    "page": (lambda s: s.page, "body", "نصهم", "نصي", {"title": "قصتنا"}),
    "section": (lambda s: s.section, "title", "أسئلتهم", "أسئلتي", {"title_en": "Questions"}),
    "section_item": (lambda s: s.section_item, "text", "جوابهم", "جوابي", {"title": "سؤالي"}),
    "rate": (lambda s: ShippingRate.objects.get(), "fee", "40.00", "50.00", {"note": "يومان"}),
    "synonyms_edit": (lambda s: s.synonyms, "phrases", "جوال، هاتف", "بن، قهوة", {}),
    "manual_method": (lambda s: s.manual_method, "name", "محفظة", "بنك", {"name_en": "Bank"}),
    "webhook": (
        lambda s: s.webhook,
        *("url", "https://a.example.com/", "https://b.example.com/"),
        {"events": ["order.placed"]},
    ),
    "member": (lambda s: s.member, "role", "owner", "fulfilment", {}),
    "look": (None, "tagline", "بن طازج", "بن محمص", {"name_en": "Roastery"}),
    "contact": (None, "email", "a@example.com", "b@example.com", {"registration_number": "1010"}),
    "selling": (None, "max_quantity", "5", "6", {}),
    "set_up": (None, "name", "المحمصة", "الدكان", {"seller_address": "جدة"}),
    "invoice_settings": (None, "seller_name", "مؤسسة", "شركة", {"seller_address": "جدة"}),
    "cash_settings": (None, "cod_fee", "5.00", "6.00", {"cod_max": "900.00"}),
    "tax": (None, "tax_rate", "5", "10", {"tax_shipping": None}),
    "payments": (None, "days", "5", "6", {}),
    "messages": (
        lambda s: after(MessageSettings.objects.create(pk=1), None),
        *("orders_cap", "50", "60"),
        {"codes_cap": "7"},
    ),
    "sms_text": (
        lambda s: after(SmsText.objects.create(kind="shipped"), "shipped"),
        *("text", "نصهم {link}", "نصي {link}"),
        {"text_en": "Shipped {link}"},
    ),
    "pixels": (None, "meta", "111111111111111", "222222222222222", {}),
    "mail": (
        lambda s: after(MailServer.objects.create(pk=1, **MAIL), None),
        *("host", "a.example.com", "b.example.com"),
        {"port": "2525"},
    ),
}
# The other POST routes. They overwrite no value that they show, or else they check a version:
# the order's steps and its editor, and an import's pages.
NOT_EDITS = {
    *("login", "login_code", "welcome", "join", "recover", "logout", "password_change"),
    *("two_step", "two_step_off", "blocked_phones", "unblock_phone", "backups", "go_live"),
    *("import", "import_file", "import_columns", "courier_new_sheet", "courier_confirm"),
    *("staff", "member_activate", "member_deactivate", "member_reset", "withdraw", "tokens"),
    *("customer_export", "customer_erase", "miss_dismiss", "jobs_retry", "job_retry"),
    *(
        "server_test_alert",
        "health_examine",
        "stop_vat",
        "mail_test",
        "gateway_test",
        "carrier_test",
        "sale_products",
    ),
    *("bulk_edit_start", "bulk_edit", "bulk_edit_stop", "order_batch_stop", "download_delete"),
    *("zatca", "zatca_off", "zatca_reissue", "zatca_document"),
    *("coupon_products", "offer_products", "offer_rewards"),
    *("webhook_rotate", "webhook_approve", "webhook_test", "webhook_resend"),
    *("channel_test", "channel_templates"),
    *("design_publish", "design_discard", "section_arrange", "section_products"),
    *("section_item_move", "import_woocommerce", "customer_withdraw", "products_vat_reason"),
}
DELETABLE = [route for route in EDITS if PAGES[route].view.delete_route]


def routes_of(kind):
    views = {route: page.view for route, page in PAGES.items() if isinstance(page.view, type)}
    return {route for route, view in views.items() if issubclass(view, kind)}


@pytest.fixture
def opened(owner, visitor):
    """Return a function that opens the route's page, on the same record each time."""

    def opener(route):
        scene, (make, field, *_) = Scene(route, owner, visitor), EDITS[route]
        record = make and make(scene)
        keys = record if isinstance(record, tuple) else [record] if record else []
        path = scene.url(*keys)
        return lambda: form_at(owner, path, field)

    return opener


def submit(form, typed):
    """`None` unticks a box."""
    return form.submit({name: [] if value is None else value for name, value in typed.items()})


def text_of(reply):
    return Page(reply).text.replace("\u2068", "").replace("\u2069", "")


def test_every_page_that_edits_is_an_edit_view_and_in_the_table():
    others = (SUBMISSIONS.keys() & PAGES.keys()) - routes_of(RecordView) - NOT_EDITS
    edit_views = {route for route in routes_of(EditView) if not route.endswith("_add")}

    assert {route for route in others if not route.startswith("order")} == set()
    # A gateway's keys are never shown: see below. A merge shows no stored value.
    switches = {"review_settings", "reminder_settings"}  # a box has no two rival values
    assert edit_views - switches == {"gateway", "carrier", "channel", "brand_merge", *EDITS}


@pytest.mark.parametrize("route", EDITS)
def test_a_stale_form_merges_untouched_fields_and_shows_a_clash(opened, route):
    _, field, theirs, mine, other = EDITS[route]
    open_page = opened(route)
    untouched, rival, same = open_page(), open_page(), open_page()
    assert open_page().submit({field: theirs}).status_code == 302

    assert submit(untouched, other).status_code == 302
    assert same.submit({field: theirs}).status_code == 302
    clash = rival.submit({field: mine})

    stored, again = open_page().values, Form(rival.client, clash, field)
    assert {name: stored.get(name) for name in (field, *other)} == {field: theirs} | other
    assert (clash.status_code, again.values[field]) == (422, mine)
    assert f"changed this to “{theirs}”" in text_of(clash).replace("Owner”", "owner”")
    assert again.submit().status_code == 302
    stored = open_page().values
    assert {name: stored.get(name) for name in (field, *other)} == {field: mine} | other


@pytest.mark.parametrize("route", EDITS)
def test_every_field_of_the_form_is_on_its_page(opened, route):
    """A field that a template leaves out would be emptied by every save."""
    build.category()
    form = opened(route)()
    page = Page(form.client.get(form.url))

    fields = {entry.partition(":")[0] for entry in form.values["shown"].split()} - {
        "$",
        "shared_stock",
    }
    assert fields <= {attrs.get("name", "").removesuffix("-upload") for _, attrs in page.tags}


@pytest.mark.parametrize("route", DELETABLE)
def test_a_record_deleted_meanwhile_says_so_and_keeps_what_was_typed(opened, route):
    _, field, _, mine, _ = EDITS[route]
    form, model = opened(route)(), PAGES[route].view.model
    model.objects.latest("pk").delete()
    left = model.objects.count()

    reply = form.submit({field: mine})

    assert (reply.status_code, "Someone deleted this" in reply.text) == (404, True)
    assert (Form(form.client, reply, field).values[field], model.objects.count()) == (mine, left)


def test_of_two_rival_saves_at_the_same_moment_one_is_told(opened):
    open_page = opened("coupon")
    forms = [open_page(), open_page()]

    replies = together(2, lambda n: forms[n].submit({"percent": f"2{n}"}).status_code)

    assert (sorted(replies), Coupon.objects.get().value) == (
        [302, 422],
        2000 + 100 * replies.index(302),
    )


def test_a_clash_is_explained_in_arabic(opened, owner):
    owner.get("/admin/language/?to=ar")
    open_page = opened("selling")
    old = open_page()
    open_page().submit({"max_quantity": "5"})

    assert "إلى «5» أثناء تعديلك. احفظ مرة أخرى" in text_of(old.submit({"max_quantity": "6"}))


def test_an_old_form_does_not_switch_a_stopped_coupon_back_on(opened):
    open_page = opened("coupon")
    old = open_page()
    open_page().submit({"is_active": []})

    old.submit({"max_uses": "7"})

    assert Coupon.objects.values_list("is_active", "max_uses").get() == (False, 7)


def test_an_amount_typed_before_the_currency_changed_is_not_saved(opened):
    form = opened("cash_settings")()
    Store.objects.update(currency="KWD")

    reply = form.submit({"cod_fee": "15"})

    assert ("currency has just changed" in reply.text, current_store().cod_fee) == (True, 0)


def test_a_stale_gateway_form_keeps_a_new_key_and_replaces_it_only_knowingly(owner):
    path = "/admin/settings/payments/gateways/stripe/"
    untouched, rival = form_at(owner, path, "secret_key"), form_at(owner, path, "secret_key")
    form_at(owner, path, "secret_key").submit({"secret_key": KEY, "enabled": "on"})

    untouched.submit()
    clash = rival.submit({"secret_key": KEY + "b"})

    option = gateway_option("stripe")
    assert (option.enabled, gateway_of(option).keys["secret_key"]) == (True, KEY)
    assert ("Someone else changed" in clash.text, KEY in clash.text) == (True, False)
    Form(owner, clash, "secret_key").submit({"secret_key": KEY + "b"})
    assert gateway_of(gateway_option("stripe")).keys["secret_key"] == KEY + "b"


def test_a_picture_can_be_removed_and_replaced_in_one_save(owner):
    category = build.category(picture=(old := build.picture()))
    form = form_at(owner, f"/admin/categories/{category.pk}/")

    form.submit({"picture-remove": "on"}, [upload("picture-upload", "navy")])

    assert Category.objects.get().picture_id not in (None, old.pk)


def test_an_address_changed_on_another_device_is_not_overwritten(owner, visitor):
    scene = Scene("", owner, visitor)
    path = f"/en/account/addresses/{scene.address.pk}"
    old = form_at(visitor, path)
    form_at(visitor, path).submit({"line1": "شارع 6"})

    reply = old.submit({"line1": "شارع 7"})

    assert ("changed or deleted after" in reply.text, Page(reply).value("line1")) == (
        True,
        "شارع 7",
    )
    assert scene.address.customer.addresses.get().line1 == "شارع 6"


def test_an_order_edited_meanwhile_refuses_an_old_form(owner, visitor):
    scene = Scene("order_edit", owner, visitor)
    old, new = SUBMISSIONS["order_edit"](scene), scene.form(scene.order, line1="شارع 2", save="yes")
    owner.send(new.request())

    reply = owner.send(old.request(), follow_redirects=True)

    scene.order.refresh_from_db()
    assert ("has changed since" in reply.text, scene.order.line1) == (True, "شارع 2")
