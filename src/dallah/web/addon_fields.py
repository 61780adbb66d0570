"""The form fields in which add-ons are chosen, on the product page and in staff's order form.

A field's name says which add-on it is for and what kind of answer it holds. So a form that was
drawn before the product changed is still read as it was meant, and is then refused by name.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.http import QueryDict

from dallah.shop.catalog.addons import Addon, AddonKind
from dallah.shop.catalog.chosen_addons import AddonRequest
from dallah.shop.text import localized, printable

_TICK, _CHOICE, _TEXT = "addon-tick", "addon-choice", "addon-text"
_LONGEST_VALUE = 1000  # well over every limit, so a text that is cut here is still refused


class ChoiceOption(NamedTuple):
    value: str
    label: str
    price: int
    selected: bool


class AddonField(NamedTuple):
    addon: Addon
    name: str  # of the form's field
    label: str
    options: list[ChoiceOption]  # a checkbox has one, and a text has none
    text: str


def addon_fields(
    offered: Sequence[Addon], requests: Sequence[AddonRequest] = (), prefix: str = ""
) -> list[AddonField]:
    """Return a field for each add-on, filled in from `requests`."""
    fields = []
    for addon in offered:
        name, label = addon["name"], localized(addon["name"], addon["name_en"])
        answer, text = _CHOICE, ""
        options = [
            ChoiceOption(
                choice["name"],
                localized(choice["name"], choice["name_en"]),
                choice["price"],
                AddonRequest(name, choice["name"]) in requests,
            )
            for choice in addon["choices"]
        ]
        if addon["kind"] == AddonKind.CHECKBOX:
            answer = _TICK
            options = [ChoiceOption("on", label, addon["price"], AddonRequest(name) in requests)]
        elif addon["kind"] == AddonKind.TEXT:
            answer, text = _TEXT, next((each.text for each in requests if each.name == name), "")
        fields.append(AddonField(addon, f"{prefix}{answer}:{name}", label, options, text))
    return fields


def read_addon_fields(data: QueryDict, prefix: str = "") -> list[AddonRequest]:
    """Return what the submitted fields ask for. An empty field asks for nothing."""
    requests = []
    for field, values in data.lists():
        answer, _colon, name = field.partition(":")
        if not answer.endswith((_TICK, _CHOICE, _TEXT)):
            continue
        for value in (printable(each)[:_LONGEST_VALUE] for each in values if each.strip()):
            if answer == prefix + _TICK:
                requests.append(AddonRequest(name))
            elif answer == prefix + _CHOICE:
                requests.append(AddonRequest(name, choice=value))
            elif answer == prefix + _TEXT:
                requests.append(AddonRequest(name, text=value))
    return requests
