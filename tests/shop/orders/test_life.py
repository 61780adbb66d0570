"""Random lives of orders. After every step, all that the shop shows must agree with a ledger."""

import csv
import io
import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import count
from random import Random

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from dallah.infra.spreadsheets.csv_writer import csv_bytes
from dallah.shop.cash.models import CourierSheet
from dallah.shop.cash.settlement import Answer, settle
from dallah.shop.cash.sheet_export import courier_rows, make_sheet
from dallah.shop.cash.sheet_parsing import read_sheet
from dallah.shop.checkout.choices import Choices
from dallah.shop.checkout.edit_order import Changes, edit_order
from dallah.shop.checkout.items import LineRequest
from dallah.shop.fulfilment import progress, undo
from dallah.shop.integrity import find_problems
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.invoices.models import Invoice
from dallah.shop.orders import returns
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Option
from dallah.shop.payments.start import start_payment
from dallah.shop.payments.voiding import void_payment
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.reports.demand import placed_in
from dallah.shop.reports.order_profit import total_of
from dallah.shop.reports.period import DAY, Period
from dallah.shop.reports.profit import Grouping, profit_in
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.sales import sales_in
from dallah.shop.reports.summing import update_sums
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.takings import takings_in
from dallah.shop.reports.vat_return import Box, vat_return_in
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import current_store
from tests.support import build
from tests.support.addons import ENGRAVING, RIBBON, TIED, engraved
from tests.support.gateways.paying import BUYERS, deliver, move_shop
from tests.support.html import Page
from tests.support.order_ledger import CLOSED, ROUNDING, UNSENT, Ledger, Terms
from tests.web.backoffice.browsing import sign_in

STOCK = 100
PRICES = {"A": 11500, "B": 19999, "C": 3333, "D": 5001, "E": 2777}
UNSHIPPED = "D"  # it is always ordered with something that is shipped
# The ledger names a line by its SKU, with a plus if it is engraved and tied with a ribbon.
LINE_PRICES = PRICES | {"A+": 11500 + 3500, "C+": 3333 + 3500}
ADDON_PRICES = [ENGRAVING["price"], RIBBON["price"]]
TEXT = "For Hind"
LABELS = {"cod": "Cash on delivery", "moyasar": "Moyasar", "stripe": "Stripe"}
LABELS |= {code: code.title() for code in ("tabby", "tamara", "tap", "paymob")}
ABROAD = {"country_code": "AE", "city": "دبي", "phone": "0501234567"}
STAFF = {"actor": "staff@example.com"}


def name_of(sku, has_addons):
    return sku + "+" * bool(has_addons)


def has_parcel(units):
    return any(n for name, n in units.items() if name != UNSHIPPED)


def requests_for(units):
    return [
        LineRequest(name[0], n, [engraved(TEXT), TIED] if "+" in name else [])
        for name, n in units.items()
    ]


class OrderLife(RuleBasedStateMachine):
    """A step is offered only where the ledger says that it is possible, so none may be refused."""

    def __init__(self, world):
        super().__init__()
        self.world, self.lives, self.sheets, self.days = world, [], [], count(1)
        self.webhooks, self.charges, self.unheard = [], {}, None
        self._undo = transaction.atomic()
        self._undo.__enter__()

    def teardown(self):
        transaction.set_rollback(True)
        self._undo.__exit__(None, None, None)

    @initialize(seed=st.integers(0, 2**32))
    def open_shop(self, seed):
        self.random = Random(f"{seed} {self.world.currency} {self.world.terms.tax_included}")
        self.job_timing = Random(seed)
        self.place()
        if self.world.pays_at_once:  # only in the first life
            self.world.pays_at_once = False
            self.pay_by_card()
            self.hear_from_gateways()

    @rule()
    def take_a_step(self):
        steps = [step for step, weight in self._possible_steps().items() for _ in range(weight)]
        step = self.random.choice(steps)
        books, units_before = self.books, Counter(self.books.units)
        print(step.__name__, self.books)  # shown if the test fails
        self._maybe_sum()
        step()
        self._maybe_sum()
        # What has come back, by whichever step, is no longer waited for.
        books.asked_back -= units_before - Counter(books.units)
        if books.status in CLOSED:
            books.asked_back = Counter()
        self.world.steps_taken[step.__name__] += 1

    def _maybe_sum(self):
        """So each order is met before it is summed, once it is, and after it has changed again."""
        if self.job_timing.random() < 0.3:
            update_sums()

    def _possible_steps(self):
        books, status = self.books, self.books.status
        has_goods, is_heard = any(books.units.values()), self.unheard is None
        can_leave = (
            status in ("pending", "confirmed") and has_parcel(books.units) and not books.is_held
        )
        is_out = status in ("shipped", "delivered")
        told_courier = books.to_collect and (status == "shipped" or books.on_sheet)
        can_pay = books.due > 3000 and status not in CLOSED and not books.is_held
        cash_left = books.method == "cod" and books.total > books.cash_in
        has_it = status == "delivered" or (status == "shipped" and not books.due)
        is_unpaid = status == "awaiting_payment" and not books.invoice
        weights = {
            self.pay_another_way: 8 * (is_heard and is_unpaid),
            self.cancel_as_buyer: is_heard and self._buyer_may_cancel(),
            self.request_return: 8 * (has_it and has_goods and self._may_ask_again()),
            self.accept_return: 8 * bool(books.asked_back and not books.return_is_accepted),
            self.decline_return: 2 * bool(books.asked_back),
            self.place: is_heard * (6 if status in CLOSED else 1),
            self.edit: 2 * (status in UNSENT and not books.is_held),
            self.transfer: 2 * (books.due + books.courier_holds > 1),
            self.pay_by_card: self.world.card_weight
            * bool(is_heard and can_pay and not told_courier),
            self.refund_in_dashboard: 3 * bool(is_heard and self._card_payments()),
            self.hear_from_gateways: 4 * bool(self.webhooks),
            self.release: 3 * books.is_held,
            self.hand_to_courier: 2 * can_leave,
            self.ship: 6 * can_leave,
            self.deliver: 5 * (status == "shipped"),
            self.undo_delivery: status == "delivered" and books.paid_at_door_only,
            self.remit: 14 * bool(cash_left and (is_out or books.courier_holds)),
            self.upload_again: bool(self.sheets),
            self.refund_units: 5 * bool(books.invoice and has_goods),
            self.refund_amount: 2 * bool(books.invoice and books.total - books.credited > 1),
            self.pay_back: 3 * bool(books.owed),
            self.cancel: status in UNSENT,
            self.refuse: status == "shipped",
            self.take_back: 3 * is_out,
        }
        return {step: int(weight) for step, weight in weights.items()}

    def _buyer_may_cancel(self):
        return self.books.status in UNSENT and not (self.books.on_sheet or self.books.is_held)

    def _due_by_card(self, books):
        told_courier = books.to_collect and (books.status == "shipped" or books.on_sheet)
        if told_courier or books.is_held or books.status in CLOSED:
            return 0
        return books.due - (books.worth["fee"] if books.to_collect else 0)

    def _may_ask_again(self):
        return not self.books.asked_back and self.books.return_requests < 3

    # The steps

    def place(self):
        self.hear_from_gateways()
        assert list(find_problems()) == []
        method = self.random.choice(["cod", "cod", "cod", *self.world.methods])
        units, has_coupon = self._some_goods(), self.random.random() < 0.3
        is_abroad = self.random.random() < self.world.share_abroad
        self.order = build.order(
            *requests_for(units),
            buyer=self.world.buyer(is_abroad),
            language="en",
            choices=Choices(payment=method, coupon="SAVE" * has_coupon),
        )
        self.books = Ledger(self.world.terms, units, method, has_coupon, is_abroad)
        self.lives.append(self.books)
        self.charges = {}
        self._agree_on_price()

    def edit(self):
        books = self.books
        method = self.random.choice([books.method, *self.world.methods] if books.due else [None])
        lines, coupon = None, None
        if not books.invoice and self.random.random() < 0.7:
            lines, coupon = self._some_goods(), self.random.choice(["", "SAVE"])
        if not books.invoice and self.random.random() < self.world.share_abroad:
            books.is_abroad = not books.is_abroad
        buyer = self.world.buyer(books.is_abroad, line1=f"Street {next(self.days)}")
        changes = Changes(payment=method, coupon=coupon)
        edit_order(
            self.order.pk,
            buyer=buyer,
            lines=lines and requests_for(lines),
            changes=changes,
            **STAFF,
        )
        is_new = method not in (None, books.method)
        if not books.invoice:
            has_coupon = books.has_coupon if coupon is None else bool(coupon)
            books.reprice(lines or books.units, has_coupon, method == "cod")
            self._agree_on_price()
        elif is_new and books.method == "cod":
            self._drop_fee()
        if is_new:
            books.method = method
            books.status = "awaiting_payment" if method != "cod" and books.due else "confirmed"

    def transfer(self):
        books, method = self.books, self.world.transfer
        most = books.due + books.courier_holds
        amount = self.random.choice([most, self.random.randint(1, most)])
        is_mistake = books.invoice and amount < most and self.random.random() < 0.2
        mark_paid(self.order.pk, amount=amount, method=method, **STAFF)
        if is_mistake:
            void_payment(self.order.pk, self.order.payments.latest("created_at").id, **STAFF)
        else:
            books.receive(method, amount)

    def pay_by_card(self):
        """The shop hears of it only later, by when the order may have changed."""
        books, gateway = self.books, self.random.choice(self.world.gateways)
        start_payment(self.order, gateway.code, current_store())
        amount, fee = gateway.page.amount, books.worth["fee"] if books.to_collect else 0
        assert abs(amount - (books.due - fee)) <= ROUNDING
        gateway.pay()
        charge = gateway.page.charges[-1]
        self.webhooks.append((gateway, gateway.webhooks[-1]))

        def hear():
            if gateway.lends:  # its approval is taken only if that amount is still due
                is_wanted = abs(amount - self._due_by_card(books)) <= ROUNDING
                assert charge.voided != is_wanted
                if not is_wanted:
                    return
            self.world.paid_through[gateway.code] += 1
            can_drop = books.method == "cod" and books.status in (*UNSENT, "shipped")
            if 0 < books.due <= amount + (books.worth["fee"] if can_drop else 0) + ROUNDING:
                if can_drop:
                    self._drop_fee()
                books.method = gateway.code
            books.receive(gateway.code, amount)
            self.charges[len(books.payments) - 1] = gateway, charge

        self.unheard = hear

    def refund_in_dashboard(self):
        self.hear_from_gateways()
        payment, gateway, charge = self.random.choice(self._card_payments())
        # A dashboard can also return more than the buyer has paid, which test_reconcile covers.
        if (left := min(payment.amount - payment.back, self.books.buyer_paid)) <= 0:
            return
        amount = self.random.choice([left, self.random.randint(1, left)])
        self.webhooks.append((gateway, gateway.refund_in_dashboard(charge, amount)))
        self.unheard = lambda books=self.books: books.refund_at_gateway(payment, amount)

    def hear_from_gateways(self):
        """Every webhook so far, in any order, so the older ones come twice or more."""
        for gateway, webhook in self.random.sample(self.webhooks[-3:], len(self.webhooks[-3:])):
            assert deliver(self.world.visitor, gateway, webhook).status_code == 200
        build.run_jobs(only=".payments.")  # no mail or PDF is needed
        if self.unheard:
            self.unheard()
        self.unheard = None
        for books in self.lives:
            for payment in books.payments:
                payment.sending = 0
        for at, (_gateway, charge) in self.charges.items():
            assert charge.refunded == self.books.payments[at].back

    def release(self):
        books, lower = self.books, self.random.random() < 0.7
        progress.release_order(self.order.pk, lower_price=lower, **STAFF)
        if lower:
            books.lower_price(min(books.due, sum(each.back for each in books.payments)))
        books.is_held = False

    def hand_to_courier(self):
        make_sheet([self.order.pk], hand_over=True, **STAFF)
        self.books.on_sheet = True

    def ship(self):
        progress.ship_order(self.order.pk, **STAFF)
        self.books.status = "shipped"
        self.books.issue_invoice()

    def deliver(self):
        progress.deliver_order(self.order.pk, **STAFF)
        self.books.deliver()

    def undo_delivery(self):
        progress.undo_delivery(self.order.pk, **STAFF)
        self.books.undo_delivery()

    def remit(self):
        """All that is out, a part, the last instalment again, or all that the waybill said."""
        books = self.books
        out, most = books.to_collect + books.courier_holds, books.total - books.cash_in
        earlier = [each.amount for each in books.payments if each.method == "cod"]
        amounts = [out, out // 3, out // 4, out // 5, *earlier[-1:] * 3, most]
        amount = self.random.choice([each for each in amounts if 0 < each <= most])
        figure = self.world.decimal(amount)
        if out and self.random.random() < 0.5:
            header, row = courier_rows(make_sheet([self.order.pk], hand_over=False, **STAFF))
            self._upload(sheet := csv_bytes([header, [*row[:-1], figure]]))
        else:
            sheet = f"Order,Collected,Day\n{self.order.number},{figure},{next(self.days)}".encode()
            # Only staff can tell more than the courier owes from a running total.
            paid = sum(each.amount for each in books.payments)
            self._upload(sheet, {2: Answer(True, paid)} if earlier and amount > out else None)
        self.sheets.append(sheet)
        if books.status == "shipped":
            books.deliver()
        books.receive("cod", amount)

    def upload_again(self):
        self._upload(self.random.choice(self.sheets))

    def refund_units(self):
        books = self.books
        left = [sku for sku, units in books.units.items() if units]
        sku = self.random.choice([left[0], left[0], left[-1]])  # often the same item as last time
        units, restock = self.random.choice([1, 1, books.units[sku]]), self.random.random() < 0.5
        price = books.take_units(sku, units, restock)
        amount = int(price / 2) or None if self.random.random() < 0.5 else None
        books.keep(sku, price - (amount or price))
        key = self._key(sku)
        undo.refund_order(self.order.pk, CreditRequest("r", {key: units}, amount, restock), **STAFF)
        books.credit(amount or price, self._newly_credited())
        books.pay_back(LABELS)

    def refund_amount(self):
        books = self.books
        amount = self.random.randint(1, (books.total - books.credited) // 2)
        undo.refund_order(self.order.pk, CreditRequest("r", amount=amount), **STAFF)
        books.lower_price(amount)
        books.pay_back(LABELS)

    def pay_back(self):
        undo.refund_order(self.order.pk, None, **STAFF)
        self.books.pay_back(LABELS)

    def cancel(self):
        undo.cancel_order(self.order.pk, **STAFF)
        self.books.close("cancelled")

    def pay_another_way(self):
        books = self.books
        method = self.random.choice([m for m in ("cod", self.world.transfer) if m != books.method])
        page = self.world.visitor.get(self.order.path).text
        total = re.search(rf'name="total" value="(\d+)">\s*<button [^>]*value="{method}"', page)[1]
        self._press("payment-method", payment=method, total=total)
        books.reprice(books.units, books.has_coupon, method == "cod")
        books.method, books.status = method, "pending" if method == "cod" else books.status
        self._agree_on_price()
        assert books.total == int(total)

    def cancel_as_buyer(self):
        self._press("cancel", paid=Page(self.world.visitor.get(self.order.path)).value("paid"))
        self.books.close("cancelled")

    def request_return(self):
        books = self.books
        left = [(sku, units) for sku, units in books.units.items() if units]
        chosen = self.random.sample(left, self.random.randint(1, len(left)))
        books.asked_back = Counter({sku: self.random.randint(1, units) for sku, units in chosen})
        books.return_is_accepted, books.return_requests = False, books.return_requests + 1
        units = {f"units_{self._key(sku)}": n for sku, n in books.asked_back.items()}
        self._press("return", reason="r", **units)

    def accept_return(self):
        returns.accept_return(self.order.pk, "Send it", **STAFF)
        self.books.return_is_accepted = True

    def decline_return(self):
        returns.decline_return(self.order.pk, "Too late", **STAFF)
        self.books.asked_back = Counter()

    def refuse(self):
        undo.refuse_at_door(self.order.pk, **STAFF)
        self.books.close("refused")

    def take_back(self):
        books, restock, fees = self.books, self.random.random() < 0.7, self.random.random() < 0.4
        undo.return_order(self.order.pk, restock=restock, fees=fees, **STAFF)
        left = [(sku, units) for sku, units in books.units.items() if units]
        price = sum(books.take_units(sku, units, restock) for sku, units in left)
        price += books.take_fee("shipping") + books.take_fee("fee") if fees else 0
        books.credit(price, self._newly_credited())
        books.status = "returned"

    # What must agree with the ledger

    @invariant()
    def the_order(self):
        books, order = self.books, self._stored()
        assert (order.status, bool(order.hold)) == (books.status, books.is_held)
        assert (order.due, order.owed) == (books.due, books.owed)
        assert order.is_export == books.is_abroad
        assert order.with_courier == books.courier_holds
        asked = {name_of(e.sku, e.addons): n for e, n in returns.requested_lines(order)}
        state = "accepted" if books.return_is_accepted else "requested"
        assert (asked, order.return_state) == (books.asked_back, state * bool(books.asked_back))

    @invariant()
    def the_buyers_page(self):
        books, response = self.books, self.world.visitor.get(self.order.path)
        text = Page(response).text
        sending = sum(each.sending for each in books.payments)
        assert ('/cancel"' in response.text) == self._buyer_may_cancel()
        at_door = self._figure(text, "You pay")
        assert at_door == (0 if books.is_held else books.to_collect)
        assert self._figure(text, "To be refunded to you") == books.owed + sending
        assert (self._figure(text, "Left to pay") or self._untouched_total(text)) == books.due
        if any(books.units.values()) and books.status not in CLOSED:
            listed = re.findall(r"<bdi>Item (\w)</bdi> × (\d+)(.*?)</div>", response.text, re.S)
            assert {name_of(sku, TEXT in more): int(n) for sku, n, more in listed} == +Counter(
                books.units
            )
            assert self._figure(text, "Total") == books.total - books.credited

    @invariant()
    def the_slip_and_the_sheet(self):
        books, order = self.books, self.order
        if books.status in ("pending", "confirmed", "shipped") and not books.is_held:
            slip = self.world.owner.get(f"/admin/orders/order/{order.pk}/slip/")
            assert self._figure(Page(slip).text, "Cash due") == books.to_collect
            packed = re.findall(r"<tr><td>(.*?)<bdi>(\w)</bdi></td><td><b>(\d+)", slip.text, re.S)
            assert {name_of(sku, TEXT in more): int(n) for more, sku, n in packed} == +Counter(
                books.units
            )
        can_go = books.status in ("pending", "confirmed") and has_parcel(books.units)
        sheet = CourierSheet(pk=1, is_hand_over=books.status in UNSENT, order_ids=[order.pk])
        rows = list(csv.DictReader(io.StringIO(csv_bytes(courier_rows(sheet)).decode())))
        cash = books.to_collect + books.courier_holds
        is_listed = can_go and not books.is_held if sheet.is_hand_over else cash > 0
        assert [Decimal(row["Cash due"]) for row in rows] == [self.world.decimal(cash)] * is_listed

    @invariant()
    def the_documents(self):
        books, documents = self.books, list(self.order.invoices.all())
        assert [(each.total, each.tax) for each in documents[:1]] == [books.invoice] * bool(
            books.invoice
        )
        assert [each.total for each in documents[1:]] == books.credit_notes
        if books.invoice and books.credited == books.total:
            assert sum(each.tax for each in documents[1:]) == books.tax

    @invariant()
    def the_reports(self):
        today, zone = timezone.now().date(), current_store().time_zone
        with reading_sums(zone):
            self._check_reports_and_stock(period := Period(today - DAY, today + DAY, zone))
            self._check_dashboard(period)

    def _check_dashboard(self, period):
        lives = self.lives
        standing = [each for each in lives if each.status not in CLOSED]
        assert placed_in(period) == (len(standing), sum(each.total for each in standing))
        assert -queue_of("owed", period.zone).amount == sum(each.owed for each in lives)
        to_ship = sum(each.status == "confirmed" and not each.is_held for each in lives)
        assert queue_of("to_ship", period.zone).orders == to_ship
        profit = total_of(row.figures for row in profit_in(period, Grouping.SOURCE))
        on_way = [each for each in standing if each.status != "delivered"]
        assert profit.on_way_total == sum(each.total - each.credited for each in on_way)
        assert profit.refused == sum(each.status == "refused" for each in lives)

    def _check_reports_and_stock(self, period):
        lives = self.lives
        sales = (report := sales_in(period, "month")).whole
        self._check_vat_return(vat_return_in(period, report))
        assert sales.total == sum(each.invoice[0] for each in lives if each.invoice)
        assert sales.vat == sum(each.invoice[1] for each in lives if each.invoice)
        assert sales.credited == sum(sum(each.credit_notes) for each in lives)
        came, went = Counter(), Counter()
        for books in lives:
            went[LABELS["cod"]] += books.cash_back
            for payment in books.payments:
                came[LABELS.get(payment.method, "Bank transfer")] += payment.amount
                went[LABELS.get(payment.method, "Bank transfer")] += payment.back - payment.sending
        takings = takings_in(period)
        assert +Counter({each.method: each.received for each in takings}) == +came
        assert +Counter({each.method: each.refunded for each in takings}) == +went
        out = queue_of("with_couriers", period.zone).amount
        on_the_way = sum(each.to_collect for each in lives if each.status == "shipped")
        assert out == on_the_way + sum(each.courier_holds for each in lives)
        sold = sum((each.off_the_shelf for each in lives), Counter())
        left = {sku: STOCK - sold[sku] - sold[f"{sku}+"] for sku in PRICES}
        assert {sku: build.stock_of(sku) for sku in PRICES} == left

    def _check_vat_return(self, boxes):
        """It adds up to the documents exactly, and each line is the ledger's within rounding."""
        invoices, notes = Invoice.objects.filter(position=0), Invoice.objects.exclude(position=0)
        sums = [(each.total - each.tax, 0, each.tax) for each in invoices]
        sums += [(0, each.total - each.tax, -each.tax) for each in notes]
        assert [*map(sum, zip(*boxes.values(), strict=True))] == [
            *map(sum, zip((0, 0, 0), *sums, strict=True))
        ]
        for box, (amount, adjustment, _vat) in boxes.items():
            line, gross = box.name.lower(), 1 + self.world.terms.tax * (box == Box.STANDARD)
            for found, name in ((amount, "invoiced"), (adjustment, "adjusted")):
                exact = sum(getattr(books, name)[line] for books in self.lives) / gross
                assert abs(found - exact) <= ROUNDING * len(sums), f"{line}, {name}"
            self.world.boxes_used |= {box} if amount else set()

    def _press(self, action, **data):
        assert self.world.visitor.post(f"{self.order.path}/{action}", data=data).status_code == 303

    def _key(self, sku):
        (line,) = (e for e in self.order.lines.all() if name_of(e.sku, e.addons) == sku)
        return str(line.position)

    def _stored(self):
        return Order.objects.get(pk=self.order.pk)

    def _newly_credited(self):
        return self._stored().credited - self.books.credited

    def _agree_on_price(self):
        order = self._stored()
        self.books.agree_on_price(order.total, order.tax)
        self.world.offers_taken |= self.books.offers_taken

    def _drop_fee(self):
        books = self.books
        if books.invoice:
            books.credit(books.take_fee("fee"), self._newly_credited())
        else:
            books.reprice(books.units, books.has_coupon, has_fee=False)
            self._agree_on_price()

    def _some_goods(self):
        skus = self.random.sample(
            sorted(LINE_PRICES.keys() - {UNSHIPPED}), self.random.randint(1, 3)
        )
        skus += ["B", "E"] * (self.random.random() < 0.3)  # the second is a gift with the first
        skus += [UNSHIPPED] * (self.random.random() < 0.3)
        return {sku: self.random.randint(1, 4) for sku in skus}

    def _card_payments(self):
        paid = [(self.books.payments[at], *rest) for at, rest in self.charges.items()]
        return [each for each in paid if each[0].back < each[0].amount]

    def _upload(self, sheet, answers=None):
        rows = read_sheet(sheet, self.world.currency).rows
        (result,) = settle(rows, role="owner", answers=answers, **STAFF)
        assert not result.row.fault

    def _figure(self, text, label):
        found = re.search(rf"{label} {self.world.currency} ([\d,]+)\.(\d+)", text)
        return int((found[1] + found[2]).replace(",", "")) if found else 0

    def _untouched_total(self, text):
        """Until something is paid or credited, the total is what is left to pay."""
        is_touched = self.books.credited or "Amount paid" in text
        return 0 if is_touched else self._figure(text, "Total")


class World:
    """A shop that also delivers abroad, with every kind of product and every way to pay."""

    def __init__(self, currency, tax_included, gateways, new_visitor):
        self.currency, self.gateways, self.steps_taken = currency, gateways, Counter()
        self.boxes_used, self.offers_taken = set(), set()
        self.card_weight, self.pays_at_once, self.paid_through = 3, False, Counter()
        self.share_abroad = 0 if any(each.lends for each in gateways) else 0.4  # they lend at home
        move_shop(currency, *gateways)
        self.terms = Terms(
            LINE_PRICES,
            exempt={"C", "C+"},
            zero_rated={"E"},
            unshipped={UNSHIPPED},
            addons=dict.fromkeys(("A+", "C+"), ADDON_PRICES),
            shipping=2500,
            cash_fee=1000,
            tax=Fraction(15, 100),
            tax_included=tax_included,
            coupon=Fraction(7, 100),
            deducts_abroad=currency == "SAR",
            gift=("B", "E"),
            bulk=("C", 3, Fraction(1, 8)),
            outside_coupon={UNSHIPPED},
        )
        with editing_store() as store:
            store.tax_rate, store.prices_include_tax, store.cod_fee = 1500, tax_included, 1000
            store.deduct_export_vat = self.terms.deducts_abroad
            ShippingRate.objects.create(name="Abroad", country_code=ABROAD["country_code"])
            ShippingRate.objects.update(fee=2500, free_above=None)
        made = {}
        for sku, price in PRICES.items():
            made[sku] = product = build.product(
                f"Item {sku}",
                sku=sku,
                price=price,
                stock=STOCK,
                taxable=sku not in "CE",
                vat_reason="VATEX-SA-35" * (sku == "E"),
                addons=[ENGRAVING, RIBBON],
            )
            build.edit_product(product, variant={"requires_shipping": sku != UNSHIPPED})
        build.coupon(*(made[sku] for sku in PRICES if sku != UNSHIPPED), code="SAVE", value=700)
        build.offer(made["B"], buy=1, rewards=[made["E"]])
        build.offer(made["C"], kind="percent", tiers=[[3, 1250]])
        self.transfer = f"manual:{Option.objects.create(name='Bank transfer').pk}"
        self.methods = ["cod", self.transfer, *(each.code for each in gateways)]
        self.visitor, self.owner = new_visitor(), new_visitor()
        self.owner.get("/admin/language/?to=en")
        sign_in(self.owner, build.staff().email)

    def buyer(self, is_abroad=False, **fields):
        return build.buyer(**(ABROAD if is_abroad else BUYERS[self.currency]) | fields)

    def decimal(self, amount):
        return Decimal(amount).scaleb(-3 if self.currency == "KWD" else -2)


@pytest.mark.parametrize("lives", [2, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize("tax_included", [True, False])
@pytest.mark.parametrize("currency", ["SAR", "KWD"])
def test_every_step_of_an_orders_life_agrees_with_the_ledger(
    request, configure, new_visitor, currency, tax_included, lives
):
    configure(rate_limits="off")
    codes = ["moyasar", "stripe"] if currency == "SAR" else ["moyasar"]  # Stripe takes no odd fils
    world = World(currency, tax_included, [*map(request.getfixturevalue, codes)], new_visitor)

    # A failure prints every step with the ledger, so there is no need to wait for shrinking.
    limits = settings(max_examples=lives, stateful_step_count=50, phases=[Phase.generate])
    run_state_machine_as_test(lambda: OrderLife(world), settings=limits)

    assert len(world.steps_taken) >= 12
    assert len(world.boxes_used) >= (4 if lives > 2 else 1)
    assert len(world.offers_taken) >= (2 if lives > 2 else 1)


@pytest.mark.parametrize("lives", [2, pytest.param(15, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("code", "currency"), [("tabby", "KWD"), ("tamara", "SAR"), ("tap", "KWD"), ("paymob", "EGP")]
)
def test_an_orders_life_agrees_with_the_ledger_at_each_regional_gateway(
    request, configure, new_visitor, code, currency, lives
):
    configure(rate_limits="off")
    world = World(currency, currency == "KWD", [request.getfixturevalue(code)], new_visitor)
    world.card_weight, world.pays_at_once = 30, True  # so that a short life reaches the gateway

    steps = 15 if lives == 2 else 50
    limits = settings(max_examples=lives, stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(lambda: OrderLife(world), settings=limits)

    assert world.paid_through[code] >= (1 if lives == 2 else 4)
