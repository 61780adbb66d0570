import time

import pytest

from dallah.capacity.health.beside import data_folder
from dallah.capacity.health.history import FILE, read_history
from dallah.infra.telemetry.recorder import Recorder


def test_a_recorded_minute_is_shown(owner, request):
    request.addfinalizer((data_folder() / FILE).unlink)
    recorder = Recorder()
    for path in ("/robots.txt", "/robots.txt", "/health"):
        owner.get(path)
    recorder.record(int(time.time()) - 60)

    [minute] = read_history(data_folder(), time.time()).minutes
    assert (minute.requests, minute.errors) == (2, 0)
    page = owner.get("/admin/health/").text
    assert "None: no step is due" in page
    assert page.count('class="chart"') == 3


@pytest.mark.parametrize(("age", "tab"), [(60, "Past hour"), (7200, "Past day")])
def test_the_charts_open_on_the_hour_until_there_is_more_to_show(owner, request, age, tab):
    request.addfinalizer((data_folder() / FILE).unlink)
    Recorder().record(int(time.time()) - age)

    assert f'aria-current="true">{tab}<' in owner.get("/admin/health/").text
