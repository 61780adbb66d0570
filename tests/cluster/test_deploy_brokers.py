"""The brokers' start scripts, on the real programs."""

import psycopg
import pytest

from dallah.cluster.deploy.topology import Topology
from tests.support.deploying import machine
from tests.support.leftovers import processes_in
from tests.support.live import wait_for

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("broker", ["rabbitmq", "stream"])
def test_an_event_waits_for_the_broker_to_start_and_is_confirmed(open_tmp, broker):
    with machine(open_tmp, Topology(additions=frozenset({broker}))) as cluster:
        cluster.start("postgresql")
        cluster.start("worker")
        wait_for(lambda: "The worker is running" in cluster.log("worker"), 240)
        (open_tmp / "one.csv").write_text("sku,name,price\nA,بن,10\n")
        cluster.dallah("import", "one.csv")

        def unsent():
            with psycopg.connect(cluster.environment("worker")["DALLAH_DATABASE_URL"]) as database:
                return database.execute("SELECT count(*) FROM events_unsent").fetchone()[0]

        wait_for(lambda: "Events wait for the broker" in cluster.log("worker"))
        assert unsent() == 1

        cluster.start(broker)

        wait_for(lambda: not unsent(), 180)
        assert cluster.stop(broker) == 0
        wait_for(lambda: not processes_in(open_tmp / broker))
