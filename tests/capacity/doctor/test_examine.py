import subprocess

import pytest

from dallah.capacity.doctor import phrases
from dallah.capacity.doctor.examine import examine
from dallah.capacity.doctor.sampling.machine import MachineMeter


@pytest.mark.live
def test_it_stops_when_the_process_ends_and_does_not_call_that_healthy(monkeypatch):
    glances, glance = [], MachineMeter.glance
    with subprocess.Popen(["sleep", "60"]) as process:

        def end_it(meter):
            glances.append(glance(meter))
            process.kill()
            process.wait()

        monkeypatch.setattr(MachineMeter, "glance", end_it)
        summary = examine(14, process.pid, None, None)

    assert len(glances) <= 3
    assert "ended" in [each.what for each in summary.unknown]
    assert "ended too soon" in str(phrases.verdict(summary))
