import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.capacity.errors import UsageError
from dallah.capacity.plan.connections import Connections
from dallah.capacity.plan.resources import Resources, Slots, WorkerMemory
from dallah.capacity.plan.shop import JOB_POOL, size_shop
from dallah.capacity.plan.targets import PLANNERS
from dallah.cli.plan import TARGETS
from dallah.infra.outbox.worker import POOLED_THREADS
from tests.support.capacity_cli import as_json, output

GIB = 2**30


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gunicorn --cpus 4 --memory 8G", {"workers": 9, "threads": 4}),
        ("gunicorn --cpus 4 --memory 8G --work computes", {"workers": 4, "threads": 1}),
        ("gunicorn --cpus 0.25 --memory 8G", {"workers": 1}),
        ("gunicorn --cpus 1500m --memory 8G", {"workers": 4}),
        ("gunicorn --cpus 4 --memory 1G --worker-memory 200M", {"workers": 3}),
        ("gunicorn --cpus 8 --memory 8G", {"workers": 17, "threads": 2}),
        ("gunicorn --cpus 8 --memory 8G --instances 4", {"workers": 12, "threads": 1}),
        ("gunicorn --cpus 64 --memory 64G --no-database", {"workers": 129, "threads": 4}),
        ("php-fpm --cpus 2 --memory 4G --worker-memory 48M", {"pm.max_children": 64}),
        ("php-fpm --cpus 2 --memory 64G", {"pm.max_children": 97}),
        ("php-fpm --cpus 2 --memory 4G --work computes", {"pm.max_children": 4}),
        ("nginx --cpus 2.9 --memory 4G --max-connections 4", {"worker_processes": 2}),
        ("node --cpus 4 --memory 4G", {"WEB_CONCURRENCY": 4, "pool": 10}),
        ("node --cpus 4 --memory 512M", {"NODE_OPTIONS": "--max-old-space-size=384"}),
        ("go --cpus 1.5 --memory 1000M", {"GOMAXPROCS": 2, "GOMEMLIMIT": "900MiB"}),
        ("jvm --cpus 0.5 --memory 1G", {"ActiveProcessorCount": 1, "Xmx": "768m"}),
        ("jvm --cpus 64 --memory 256G", {"Xmx": "31744m", "maximumPoolSize": 48}),
        ("workers --cpus 2 --memory 4G --work computes", {"JOB_WORKERS": 2}),
        ("dallah --cpus 4 --memory 4G", {"workers": 4, "threads": 16, "pool": 9, "job_pool": 12}),
        ("dallah --cpus 4 --memory 480M", {"workers": 1}),
        ("dallah --cpus 32 --memory 64G", {"workers": 12, "pool": 3}),
        ("dallah --cpus 32 --memory 64G --no-database", {"workers": 8}),
    ],
)
def test_the_rules(command, expected):
    found = {each["name"]: each["value"] for each in as_json(f"plan {command}")["settings"]}

    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("target", TARGETS)
def test_what_cannot_fit_says_so_and_exits_1(target):
    assert "DOES NOT FIT" in output(f"plan {target} --cpus 1 --memory 8M", status=1)


@pytest.mark.parametrize(
    "flags",
    ["--cpus 0", "--cpus -1", "--cpus nan", "--memory 0", "--max-connections 3", "--pid 99999999"],
)
def test_impossible_figures_are_wrong_usage(flags):
    with pytest.raises(UsageError, match=flags.split()[0]):
        output(f"plan gunicorn {flags}")


@given(
    target=st.sampled_from(list(PLANNERS)),
    resources=st.builds(
        Resources,
        cpus=st.floats(0.001, 8192),
        memory=st.none() | st.integers(2**20, 2**44),
        work=st.sampled_from(["waits", "computes"]),
        worker_memory=st.none() | st.integers(2**20, 2**32).map(WorkerMemory),
        slots=st.none() | st.builds(Slots, st.integers(1, 5000), st.integers(1, 50)),
    ),
)
def test_a_plan_that_claims_to_fit_does(target, resources):
    plan = PLANNERS[target](resources)
    values = {each.name: each.value for each in plan.settings}

    assert all(each.reason.endswith(".") for each in plan.settings)
    assert all(value >= 1 for value in values.values() if isinstance(value, int))
    if not plan.problems and resources.memory and resources.worker_memory:
        assert plan.workers * resources.worker_memory.each <= resources.memory
    if not plan.problems and resources.slots and target not in ("nginx", "php-fpm"):
        pools = ("pool", "threads", "SetMaxOpenConns", "maximumPoolSize")
        each = next((values[name] for name in pools if name in values), 1)
        steady = plan.workers * each + values.get("job_pool", 0)
        assert 2 * steady * resources.slots.instances <= resources.slots.available


def test_connections_that_fit_until_a_deploy():
    command = "plan connections --workers 9 --threads 4 --job-workers 2 --job-threads 10"

    found, text = as_json(command, status=1), output(command, status=1)

    figures = [found[name] for name in ("steady", "during_deploy", "available", "fits")]
    assert figures == [56, 112, 97, False]
    assert "A pool of 3 in each web worker and 10 in each job worker: 94 in a deploy" in text
    needed = re.search(r"- max_connections = (\d+)", text)[1]
    assert as_json(f"{command} --max-connections {needed}")["fits"]
    assert not as_json(f"{command} --max-connections {int(needed) - 1}", status=1)["fits"]


@given(
    st.builds(Connections, *[st.integers(1, 30)] * 2, st.integers(0, 9), *[st.integers(1, 9)] * 2)
)
def test_the_advised_pools_fit_and_none_is_empty(total):
    processes = total.instances * total.workers

    if pools := total.pools():
        assert pools["web"] >= 1
        assert pools["job"] >= bool(total.job_workers)
        assert 2 * (processes * pools["web"] + total.job_workers * pools["job"]) <= 97
    else:
        assert 2 * (processes + total.job_workers) > 97
    assert total.pgbouncer()["default_pool_size"] < 97


def test_the_shops_plan_counts_every_job_thread():
    assert sum(POOLED_THREADS.values()) + 1 == JOB_POOL


def test_the_operators_own_count_of_workers_stands_with_a_warning():
    size = size_shop(Resources(1, GIB, slots=Slots(97)), workers=20)

    assert (size.workers, size.pool, len(size.problems)) == (20, 3, 2)


@pytest.mark.parametrize(("memory", "workers", "pool"), [("8G", 4, 12), ("400M", 2, 15)])
def test_uvicorn_gets_a_worker_for_each_cpu_that_memory_holds(memory, workers, pool):
    plan = as_json(f"plan uvicorn --cpus 4 --memory {memory}")

    assert [each["value"] for each in plan["settings"]] == [workers, pool]
    assert f"export WEB_CONCURRENCY={workers}\n" in plan["text"]
