import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.payments.models import Option
from dallah.shop.store.models import Store
from dallah.shop.text import one_line, printable
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import QuantityField
from dallah.web.backoffice.forms.secrets import SecretField

_WEBHOOK_SECRETS = {
    "moyasar": _(
        "Make up 16 or more Latin letters and digits, and enter the same secret at Moyasar."
    ),
    "stripe": _("Copy the signing secret that Stripe shows for the webhook. It starts with whsec."),
}


class GatewayForm(Form):
    enabled = forms.BooleanField(label=_("Offer it to buyers"), required=False)
    secret_key = SecretField(
        label=_("Secret key"), help_text=_("It is among the API keys in the gateway's dashboard.")
    )
    webhook_secret = SecretField(label=_("Webhook secret"))

    def __init__(self, store: Store, option: Option, **options: Any) -> None:
        initial = {name: getattr(option, name) for name in self.base_fields}
        super().__init__(store, initial=initial, **options)
        self._gateway = GATEWAYS[option.gateway]
        self.fields["webhook_secret"].help_text = _WEBHOOK_SECRETS[option.gateway]

    def clean_secret_key(self) -> str:
        key: str = self.cleaned_data["secret_key"]
        if key and not re.fullmatch(self._gateway.key_pattern, key):
            raise ValidationError(
                _("Copy the whole secret key, which starts with sk, and not the publishable one.")
            )
        return key

    def clean_webhook_secret(self) -> str:
        secret: str = self.cleaned_data["webhook_secret"]
        if secret and not re.fullmatch(self._gateway.webhook_secret_pattern, secret):
            raise ValidationError(_WEBHOOK_SECRETS[self._gateway.code])
        return secret


class ManualMethodForm(Form):
    enabled = forms.BooleanField(label=_("Offer it to buyers"), required=False)
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Such as “Bank transfer”."))
    name_en = forms.CharField(label=_("Name in English"), max_length=100, required=False)
    instructions = forms.CharField(
        label=_("How to pay"),
        max_length=2000,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("The buyer reads this after ordering: your IBAN or wallet, and what to do."),
    )
    instructions_en = forms.CharField(
        label=_("How to pay, in English"),
        max_length=2000,
        widget=forms.Textarea({"rows": 5}),
        required=False,
    )

    def __init__(self, store: Store, option: Option, **options: Any) -> None:
        initial = {name: getattr(option, name) for name in self.base_fields}
        super().__init__(store, initial=initial, **options)

    def apply_to(self, option: Option) -> None:
        typed = self.cleaned_data
        option.enabled = typed["enabled"]
        option.name, option.name_en = one_line(typed["name"]), one_line(typed["name_en"])
        option.instructions = _lines(typed["instructions"])
        option.instructions_en = _lines(typed["instructions_en"])


class ExpiryForm(Form):
    days = QuantityField(
        label=_("Days to wait for a transfer"),
        least=1,
        most=90,
        required=False,
        help_text=_(
            "An order that is still unpaid is then cancelled, and its items go back into stock. "
            "Leave it empty to wait for ever."
        ),
    )


def _lines(text: str) -> str:
    return "\n".join(printable(line) for line in text.splitlines())
