from dataclasses import replace

import pytest

from dallah.capacity.doctor.recording.entry import Entry
from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.rules.leaks import steady_rise
from dallah.capacity.doctor.summary import summarise
from dallah.capacity.doctor.window import Descriptors, Loop, Traffic, Trend
from tests.support.recorded_applications import recorded
from tests.support.windows import MIB, codes_in, host, service, unknown_in, window

FAULTS = [
    ("django-n-plus-one", "n_plus_one", "select_related", "book_list"),
    ("django-mail-in-request", "workers_waiting", "Send the mail from a background", "contact"),
    ("django-missing-index", "missing_index", "ON public.loans (card)", "loan_history"),
    ("django-slow-report", "workers_waiting", "Make the query cheaper", "statistics"),
    ("django-row-lock-across-call", "lock_waits", "Commit before", "reserve"),
    ("express-bcrypt-sync", "loop_blocked", "`Sync`", None),
    ("express-libuv-pool", "pool_exhausted", "UV_THREADPOOL_SIZE=20", None),
    ("express-pool-held-across-call", "pool_exhausted", "before the call", None),
    ("express-agent-max-sockets", "pool_exhausted", "maxSockets: 50", None),
    ("express-cache-never-evicts", "memory_growth", "evict", None),
    ("express-file-leak", "descriptors_exhausted", "Close each", None),
    ("express-connections-lost", "pool_exhausted", "never given back", None),
    ("express-slow-redis", "workers_waiting", "SLOWLOG", None),
    ("fastapi-psycopg2-in-async", "loop_blocked", "asyncpg", "read_book"),
    ("fastapi-client-per-request", "loop_blocked", "`httpx.AsyncClient` once", "track"),
    ("fastapi-forty-threads", "pool_exhausted", "total_tokens = 200", "create_label"),
    ("fastapi-pool-held-across-call", "pool_exhausted", "before the call", "pay"),
    ("fastapi-cache-never-evicts", "memory_growth", "tracemalloc", None),
    ("fastapi-log-handler-leak", "descriptors_exhausted", "Close each", None),
    ("asyncio-lock", "lock_contention", "outside the lock", None),
    ("asyncio-default-executor", "pool_exhausted", "max_workers=40", "th"),
    ("asyncio-calls-in-loop", "n_plus_one", "as a batch", None),
    ("flask-workers-wait-on-api", "workers_waiting", "--threads 60", "fares"),
    ("flask-threads-compute", "gil_contention", "--workers 2", "shortest_tour"),
    ("flask-listen-queue-overflows", "requests_queueing", "--backlog 2048", "status"),
    ("flask-lock-held-across-call", "lock_contention", "outside the lock", "refresh_seats"),
    ("flask-valkey-keys", "workers_waiting", "SLOWLOG", "offers"),
    ("flask-valkey-get-in-loop", "n_plus_one", "MGET", "prices"),
    ("flask-sleep", "workers_waiting", "Take the sleep", "s"),
    ("flask-unix-socket", "workers_waiting", "--threads", "a"),
    ("flask-connects-each-time", "workers_waiting", "Reuse them", "cn"),
    ("flask-sqlite-lock", "lock_contention", "one writer", "sq"),
    ("flask-session-leak", "descriptors_exhausted", "share it", "k"),
    ("php-max-children", "pool_exhausted", "pm.max_children = 40", None),
    ("php-session-lock", "lock_contention", "session_write_close", None),
    ("php-order-by-random", "workers_waiting", "Make the query cheaper", None),
    ("php-n-plus-one", "n_plus_one", "JOIN", None),
]
HEALTHY = [
    "django-select-related",
    "django-mail-in-background",
    "express-bcrypt-async",
    "express-pool-released",
    "express-many-connections",
    "fastapi-async-client",
    "fastapi-threads-to-spare",
    "fastapi-cache-warming-up",
    "asyncio-call-and-sleep",
    "flask-twelve-workers-keep-up",
    "php-children-to-spare",
]


@pytest.mark.parametrize(("case", "code", "advice", "function"), FAULTS)
def test_the_cause_comes_first_with_its_fix_and_its_place(case, code, advice, function):
    findings, _ = diagnose(recorded(case))
    cause = findings[0]

    assert (cause.code, cause.symptom_of) == (code, None)
    assert advice in str(cause.advice)
    assert (cause.where and cause.where.function.partition(".")[0]) == function
    assert "too_many_workers" not in [each.code for each in findings]
    arabic, english = cause.as_json("ar"), cause.as_json()
    assert all(arabic[part] != english[part] for part in ("title", "evidence", "advice"))


@pytest.mark.parametrize("case", HEALTHY)
def test_a_healthy_busy_application_raises_no_alarm_even_on_a_full_machine(case):
    assert codes_in(replace(recorded(case), host=host(cpus=2, busy=2, running=9))) == []


def test_a_queue_is_a_symptom_of_the_wait_that_causes_it():
    made = recorded("flask-workers-wait-on-api")
    waiting, queue = diagnose(replace(made, host=host(cpus=2, busy=2, running=9)))[0]

    assert waiting.peer == made.services[0].traffic.peers[0].address
    assert (queue.code, queue.symptom_of) == ("requests_queueing", "workers_waiting")
    assert queue.advice == waiting.advice


def test_a_server_that_cannot_accept_is_not_called_blocked():
    assert codes_in(recorded("fastapi-log-handler-leak")) == ["descriptors_exhausted"]


def test_workers_that_wait_are_too_many_only_if_memory_says_so():
    made = recorded("flask-twelve-workers-keep-up")
    memory = {"memory_room": 1000 * MIB, "pss": 950 * MIB, "worker_private": 75 * MIB}
    short = replace(made, services=[replace(made.services[0], **memory)])

    assert [each.measures["advised_workers"] for each in diagnose(short)[0]] == [9]


def test_without_statistics_repeated_queries_still_show_on_the_sockets():
    assert codes_in(replace(recorded("django-n-plus-one"), database=[]))[0] == "n_plus_one"


def test_a_database_that_was_only_found_is_not_judged_by_its_past():
    made = recorded("django-missing-index")
    for sample in made.database:
        for table in sample["tables"]:
            table["new_scans"] = 0

    assert "missing_index" not in codes_in(made)
    assert "missing_index" in codes_in(replace(made, found_database=None))


@pytest.mark.parametrize(
    ("values", "leaks"),
    [
        (range(100, 132, 2), True),
        ([100 + n * 4 + 30 * (n % 3) for n in range(16)], True),  # under garbage
        ([100 + 30 * (n % 4) for n in range(16)], False),  # only garbage
        ([*range(100, 150, 5), *[150] * 6], False),  # a warm-up
        ([200 - 100 // (n + 1) for n in range(16)], False),  # one that slows down
        ([100] * 12 + [150] * 4, False),  # one step
    ],
)
def test_only_a_rise_that_lasts_is_a_leak(values, leaks):
    assert bool(steady_rise(Trend(seconds=list(range(16)), values=list(values)), 8)) == leaks


def test_a_limit_that_clients_fill_is_to_be_raised():
    files = Descriptors(pid=7, open=1000, limit=1024, kind="client", alike=980)

    assert "ulimit -n" in str(diagnose(window(service(descriptors=files)))[0][0].advice)


def test_slow_requests_without_a_cause_are_not_passed_over():
    traffic = Traffic(address="127.0.0.1:80", rate=3, pending=9, request_ms=3000, flowing=0.5)

    assert unknown_in(window(service(traffic=traffic, model="loop"))) == ["slow_requests"]


@pytest.mark.parametrize("bare", [True, False])
def test_a_loop_that_a_busy_server_made_and_never_runs_is_not_blocked(bare):
    """As in Granian's workers, which serve the shop."""
    stall = {"stalls": 1, "stalled_seconds": 9, "longest_seconds": 9}
    unused = Loop(looks=43, computing=0, waiting=43, woke=False, bare=bare, **stall)
    traffic = Traffic(address="127.0.0.1:80", rate=900, pending=20, request_ms=22, flowing=1)

    assert codes_in(window(service({"cores": 0.3, "loop": unused}, traffic=traffic), pid=7)) == []


@pytest.mark.parametrize(("cores", "codes"), [(0.4, []), (1.9, ["cpu_saturated"])])
def test_a_full_machine_is_named_to_a_quick_server_only_if_it_is_the_one_that_fills_it(
    cores, codes
):
    traffic = Traffic(address="127.0.0.1:80", rate=900, pending=5, request_ms=6, flowing=1)
    quick = service(cores=cores, queued=2, traffic=traffic)

    assert codes_in(window(quick, machine=host(cpus=2, busy=2, running=9), pid=7)) == codes


def test_the_time_of_a_request_is_the_mean_even_if_a_few_starve_at_a_lock():
    made = recorded("flask-sqlite-lock")  # 8.686 in progress, at 11.583 a second

    finding = diagnose(made)[0][0]

    assert "each took about 750 ms. The slow ones took about 3,920 ms." in str(finding.evidence)
    assert round(finding.measures["request_ms"]) == 750
    assert round(summarise([Entry(window=made)], recorded=True).services[0].request_ms) == 750


def test_requests_that_seldom_end_are_timed_by_their_ages():
    assert Traffic(address="a", rate=0.6, pending=12, request_ms=5700).mean_ms == 5700


@pytest.mark.parametrize("case", ["express-agent-max-sockets", "express-connections-lost"])
def test_no_limit_is_inferred_from_calls_of_which_some_were_left_out(case):
    made = recorded(case)
    partial = replace(made, services=[replace(made.services[0], gaps=["connections"])])

    assert "pool_exhausted" not in codes_in(partial)
    assert "connections" in unknown_in(partial)
