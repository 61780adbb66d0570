import threading

import pytest
from django.db import OperationalError, connection, transaction

from dallah.infra.database.locks import atomic_with_locks, lock
from dallah.infra.database.sql import fetch_all
from dallah.infra.database.time_limits import REQUEST, limited
from dallah.infra.outbox.models import Job
from tests.support.together import together

pytestmark = pytest.mark.usefixtures("shop")

LIMITS = """SELECT current_setting('statement_timeout'), current_setting('lock_timeout'),
    current_setting('idle_in_transaction_session_timeout')"""


@pytest.fixture
def _on_postgresql():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer, and no time limits.")


def test_an_error_rolls_the_block_back():
    with pytest.raises(LookupError), atomic_with_locks(shared="a", exclusive="b"):  # noqa: PT012
        Job.objects.create(task="lost", queue="default")
        raise LookupError

    assert not Job.objects.exists()


@pytest.mark.usefixtures("_on_postgresql")
def test_its_transaction_and_those_after_it_have_the_time_limits_and_the_session_has_none():
    seen = []

    def look():
        with transaction.atomic():
            seen.extend(fetch_all(LIMITS))

    with limited(REQUEST):
        with atomic_with_locks(shared="a", exclusive="b"):
            look()
            transaction.on_commit(look)
        with transaction.atomic(), atomic_with_locks(shared="a", exclusive="b"):
            look()
        look()

    assert seen == [("30s", "10s", "7s")] * 4
    assert fetch_all(LIMITS) == [("0", "0", "0")]


@pytest.mark.usefixtures("_on_postgresql")
@pytest.mark.parametrize("held", ["a", "b"])
def test_either_lock_is_waited_for_only_so_long(held):
    taken, given_up = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            lock(held)
            taken.set()
            return given_up.wait(10)

    def wait():
        taken.wait(10)
        with (
            limited(REQUEST._replace(lock=0.05)),
            pytest.raises(OperationalError, match="lock timeout"),
            atomic_with_locks(shared="a", exclusive="b"),
        ):
            pass
        given_up.set()

    assert together(2, lambda n: (hold, wait)[n]()) == [True, None]
