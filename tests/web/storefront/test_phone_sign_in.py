import re

from dallah.shop.customers.contacts import WITHOUT_ACCOUNT
from dallah.shop.customers.erasure import erase
from dallah.shop.customers.export import personal_data
from dallah.shop.customers.models import Address, Contact, Customer, SignInCode
from dallah.shop.customers.notes import save_notes
from dallah.shop.customers.people import account_holder
from dallah.shop.fulfilment.progress import ship_order
from dallah.shop.messaging.models import Message, MessageSettings
from dallah.shop.orders.models import Order
from dallah.web.backoffice.customers import search
from dallah.web.backoffice.customers.rows import ACCOUNT, rows_of
from tests.support import accounts
from tests.support.channels.steps import PHONE, ask_for_code, phone_order, sign_in_by_phone
from tests.support.gateways.paying import later


def numbers(page):
    return re.findall(r"Order (\d{4})", page)


def enter(visitor, code):
    return visitor.post("/en/account/code", data={"code": code})


def test_a_code_gathers_the_phones_orders_and_the_addresses_that_were_used(channel, visitor):
    ship_order(phone_order().pk, actor="staff")
    phone_order(buyer={"line1": "A stranger's street"})
    phone_order(buyer={"phone": "0551112233"})

    page = sign_in_by_phone(visitor, channel, "٠٥٠ ١٢٣ ٤٥٦٧")

    assert numbers(page) == ["1002", "1001"]
    assert Address.objects.get().line1 == "شارع الاختبار 1"
    assert Customer.objects.values_list("name", "phone", "email").get() == (
        "عميل تجريبي",
        PHONE,
        "",
    )
    assert channel.sent[-1].code not in str(list(Message.objects.values("values", "secret")))


def test_a_code_opens_nothing_of_an_account_by_email(taqnyat, new_visitor):
    accounts.register(new_visitor())
    phone_order(customer_id=Customer.objects.get().pk)
    phone_order(buyer={"email": "Buyer@example.com"})

    page = sign_in_by_phone(new_visitor(), taqnyat)

    assert (numbers(page), "buyer@example.com" in page) == ([], False)


def test_an_account_without_an_email_matches_nobody_else_who_has_none(taqnyat, new_visitor):
    other = phone_order(buyer={"phone": "0551112233"})
    Contact.objects.create(phone="+966551112233", source="sheet")
    visitor = new_visitor()
    sign_in_by_phone(visitor, taqnyat)
    sign_in_by_phone(new_visitor(), taqnyat, "0559998877")
    person = account_holder(Customer.objects.get(phone=PHONE))

    data = personal_data(person)
    assert (data["orders"], data["contacts"], data["account"]["phone"]) == ([], [], PHONE)
    assert [each["kind"] for each in data["messages"]] == ["code"]
    assert Contact.objects.filter(WITHOUT_ACCOUNT).count() == 1
    assert search.accounts("0501234567", 10) == [person.account.pk]
    assert accounts.sign_in(new_visitor(), "", "!").status_code == 422
    assert visitor.get("/en/account/password").status_code == 303

    erase(person)
    assert (Order.objects.get().phone, Contact.objects.count()) == (other.phone, 1)
    assert not Message.objects.filter(phone=PHONE).exists()


def test_staff_notes_stay_with_an_account_that_was_made_by_phone(taqnyat, visitor):
    sign_in_by_phone(visitor, taqnyat)
    for note in ("First", "Second"):
        save_notes(account_holder(Customer.objects.get()), note, [])

    (row,) = rows_of([(ACCOUNT, Customer.objects.get().pk)], "SAR")
    assert (row.phone, row.contact.note) == (PHONE, "Second")


def test_a_number_that_was_silent_for_long_starts_afresh(taqnyat, new_visitor):
    ship_order(phone_order().pk, actor="staff")
    assert numbers(sign_in_by_phone(new_visitor(), taqnyat)) == ["1001"]
    for days in (170, 340):
        with later(days=days):
            assert numbers(sign_in_by_phone(new_visitor(), taqnyat)) == ["1001"]

    with later(days=530):
        phone_order(buyer={"name": "New owner"})
        for _ in range(2):
            assert numbers(sign_in_by_phone(new_visitor(), taqnyat)) == ["1002"]

    assert (Address.objects.count(), Order.objects.get(number=1001).customer_id) == (0, None)


def test_a_code_is_for_one_browser_one_use_ten_minutes_and_five_guesses(taqnyat, new_visitor):
    visitor, stranger = new_visitor(), new_visitor()
    ask_for_code(visitor)
    code = taqnyat.sent[-1].code
    assert enter(stranger, code).status_code == 422
    with later(minutes=11):
        assert enter(visitor, code).status_code == 422
    for _ in range(5):
        enter(visitor, f"{(int(code) + 1) % 10**6:06}")
    assert "no longer works" in enter(visitor, code).text

    ask_for_code(visitor)
    stranger.cookies = visitor.cookies
    pasted = taqnyat.sent[-1].code.translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"))
    assert enter(visitor, f" {pasted[:3]}-{pasted[3:]}").status_code == 303
    assert (enter(stranger, pasted).status_code, SignInCode.objects.count()) == (422, 0)


def test_asking_again_waits_and_then_sends_the_same_code_by_sms(whatsapp, taqnyat, visitor):
    for _ in range(2):
        ask_for_code(visitor)
    with later(minutes=1):
        ask_for_code(visitor)

    assert [each.code for each in taqnyat.sent] == [each.code for each in whatsapp.sent] != []


def test_nothing_tells_whether_a_phone_is_a_customers(taqnyat, new_visitor):
    phone_order()
    sign_in_by_phone(new_visitor(), taqnyat)

    def pages(phone):
        asked = ask_for_code(visitor := new_visitor(), phone)
        page = visitor.get(asked.headers["Location"]).text
        return asked.status_code, re.sub(r'value="[^"]*"|\+966[\s\d]+', "", page)

    assert pages("0501234567") == pages("0551112233")


def test_codes_are_limited_by_phone_and_country_and_can_be_switched_off(taqnyat, new_visitor):
    statuses = [ask_for_code(new_visitor(f"192.0.2.{n}")).status_code for n in range(6)]
    assert statuses == [303] * 5 + [422]
    assert "country that we deliver to" in ask_for_code(new_visitor(), "+447400123456").text
    assert "/account/phone" in new_visitor().get("/account/sign-in").text

    MessageSettings.objects.create(phone_sign_in=False)
    ask_for_code(new_visitor(), "0551112233")
    assert "/account/phone" not in new_visitor().get("/account/sign-in").text
    assert len(taqnyat.sent) == 5
