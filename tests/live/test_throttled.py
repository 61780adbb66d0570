import re

import pytest

from tests.support.cgroups import cgroup
from tests.support.live import DALLAH

pytestmark = pytest.mark.slow


def test_throttling_is_in_the_metrics(live):
    with cgroup(cpus=0.4) as group:
        try:
            live.serve("--no-worker", command=group.command(DALLAH), DALLAH_METRICS_TOKEN="t" * 20)
            text = live.http.get("/metrics", headers={"Authorization": f"Bearer {'t' * 20}"}).text
        finally:
            live.kill()

    periods, throttled = (
        float(re.search(rf"(?m)^dallah_cpu_{name}_total (\S+)$", text)[1])
        for name in ("periods", "throttled_periods")
    )
    assert 0 < throttled <= periods  # starting takes more than 40 ms in a row
