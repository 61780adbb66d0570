from dallah.infra.database.batches import Pace
from dallah.infra.database.bulk import bulk_writing
from dallah.shop.reports.summing import update_sums

ORDERS_AT_ONCE = 10_000


def build_sums() -> None:
    """Sum every order at full speed, since this shop is not selling."""
    with bulk_writing():
        update_sums(pace=Pace(smallest=ORDERS_AT_ONCE, largest=ORDERS_AT_ONCE, gap=0))
