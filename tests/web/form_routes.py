"""A valid submission for every POST route of the back office and the shopper's account.

`test_forms_act_once.py` fails for a route that is in neither `SUBMISSIONS` nor `READ_ONLY`.
An entry takes a `Scene`, makes the records that it needs, and returns a filled-in form.
"""

import re
import time
from dataclasses import dataclass
from uuid import uuid4

import pyotp
import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from dallah.infra.crypto.encryption import decrypt_secret
from dallah.infra.mail.models import MailServer
from dallah.infra.monitoring import doctor_run
from dallah.infra.outbox.models import Job
from dallah.shop.accounts import two_step
from dallah.shop.accounts.first_owner import owner_link_path
from dallah.shop.accounts.models import ApiToken, Invitation, User
from dallah.shop.accounts.recovery import start_recovery
from dallah.shop.bulk_edits.editing import MOST_IN_A_REQUEST, confirm_bulk_edit, preview_bulk_edit
from dallah.shop.bulk_edits.models import BulkEdit
from dallah.shop.campaigns.models import Spend
from dallah.shop.customers.models import Address, Consent, Customer, SignInCode
from dallah.shop.design.models import Kind
from dallah.shop.exports.models import ExportFile
from dallah.shop.fulfilment.progress import confirm_order, deliver_order, ship_order
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.invoices.models import ZatcaDocument, ZatcaUnit
from dallah.shop.messaging.editing import save_channel
from dallah.shop.order_batches.models import OrderBatch
from dallah.shop.orders.models import BlockedPhone, Order
from dallah.shop.orders.returns import request_return
from dallah.shop.pages.models import ContentPage
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Option, Refund
from dallah.shop.payments.options import save_gateway
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.search.models import Miss, Synonyms
from dallah.shop.shipments.accounts import save_carrier
from dallah.shop.shipments.booking import book_parcel
from dallah.shop.store.models import Store
from dallah.shop.webhooks.models import Endpoint
from dallah.web.backoffice.products.addons import addon_key
from tests.support import accounts, build, design, zatca
from tests.support.addons import RIBBON
from tests.support.carriers.shipping import PICKUP
from tests.support.channels.simulators import WhatsAppSimulator
from tests.support.html import Page
from tests.support.invoicing import paid_order, set_store
from tests.support.restoring import put_on_hold
from tests.support.reviewing import pending_review
from tests.web.backoffice.browsing import Form, button_data, form_at, sign_in
from tests.web.backoffice.test_import import upload

NEW_PASSWORD = dict.fromkeys(("password", "password_again"), "another long password")
OLD_PASSWORD = {"old_password": build.PASSWORD}
ADDRESS = {"name": "سارة", "phone": "0551112233", "city": "جدة", "line1": "شارع 5"}
ADDRESS |= {"district": "الروضة", "short_address": "JEDA1234"}
HOOK = {"url": "https://erp.example.com/hook", "events": ["order.paid"]}
MAIL = {"host": "smtp.example.com", "port": "587", "sender": "shop@example.com"}


@pytest.fixture(autouse=True)
def without_doctor(monkeypatch):
    monkeypatch.setattr(doctor_run, "start", lambda: None)  # it would sample for ten seconds


@dataclass
class FilledForm:
    client: object
    url: str
    data: dict
    files: dict | None = None

    def request(self):
        """The request that the browser would send now, with the cookies that it has now."""
        return self.client.build_request("POST", self.url, data=self.data, files=self.files)


def filled(form, typed=None, *, url=None, files=None):
    return FilledForm(form.client, url or form.url, form.values | (typed or {}), files)


class Scene:
    """A shop with a signed-in owner. Each record is made when it is first asked for."""

    def __init__(self, route, owner, visitor):
        self.route, self.owner, self.visitor = route, owner, visitor

    def url(self, *records):
        return reverse(f"admin:{self.route}", args=[getattr(each, "pk", each) for each in records])

    def form(self, *records, files=None, **typed):
        """The form on the route's own page that has the first of the typed fields."""
        form = form_at(self.owner, self.url(*records), next(iter(typed)))
        return filled(form, typed, files=files)

    def button(self, *records, **data):
        return FilledForm(self.owner, self.url(*records), button_data(self.owner) | data)

    def step(self, order, **typed):
        return filled(form_at(self.owner, self.url(order), "version"), typed)

    def as_visitor(self, path, **typed):
        return filled(form_at(self.visitor, path, next(iter(typed))), typed)

    def account_button(self, path):
        return filled(form_at(self.shopper, "/en/account", "form_token"), url=path)

    @cached_property
    def product(self):
        return build.product(sku="BN", stock=8)

    @cached_property
    def addon(self):
        """The two parts of its address."""
        return build.edit_product(self.product, addons=[RIBBON]), addon_key(RIBBON)

    @cached_property
    def order(self):
        return build.order((self.product.variants.get().sku, 2))

    def order_after(self, *use_cases):
        for use_case in use_cases:
            use_case(self.order.pk, actor="test")
        return self.order

    @cached_property
    def order_to_return(self):
        return request_return(self.order_after(confirm_order, deliver_order).pk, {"0": 1}, "تالف")

    def order_with(self, **columns):
        Order.objects.filter(pk=self.order.pk).update(**columns)
        return self.order

    @cached_property
    def spend(self):
        today = timezone.localdate()
        return Spend.objects.create(campaign="eid", amount=100, first_day=today, last_day=today)

    @cached_property
    def bulk_edit(self):
        """Too large for a request, so that confirming it changes no product yet."""
        sizes = [(f"S{n}", 900, None, str(n)) for n in range(MOST_IN_A_REQUEST + 1)]
        product = build.product_with_variants("خاتم", ["المقاس"], *sizes)
        preview_bulk_edit(edit := BulkEdit(action="unpublish"), [product.pk], "SAR")
        return edit

    @cached_property
    def running_bulk_edit(self):
        confirm_bulk_edit(self.bulk_edit.pk, actor="test")
        return self.bulk_edit

    @cached_property
    def order_batch(self):
        return OrderBatch.objects.create(action="confirm", total=0, items=[], options={})

    @cached_property
    def download(self):
        kind = "dallah.web.backoffice.orders.export.OrdersExport"
        return ExportFile.objects.create(kind=kind, actor="owner@example.com")

    @cached_property
    def coupon(self):
        return Coupon.objects.create(code="TEN", kind="percent", value=1000)

    @cached_property
    def page(self):
        return ContentPage.objects.create(slug="about", title="من نحن", body="<p>نص</p>")

    @cached_property
    def section(self):
        return design.section(Kind.QUESTIONS)

    @cached_property
    def section_item(self):
        design.item(self.section, title="متى يصل؟", text="غدًا")
        return design.item(self.section, title="كيف أدفع؟", text="نقدًا")

    @cached_property
    def synonyms(self):
        return Synonyms.objects.create(phrases=["كنبة", "أريكة"])

    @cached_property
    def manual_method(self):
        return Option.objects.create(name="تحويل", instructions="إلى حسابنا")

    @cached_property
    def webhook(self):
        form_at(self.owner, "/admin/webhooks/add/", "url").submit(HOOK)
        return Endpoint.objects.latest("pk")

    @cached_property
    def member(self):
        return build.staff("manager")

    @cached_property
    def invitation(self):
        form_at(self.owner, "/admin/staff/", "email").submit({"email": "new@example.com"})
        return Invitation.objects.get()

    @cached_property
    def dead_job(self):
        self.order_after()
        Job.objects.exclude(due_at=None).update(state="dead", ended_at=timezone.now())
        return Job.objects.last()

    @cached_property
    def shopper(self):
        return accounts.register(self.visitor)

    @cached_property
    def address(self):
        self.shopper.post("/en/account/addresses/new", data=ADDRESS)
        return Address.objects.latest("pk")


def with_two_step(user):
    phone = pyotp.TOTP(two_step.new_secret())
    two_step.turn_on(user, phone.secret, phone.now())
    return phone


def welcome(s):
    User.objects.all().delete()
    typed = {"name": "سعد", "email": "first@example.com"} | NEW_PASSWORD
    return s.as_visitor(owner_link_path(), **typed)


def login_code(s):
    phone = with_two_step(s.member)
    sign_in(s.visitor, s.member.email)
    return s.as_visitor(s.url(), code=phone.at(time.time() + 30))


def two_step_on(s):
    page = s.owner.get("/admin/two-step/")
    code = pyotp.TOTP(re.search(r"secret=(\w+)", page.text)[1]).now()
    return filled(Form(s.owner, page, "code"), {"code": code} | OLD_PASSWORD)


def two_step_off(s):
    s.owner.send(two_step_on(s).request())
    return s.form(**OLD_PASSWORD)


def member_reset(s):
    with_two_step(s.member)
    return s.button(s.member)


def member_activate(s):
    User.objects.filter(pk=s.member.pk).update(is_active=False)
    return s.button(s.member)


def token_revoke(s):
    form_at(s.owner, "/admin/tokens/").submit({"name": "erp"})
    return s.button(ApiToken.objects.latest("pk"))


def order_add(s):
    typed = {"add": s.product.variants.get().sku} | ADDRESS
    return filled(Form(s.owner, form_at(s.owner, s.url()).submit(typed), "name"), {"save": "yes"})


def orders_flood(s):
    path = f"{s.url()}?like={s.order.number}"
    return filled(form_at(s.owner, path, "order"))


def order_refund(s):
    form = s.step(s.order_after(mark_paid), amount="10", reason="تأخير")
    button = Page(s.owner.send(form.request())).all("button", name="agreed")[0]
    form.data["agreed"] = button["value"]
    return form


def order_end_refund(s):
    order = s.order_after(mark_paid)
    refund = {"amount": 1000, "state": "pending", "created_at": timezone.now()}
    Refund.objects.create(id=uuid4(), order=order, payment_id=order.payments.get().id, **refund)
    return s.step(s.order_with(refunded=1000), outcome="done")


def brand_merge(s):
    form, kept = form_at(s.owner, s.url(build.brand()), "into"), build.brand("ركوة")
    return filled(Form(s.owner, form.submit({"into": kept.name}), "warned"))


def courier_confirm(s):
    sheet = f"order,outcome,collected\n{s.order_after(confirm_order).number},delivered,265\n"
    page = form_at(s.owner, "/admin/courier/", "carrier").submit(
        files={"sheet": ("sheet.csv", sheet.encode())}
    )
    return filled(Form(s.owner, page, "rows"), url=s.url())


def import_file(s):
    return filled(form_at(s.owner, upload(s.owner), "turn"), {"action": "confirm"})


def import_columns(s):
    page = s.owner.get(upload(s.owner) + "columns/")
    return filled(Form(s.owner, page, Page(page).all("select")[0]["name"]))


def section_item_add(s):
    form = form_at(s.owner, f"{s.url()}?section={s.section.pk}", "title")
    return filled(form, {"title": "متى يصل؟", "text": "غدًا"})


def with_consent(s):
    s.shopper.get("/account")
    Consent.objects.create(address="buyer@example.com", channel="email", is_granted=True)
    return Customer.objects.latest("pk")


def webhook_resend(s):
    s.owner.post(f"/admin/webhooks/{s.webhook.pk}/test/", data=button_data(s.owner))
    return s.button(s.webhook, s.webhook.deliveries.get())


def after(_setup, form):
    """`after(make_something(), s.button())` keeps an entry with one step of set-up on one line."""
    return form


def _connect_to_zatca(scene):
    set_store(**zatca.SETTINGS)
    return scene.form(otp="123345", environment="simulation")


def _rejected_document():
    build.product(sku="BN")
    invoice = paid_order(("BN", 1)).invoices.get()
    unit = ZatcaUnit.objects.create(state="active", vat_number=zatca.SETTINGS["vat_number"])
    place = {"order_id": invoice.order_id, "position": 0, "number": invoice.number}
    return ZatcaDocument.objects.create(
        **place, issued_at=invoice.issued_at, is_standard=False, unit=unit, state="rejected"
    )


def with_carrier():
    save_carrier("smsa", enabled=True, keys={"api_key": "a-key", "environment": "test"}, **PICKUP)


def order_to_book(s):
    with_carrier()
    return s.order_with(short_address="RRRD2929")


def _with_channel():
    save_channel("whatsapp", enabled=True, keys=WhatsAppSimulator.keys)


def _enter_code(s):
    _with_channel()
    s.visitor.post("/en/account/phone", data={"phone": "0501234567"})
    return s.as_visitor("/en/account/code", code=decrypt_secret(SignInCode.objects.get().code))


SUBMISSIONS = {
    "login": lambda s: s.as_visitor(s.url(), email="owner@example.com", password=build.PASSWORD),
    "login_code": login_code,
    "welcome": welcome,
    "join": lambda s: s.as_visitor(s.invitation.path, name="سعد", **NEW_PASSWORD),
    "recover": lambda s: s.as_visitor(start_recovery(None)[1], **NEW_PASSWORD),
    "logout": lambda s: s.button(),
    "password_change": lambda s: s.form(**OLD_PASSWORD, **NEW_PASSWORD),
    "two_step": two_step_on,
    "two_step_off": two_step_off,
    "orders_bulk": lambda s: s.button(action="confirm", order=str(s.order.pk)),
    "orders_flood": orders_flood,
    "order_add": order_add,
    "order_edit": lambda s: s.form(s.order, line1="شارع 9", save="yes"),
    "order_block": lambda s: s.button(s.order),
    "order_confirm": lambda s: s.step(s.order),
    "order_confirm_unpaid": lambda s: s.step(s.order_with(status="awaiting_payment")),
    "order_ship": lambda s: s.step(s.order_after(confirm_order)),
    "order_ready": lambda s: s.step(s.order_with(is_pickup=True, status="confirmed")),
    "order_hand_over": lambda s: s.step(s.order_after(confirm_order)),
    "order_track": lambda s: s.step(s.order_after(confirm_order, ship_order), carrier="سمسا"),
    "order_deliver": lambda s: s.step(s.order_after(confirm_order, ship_order)),
    "order_refuse": lambda s: s.step(s.order_after(confirm_order, ship_order)),
    "order_undo_delivery": lambda s: s.step(s.order_after(confirm_order, deliver_order)),
    "order_return": lambda s: s.step(s.order_after(confirm_order, deliver_order)),
    "order_settle_shortfall": lambda s: s.step(
        s.order_after(confirm_order, ship_order, deliver_order), cause="courier"
    ),
    "order_pay": lambda s: s.step(s.order, amount="10"),
    "order_pay_back": lambda s: s.step(s.order_after(mark_paid, cancel_order)),
    "order_void_payment": lambda s: s.step(s.order_after(mark_paid)),
    "order_refund": order_refund,
    "order_end_refund": order_end_refund,
    "order_release": lambda s: s.step(s.order_with(hold="refunded")),
    "order_accept_return": lambda s: s.step(s.order_to_return, message="أرسلها إلينا"),
    "order_decline_return": lambda s: s.step(s.order_to_return, message="مضت المهلة"),
    "order_cancel": lambda s: s.step(s.order),
    "order_note": lambda s: s.step(s.order, text="اتصلنا به"),
    "product_add": lambda s: s.form(name="هيل", **{"variant-0-price": "20"}),
    "product": lambda s: s.form(s.product, **{"variant-0-stock": "20"}),
    "products_vat_reason": lambda s: s.button(
        product=build.product(taxable=False).pk, reason="VATEX-SA-35"
    ),
    "bulk_edit_start": lambda s: s.button(action="publish", product=s.product.pk),
    "bulk_edit": lambda s: s.button(s.bulk_edit),
    "order_batch_stop": lambda s: s.button(s.order_batch),
    "download_delete": lambda s: s.button(s.download),
    "bulk_edit_stop": lambda s: s.button(s.running_bulk_edit),
    "addon_add": lambda s: s.form(s.product, name="تغليف"),
    "addon": lambda s: s.form(*s.addon, price="7"),
    "addon_delete": lambda s: s.button(*s.addon),
    "product_delete": lambda s: s.button(s.product),
    "brand_add": lambda s: s.form(name="دلة"),
    "brand": lambda s: s.form(build.brand(), name="ركوة"),
    "brand_merge": brand_merge,
    "review": lambda s: s.form(pending_review(s.order), reply="شكرًا", status="approved"),
    "review_settings": lambda s: s.button(reviews_enabled="on"),
    "reminder_settings": lambda s: s.button(stock_alerts_enabled="on"),
    "brand_delete": lambda s: s.button(build.brand()),
    "category_add": lambda s: s.form(name="شاي"),
    "category": lambda s: s.form(build.category(), name="شاي"),
    "category_delete": lambda s: s.button(build.category()),
    "courier_new_sheet": lambda s: after(s.order_after(confirm_order), s.button()),
    "courier_confirm": courier_confirm,
    "sale_add": lambda s: s.form(name="العيد", rate="10"),
    "sale": lambda s: s.form(build.sale(1000), rate="20"),
    "sale_products": lambda s: s.button(build.sale(1000), product=s.product.pk),
    "sale_delete": lambda s: s.button(build.sale(1000)),
    "coupon_add": lambda s: s.form(code="EID", percent="10"),
    "coupon": lambda s: s.form(s.coupon, percent="20"),
    "coupon_products": lambda s: s.button(s.coupon, product=s.product.pk),
    "offer_add": lambda s: s.form(name="العيد", buy_quantity="2", get_quantity="1"),
    "offer": lambda s: s.form(build.offer(), buy_quantity="3"),
    "offer_products": lambda s: s.button(build.offer(), product=s.product.pk),
    "offer_rewards": lambda s: s.button(build.offer(), product=s.product.pk),
    "offer_delete": lambda s: s.button(build.offer()),
    "coupon_delete": lambda s: s.button(s.coupon),
    "spend_add": lambda s: s.form(campaign="eid", amount="500"),
    "spend": lambda s: s.form(s.spend, amount="600"),
    "spend_delete": lambda s: s.button(s.spend),
    "customer_notes": lambda s: s.form(s.order, tags="vip", note="يفضّل المساء"),
    "customer_export": lambda s: s.button(s.order),
    "customer_erase": lambda s: s.button(s.order_after(cancel_order)),
    "customer_withdraw": lambda s: s.button(with_consent(s), channel="email"),
    "blocked_phones": lambda s: s.form(reason="رفض الاستلام", phone="0551112233"),
    "unblock_phone": lambda s: s.button(
        phone=BlockedPhone.objects.create(phone="+966551112233").phone
    ),
    "import": lambda s: s.form(pictures="on", files={"file": ("a.csv", b"sku,name,price\nA,B,1")}),
    "import_woocommerce": lambda s: s.form(address="http://127.0.0.1:1", key="ck", secret="cs"),
    "import_file": import_file,
    "import_columns": import_columns,
    "miss_dismiss": lambda s: s.button(
        Miss.objects.create(query="زعفران", count=1, last_at=timezone.now())
    ),
    "synonyms_add": lambda s: s.form(phrases="جوال، هاتف"),
    "synonyms_edit": lambda s: s.form(s.synonyms, phrases="جوال، هاتف"),
    "synonyms_delete": lambda s: s.button(s.synonyms),
    "jobs_retry": lambda s: after(s.dead_job, s.button()),
    "job_retry": lambda s: s.button(s.dead_job),
    "health_examine": lambda s: s.button(),
    "server_test_alert": lambda s: s.button(),
    "look": lambda s: s.form(tagline="بن طازج"),
    "design_publish": lambda s: after(s.section, s.button()),
    "design_discard": lambda s: after(s.section, s.button()),
    "section_add": lambda s: s.form(title="جديدنا"),
    "section": lambda s: s.form(s.section, title="أسئلتكم"),
    "section_arrange": lambda s: s.button(s.section, action="up"),
    "section_products": lambda s: s.button(
        design.section(Kind.PRODUCTS, source="chosen"), link=f"product:{s.product.pk}"
    ),
    "section_delete": lambda s: s.button(s.section),
    "section_item_add": section_item_add,
    "section_item": lambda s: s.form(s.section_item, text="بالبطاقة"),
    "section_item_move": lambda s: s.button(s.section_item, action="up"),
    "section_item_delete": lambda s: s.button(s.section_item),
    "contact": lambda s: s.form(phone="0551112233"),
    "page_add": lambda s: s.form(title="من نحن", body="نص"),
    "page": lambda s: s.form(s.page, title="قصتنا"),
    "page_delete": lambda s: s.button(s.page),
    "zatca": _connect_to_zatca,
    "zatca_off": lambda s: _rejected_document() and s.button(),
    "zatca_reissue": lambda s: _rejected_document() and s.button(),
    "zatca_document": lambda s: s.button(_rejected_document()),
    "invoice_settings": lambda s: s.form(seller_name="مؤسسة البن"),
    "selling": lambda s: s.form(max_quantity="5"),
    "set_up": lambda s: s.form(name="المحمصة"),
    "payments": lambda s: s.form(days="5"),
    "gateway_test": lambda s: after(
        save_gateway("stripe", enabled=False, keys={"secret_key": "sk_test_" + "a" * 24}),
        s.form("stripe", phone="0501234567"),
    ),
    "gateway": lambda s: s.form("stripe", secret_key="sk_test_" + "a" * 24),
    "carrier": lambda s: s.form("smsa", api_key="a-key", environment="test"),
    "carrier_test": lambda s: after(with_carrier(), s.form("smsa", short_address="RRRD2929")),
    "orders_book": lambda s: filled(
        form_at(s.owner, f"{s.url()}?n={order_to_book(s).number}", "carrier"), {"carrier": "smsa"}
    ),
    "order_unbook": lambda s: after(
        book_parcel(order_to_book(s).pk, "smsa", actor="test"), s.button(s.order, position="0")
    ),
    "manual_method_add": lambda s: s.form(name="تحويل", instructions="إلى حسابنا"),
    "manual_method": lambda s: s.form(s.manual_method, name="محفظة"),
    "manual_method_delete": lambda s: s.button(s.manual_method),
    "cash_settings": lambda s: s.form(cod_fee="5"),
    "rate_add": lambda s: s.form(name="سريع", fee="40"),
    "rate": lambda s: s.form(ShippingRate.objects.get(), fee="40"),
    "rate_delete": lambda s: s.button(ShippingRate.objects.get()),
    "tax": lambda s: s.form(tax_rate="5"),
    "stop_vat": lambda s: after(Store.objects.update(vat_number=""), s.button()),
    "mail": lambda s: s.form(**MAIL),
    "mail_test": lambda s: s.button(),
    "mail_delete": lambda s: after(MailServer.objects.create(pk=1, **MAIL), s.button()),
    "messages": lambda s: s.form(orders_cap="50"),
    "channel": lambda s: s.form("taqnyat", sender="Dallah", token="sk_test_0123456789"),
    "channel_test": lambda s: after(_with_channel(), s.form("whatsapp", phone="0501234567")),
    "channel_templates": lambda s: after(_with_channel(), s.button("whatsapp")),
    "sms_text": lambda s: s.form("shipped", text="شُحن طلبك {link}"),
    "pixels": lambda s: s.form(meta="123456789012345"),
    "webhook_add": lambda s: s.form(**HOOK),
    "webhook": lambda s: s.form(s.webhook, url="https://erp.example.com/other"),
    "webhook_rotate": lambda s: s.button(s.webhook),
    "webhook_approve": lambda s: after(
        (s.webhook, Endpoint.objects.update(awaits_approval=True)), s.button(s.webhook)
    ),
    "webhook_delete": lambda s: s.button(s.webhook),
    "webhook_test": lambda s: s.button(s.webhook),
    "webhook_resend": webhook_resend,
    "backups": lambda s: s.form(**OLD_PASSWORD),
    "go_live": lambda s: after(put_on_hold(), s.form(**OLD_PASSWORD)),
    "staff": lambda s: s.form(email="new@example.com"),
    "member": lambda s: s.form(s.member, role="fulfilment"),
    "member_activate": member_activate,
    "member_deactivate": lambda s: s.button(s.member),
    "member_reset": member_reset,
    "withdraw": lambda s: s.button(s.invitation),
    "tokens": lambda s: s.form(name="erp"),
    "token_revoke": token_revoke,
    "account/sign-in": lambda s: after(
        s.shopper.cookies.clear(),
        s.as_visitor("/en/account/sign-in", email="buyer@example.com", password=build.PASSWORD),
    ),
    "account/phone": lambda s: after(
        _with_channel(), s.as_visitor("/en/account/phone", phone="0501234567")
    ),
    "account/code": _enter_code,
    "account/sign-out": lambda s: s.account_button("/en/account/sign-out"),
    "account/register": lambda s: s.as_visitor("/account/register", email="buyer@example.com"),
    "account/reset": lambda s: s.as_visitor("/en/account/reset", email="buyer@example.com"),
    "account/link/<str:token>": lambda s: s.as_visitor(
        accounts.ask_for_link(s.visitor, "buyer@example.com"), name="سارة", password=build.PASSWORD
    ),
    "account/password": lambda s: after(
        s.shopper, s.as_visitor("/en/account/password", **OLD_PASSWORD, **NEW_PASSWORD)
    ),
    "account/marketing/subscribe": lambda s: s.account_button("/en/account/marketing/subscribe"),
    "account/marketing/withdraw": lambda s: after(
        with_consent(s),
        filled(
            form_at(s.shopper, "/en/account", "form_token"),
            {"channel": "email"},
            url="/en/account/marketing/withdraw",
        ),
    ),
    "account/addresses/new": lambda s: after(
        s.shopper, s.as_visitor("/en/account/addresses/new", **ADDRESS)
    ),
    "account/addresses/<int:address_id>": lambda s: s.as_visitor(
        f"/en/account/addresses/{s.address.pk}", line1="شارع 9"
    ),
    "account/addresses/<int:address_id>/delete": lambda s: s.account_button(
        f"/en/account/addresses/{s.address.pk}/delete"
    ),
}

# A POST to these writes nothing to the database but the session.
READ_ONLY = {
    *("index", "more", "settings", "unknown", "language", "log", "report", "jobs", "server"),
    *("health", "orders", "order", "order_slip", "orders_export", "products"),
    *("brands", "offers", "reviews", "reminders"),
    *("carriers", "orders_parcels", "orders_labels"),
    *("order_batches", "order_batch", "order_batch_progress"),
    *("downloads", "download", "download_progress", "download_file"),
    *("feeds", "bulk_edits", "bulk_edit_progress", "sales_progress"),
    *("product_stock", "categories", "courier", "courier_sheet", "sales", "coupons", "customers"),
    *("customer", "invoices", "invoice_pdf", "import_progress", "import_refused", "export"),
    "import_pictures",
    *("import_example", "search_misses", "synonyms", "pages", "shipping", "webhooks"),
    *("webhook_log", "backup_download", "account", "account/sent"),
    *("profit", "spends", "tagged_link", "customers_export"),
    *("past_orders", "past_order", "customer_past_orders"),
    *("zatca_documents", "zatca_archive", "zatca_xml"),
    *("look_preview", "design", "design_preview"),
}
