"""The one thing to do next, and what it costs."""

from dataclasses import dataclass, replace
from typing import Any

from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

NEXT, WHY, HOW, PRICE = _("The shop's next step"), _("Because"), _("What to do"), _("Its price")


@dataclass(frozen=True)
class Step:
    code: str
    name: Text
    how: Text | None = None
    price: Text | None = None
    why: Text | None = None

    def because(self, why: Text) -> "Step":
        return replace(self, why=why)

    def details(self) -> list[tuple[Text, Text]]:
        rows = (WHY, self.why), (HOW, self.how), (PRICE, self.price)
        return [(label, text) for label, text in rows if text]

    def as_json(self, language: str = "en") -> dict[str, Any]:
        texts = {"name": self.name, "why": self.why, "how": self.how, "price": self.price}
        return {"code": self.code} | {k: t and t.render(language) for k, t in texts.items()}
