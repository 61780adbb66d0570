import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dallah.capacity.doctor.page import report_page
from dallah.capacity.doctor.recording.reader import read_recording
from dallah.capacity.doctor.recording.writer import Recorder
from dallah.capacity.doctor.summary import summarise
from dallah.capacity.doctor.terminal import Terminal
from dallah.capacity.errors import UsageError
from tests.support.windows import host, service, window

# A real run: four GIL-bound threads under a quota, beside a table scan. Never edit this file.
FORMAT_1 = Path(__file__).parent / "format-1.jsonl"
HEADER, LINE = FORMAT_1.read_bytes().splitlines(keepends=True)


def replay(path):
    return summarise(*read_recording(path), recorded=True).as_json()


def record(path, windows, **options):
    recorder = Recorder(path, **options)
    for each in windows:
        recorder.add(each)
    return replay(path)


def test_format_1_is_still_read():
    report = replay(FORMAT_1)

    codes = [finding["code"] for finding in report["findings"]]
    assert codes == ["cpu_throttled", "missing_index", "gil_contention"]
    assert [(s["name"], s["work"]) for s in report["services"]] == [
        ("python threads.py", "computes")
    ]


def test_a_week_stays_in_its_bound_and_keeps_its_one_bad_moment(tmp_path):
    path, bound = tmp_path / "week", 40_000
    recorder, sizes = Recorder(path, bound), []
    for step in range(336):
        machine = host(seconds=2, busy=3.1 if step == 40 else 0.2, steal=0.9 * (step == 100))
        recorder.add(window(machine=machine, at=step * 1800))
        sizes.append(path.stat().st_size)
    report = replay(path)

    assert max(sizes) <= bound
    assert sizes != sorted(sizes)
    assert [(f["code"], f["times"]) for f in report["findings"]] == [
        ("cpu_steal", [{"from": "2026-01-03T02:00:00+00:00", "to": "2026-01-03T02:00:02+00:00"}])
    ]
    assert report["sampled"]["seconds"] == 672
    assert (report["sizing"]["peak_cores"], report["sizing"]["p99_cores"]) == (3.1, 0.2)
    assert [each.name for each in tmp_path.iterdir()] == ["week"]


def test_the_bound_holds_even_if_every_window_has_a_new_culprit(tmp_path):
    crowds = (service(name=f"s{n}", server="nginx", workers=9, effective_cpus=1) for n in range(60))
    windows = (window(each, machine=host(seconds=1), at=n) for n, each in enumerate(crowds))

    report = record(tmp_path / "r", windows, most_bytes=6000)

    assert (tmp_path / "r").stat().st_size <= 6000
    assert sum(finding["seconds"] for finding in report["findings"]) == 60


def test_a_replay_says_when_each_finding_held(tmp_path):
    machines = [host(blocked=5 * (n in (1, 2, 9)), iowait=2) for n in range(12)]

    report = record(tmp_path / "r", (window(machine=m, at=n * 10) for n, m in enumerate(machines)))

    (finding,) = report["findings"]
    spells = [(each["from"][14:19], each["to"][14:19]) for each in finding["times"]]
    assert (finding["seconds"], spells) == (30, [("00:10", "00:30"), ("01:30", "01:40")])


@pytest.mark.parametrize(
    ("usual", "rush", "vcpus", "kind"),
    [
        ({"busy": 0.1}, {"busy": 0.5}, 1, "shared"),
        ({"busy": 0.2}, {"busy": 2.5}, 4, "shared"),
        ({"busy": 2.2}, {"busy": 2.8}, 4, "dedicated"),
        ({"busy": 0.2}, {"busy": 0.8, "steal": 0.6}, 2, "dedicated"),
        ({"busy": 0.5}, {"busy": 4, "running": 5.5}, 8, "shared"),
    ],
)
def test_a_replay_advises_on_vcpus(tmp_path, usual, rush, vcpus, kind):
    windows = (window(machine=host(**rush if n % 20 == 5 else usual), at=n * 10) for n in range(60))

    sizing = record(tmp_path / "r", windows)["sizing"]

    assert (sizing["vcpus"], sizing["kind"]) == (vcpus, kind)


def test_unseen_cpus_get_no_advice(tmp_path):
    assert record(tmp_path / "r", [window(machine=host(seconds=600, busy=None))])["sizing"] is None


@pytest.mark.parametrize(("seconds", "advises"), [(5, False), (540, False), (599, True)])
def test_a_short_recording_gets_no_advice_and_says_why(tmp_path, seconds, advises):
    report = record(tmp_path / "r", [window(machine=host(seconds=seconds, busy=4, running=9))])
    summary = summarise(*read_recording(tmp_path / "r"), recorded=True)
    text = Terminal("en", 100, colour=False).show(summary)

    assert bool(report["sizing"]) == ("Take dedicated" in text) == advises
    assert ("a recording of at least 10 min" in text) != advises


def test_a_recording_is_never_overwritten(tmp_path):
    (tmp_path / "r").write_bytes(HEADER)

    with pytest.raises(UsageError, match="exists already"):
        Recorder(tmp_path / "r")
    assert (tmp_path / "r").read_bytes() == HEADER


def test_a_torn_last_line_loses_only_itself(tmp_path):
    (tmp_path / "r").write_bytes(HEADER + LINE + LINE[:99])

    report = replay(tmp_path / "r")

    assert report["findings"] == replay(FORMAT_1)["findings"]
    assert report["unknown"][0]["what"] == "recording_end"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_through_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "r").write_text(FORMAT_1.read_text(), encoding, newline="\r\n")

    assert replay(tmp_path / "r") == replay(FORMAT_1)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a recording"),
        (b"\x89PNG\r\n\x00\xff", "not a recording"),
        (b'{"findings": []}', "not a recording"),
        (b"[" * 100_000, "not a recording"),
        (gzip.compress(HEADER, mtime=0), "unpack"),
        (HEADER, "no sample"),
        (HEADER.replace(b"1", b"2") + LINE, "upgrade Dallah"),
        (HEADER + LINE[:99] + b"\n" + LINE, "Line 2 .* not JSON"),
        (HEADER + LINE.replace(b'"cpus":2', b'"cpus":NaN'), "cpus has a wrong value"),
        (HEADER + LINE.replace(b'"host"', b'"toast"'), "host is missing"),
    ],
    ids=range(10),
)
@pytest.mark.usefixtures("deep_stack")
def test_a_damaged_or_foreign_file_is_refused(tmp_path, content, complaint):
    (tmp_path / "r").write_bytes(content)

    with pytest.raises(UsageError, match=complaint):
        read_recording(tmp_path / "r")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list) and key != "database":
            yield from places(value[key])


@settings(max_examples=200)
@given(st.data(), st.sampled_from([0, None, -1, 2**62, 1e-320, 1e400, "\x1b<i>\ud800", [], {}]))
def test_any_value_in_any_place_is_refused_or_shown_as_text(tmp_path, data, value):
    line = json.loads(LINE)
    holder, key = data.draw(st.sampled_from(list(places(line))))
    holder[key] = value
    (tmp_path / "r").write_bytes(HEADER + json.dumps(line).encode())

    try:
        summary = summarise(*read_recording(tmp_path / "r"), recorded=True)
    except UsageError:
        return
    json.dumps(summary.as_json(), allow_nan=False)
    assert b"\x1b" not in Terminal("en", 80, colour=False).show(summary).encode()
    assert "<i>" not in report_page(summary, "ar")
