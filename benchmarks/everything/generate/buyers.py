"""Invented buyers. Buyer number N is the same person in a shop of any size."""

from typing import NamedTuple

FIRST = (
    *("محمد", "عبدالله", "أحمد", "خالد", "فهد", "سعود", "عمر", "إبراهيم", "يوسف", "ناصر"),
    *("نورة", "سارة", "فاطمة", "ريم", "هند", "مريم", "لمى", "أمل", "منى", "العنود"),
)
FAMILIES = (
    *("القحطاني", "العتيبي", "الغامدي", "الحربي", "الزهراني", "الشمري", "الدوسري", "المطيري"),
    *("العنزي", "الشهري", "السبيعي", "الجهني", "البقمي", "المالكي", "الخالدي", "التميمي"),
    *("السهلي", "الرشيدي", "العمري", "اليامي", "الأحمدي", "الصاعدي", "البلوي", "الحارثي"),
)
RARE, RARE_NAME = 7, "بثينة الكندري"  # nobody else has either name, and she ordered long ago
WITH_ACCOUNT = 5  # one buyer in so many


class Buyer(NamedTuple):
    name: str
    phone: str
    email: str
    account: int | None


def buyer(number: int) -> Buyer:
    mixed = number * 48_271 % 99_999_989
    name = f"{FIRST[mixed % 20]} {FIRST[mixed // 20 % 10]} {FAMILIES[mixed // 200 % 24]}"
    return Buyer(
        RARE_NAME if number == RARE else name,
        f"+9665{mixed:08}",
        f"buyer{number}@example.com",
        None if number % WITH_ACCOUNT else number // WITH_ACCOUNT,
    )


def tracking_number(order: int) -> str:
    return f"TR{order * 7919 % 10**9:09}SA"
