"""Recording a payment, refunding, and paying back what is owed."""

from typing import NamedTuple

from django import forms
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.invoices.credits import LONGEST_REASON, CreditRequest, value_of
from dallah.shop.money import format_money
from dallah.shop.orders.models import UNCONFIRMED, Order, Status
from dallah.shop.orders.parts import SHIPPING, Part, parts_left
from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.refunding import end_stuck_refund, stuck_refund
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line
from dallah.web.backoffice.forms.fields import MoneyField, QuantityField
from dallah.web.backoffice.orders.steps.base import Step


class Pay(Step):
    key, title, done = "pay", _("Record a payment"), _("The payment has been recorded.")
    advice = _("For cash or a transfer that you have received. Lower the amount if it is a part.")
    needs = Right.RECORD_PAYMENTS

    amount = MoneyField(label=_("Amount"))
    reference = forms.CharField(label=_("Transfer number or note"), max_length=200, required=False)

    @classmethod
    def applies(cls, order: Order) -> bool:
        return order.collectable > 0

    def prepare(self) -> None:
        order, amount = self.order, self.fields["amount"]
        amount.initial = order.due or None
        if order.collectable > order.due:
            amount.help_text = gettext(
                "A courier may hand in up to %(most)s. "
                "What goes beyond the amount due is then owed to the customer."
            ) % {"most": format_money(order.collectable, order.currency)}

    def carry_out(self, actor: str) -> None:
        amount, reference = self.cleaned_data["amount"], one_line(self.cleaned_data["reference"])
        mark_paid(self.order.pk, actor=actor, amount=amount, reference=reference)


class _GivingBack(Step):
    needs = Right.REFUND

    by_hand = forms.BooleanField(
        label=_("I have returned the money myself"),
        help_text=_("Otherwise the payment gateway sends it back to the card."),
        required=False,
    )

    def prepare(self) -> None:
        if not self.order.payments.filter(method__in=list(GATEWAYS)).exists():
            del self.fields["by_hand"]

    def give_back(self, request: CreditRequest | None, actor: str) -> None:
        by_hand = self.cleaned_data.get("by_hand", False)
        refund_order(self.order.pk, request, actor=actor, by_hand=by_hand)


class PayBack(_GivingBack):
    key, title, done = "pay_back", _("Pay back what is owed"), _("The refund has been recorded.")
    advice = _("Cash and transfers are only recorded here. Return that money yourself.")
    tone = "primary"

    @classmethod
    def applies(cls, order: Order) -> bool:
        return order.owed > 0

    def carry_out(self, actor: str) -> None:
        self.give_back(None, actor)


class EndRefund(Step):
    key, title = "end_refund", _("Settle the stuck refund")
    done = _("The refund's outcome has been recorded.")
    advice = _("The shop has stopped asking the gateway. Look in its dashboard before you answer.")
    needs = Right.REFUND

    outcome = forms.ChoiceField(
        choices=[
            ("", "—"),
            ("done", _("Yes, the money went back to the customer")),
            ("failed", _("No, the money is still owed to the customer")),
        ],
    )

    @classmethod
    def applies(cls, order: Order) -> bool:
        return stuck_refund(order) is not None

    def prepare(self) -> None:
        if refund := stuck_refund(self.order):
            self.fields["outcome"].label = gettext(
                "Does the gateway show the refund of %(amount)s?"
            ) % {"amount": format_money(refund.amount, self.order.currency)}

    def carry_out(self, actor: str) -> None:
        end_stuck_refund(self.order.pk, done=self.cleaned_data["outcome"] == "done", actor=actor)


class Sums(NamedTuple):
    credit: int
    off_due: int
    back: int  # with whatever was owed already


def sums_of(order: Order, credit: int) -> Sums:
    off_due = min(credit, order.due)
    return Sums(credit, off_due, order.owed + credit - off_due)


class Refund(_GivingBack):
    key, title, done = "refund", _("Refund all or part"), PayBack.done
    advice, tone = PayBack.advice, "danger"
    template = "backoffice/orders/refund.html"
    sums: Sums | None = None

    everything = forms.BooleanField(label=_("Everything that is left"), required=False)
    amount = MoneyField(
        label=_("Amount"),
        help_text=_("Leave it empty to refund the price of what you chose."),
        required=False,
    )
    restock = forms.BooleanField(label=_("Put the items back into stock"), required=False)
    reason = forms.CharField(
        label=_("Reason"),
        max_length=LONGEST_REASON,
        help_text=_("Required. The customer sees it on the credit note."),
    )

    @classmethod
    def applies(cls, order: Order) -> bool:
        return order.invoiced_at is not None and order.credited < order.total

    @cached_property
    def parts(self) -> list[Part]:
        return [part for part in parts_left(self.order) if part.units]

    def prepare(self) -> None:
        super().prepare()
        # Until it is shipped, the goods are still on the shelf.
        self.initial["restock"] = self.order.status in (*UNCONFIRMED, Status.CONFIRMED)
        for part in self.parts:
            field: forms.Field
            if line := part.line:
                label = f"{line.label} ({line.options_label})" if line.options else line.label
                field = QuantityField(label=label, most=part.units, required=False)
                field.widget.attrs["placeholder"] = "0"
            else:
                fee = _("Shipping") if part.key == SHIPPING else _("Cash on delivery fee")
                field = forms.BooleanField(label=fee, required=False)
            self.fields[f"units_{part.key}"] = field

    def part_fields(self) -> list[tuple[Part, forms.BoundField]]:
        return [(part, self[f"units_{part.key}"]) for part in self.parts]

    @cached_property
    def request(self) -> CreditRequest:
        typed = self.cleaned_data
        if typed["everything"]:
            units = {part.key: part.units for part in parts_left(self.order)}
        else:
            units = {p.key: int(n) for p in self.parts if (n := typed[f"units_{p.key}"])}
        return CreditRequest(typed["reason"], units, typed["amount"], typed["restock"])

    def is_agreed(self) -> bool:
        """Only the button under the sum sends it, and only while the form still gives that sum."""
        if not (credit := value_of(self.order, self.request)):
            raise BadInput(gettext("Choose the items to refund, or enter an amount."))
        self.sums = sums_of(self.order, credit)
        return self.data.get("agreed") == str(credit)

    def carry_out(self, actor: str) -> None:
        self.give_back(self.request, actor)
