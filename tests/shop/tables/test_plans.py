"""Each claim is for one `--database`. On the others, the same statements give the same answers."""

from datetime import date

from django.db import connection
from django.utils import timezone

from dallah.infra.partitioning.catalog import is_partitioned, shard_count
from dallah.shop.reports.demand import best_sellers, placed_in
from dallah.shop.reports.period import presets
from dallah.shop.store.models import current_store
from tests.support import build
from tests.support.plans import shards_read, tables_read


def test_the_tables_are_stored_as_the_run_asked(shop, request):
    kind = request.config.getoption("database")

    assert is_partitioned("orders_order") == (kind == "partitioned")
    assert bool(shard_count("orders_order")) == (kind == "citus")


def test_a_months_report_reads_one_partition_and_an_orders_page_one_shard(visitor):
    build.product(sku="A")
    order, zone = build.order(("A", 2)), current_store().time_zone
    today: date = timezone.localdate(timezone=zone)
    month = presets(today, zone)["month"]

    assert placed_in(month).orders == 1
    assert visitor.get(order.path).status_code == 200
    if is_partitioned("orders_order"):
        read = tables_read(lambda: (placed_in(month), best_sellers(month, 5)))
        assert {name[-7:] for name in read} == {f"{today:%Y_%m}"}
    if shard_count("orders_order"):
        assert set(shards_read(lambda: visitor.get(order.path))) == {1}
        assert set(shards_read(lambda: placed_in(month))) == {shard_count("orders_order")}
    assert not connection.in_atomic_block
