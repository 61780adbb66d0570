"""Each country's default currency, VAT rate, time zone and cities, from `countries.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from dallah.shop.text import folded_words, localized


@dataclass(frozen=True)
class Place:
    name: str
    name_en: str

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)


@dataclass(frozen=True)
class Country:
    code: str
    name: str
    name_en: str
    currency: str
    time_zone: str
    tax_rate: int  # hundredths of a percent
    shipping_fee: str  # in the country's own currency
    phone_example: str
    # A list of cities is never complete, so there a shopper may name another.
    divided_by: Literal["city", "emirate", "governorate", "municipality"]
    places: tuple[Place, ...]

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def has_short_address(self) -> bool:
        return self.code == "SA"

    def find_place(self, typed: str) -> Place | None:
        """The place named `typed`, in either language and any usual spelling."""
        if not typed:
            return None
        places = _places_by_spelling(self.code)
        return places.get(typed) or places.get(_spelling(typed))


@cache
def countries() -> dict[str, Country]:
    data = tomllib.loads(files(__package__).joinpath("countries.toml").read_text("utf-8"))
    return {
        code: Country(code=code, **row | {"places": tuple(Place(*p) for p in row["places"])})
        for code, row in data.items()
    }


@cache
def _places_by_spelling(code: str) -> dict[str, Place]:
    places = countries()[code].places
    found = {_spelling(name): place for place in places for name in (place.name, place.name_en)}
    return found | {place.name: place for place in places}  # as the checkout's list sends them


def _spelling(name: str) -> str:
    return "".join(word.removeprefix("ال") for word in folded_words(name) if word != "al")
