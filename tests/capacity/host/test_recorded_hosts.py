import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from dallah.capacity.errors import UsageError
from dallah.capacity.host import cgroup_cpu, cgroup_memory, report
from dallah.capacity.host.limits import read_limits
from dallah.capacity.host.report import describe_host
from dallah.capacity.host.text import host_text
from tests.support.capacity_cli import as_json, output

RECORDED = Path(__file__).parent / "recorded"
V2 = "sys/fs/cgroup"


def copy_of(name, tmp_path, files=()):
    root = Path(shutil.copytree(RECORDED / name, tmp_path / "root"))
    for path, text in dict(files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def limits_of(root):
    found = describe_host(root)
    return found["effective_cpus"], found["memory_limit_bytes"]


def unknown(found):
    return {each["what"] for each in found["unknown"]}


@pytest.mark.parametrize("root", sorted(RECORDED.iterdir()), ids=lambda root: root.name)
def test_each_recorded_host_gives_its_known_answer(root):
    expected = json.loads((root / "expected.json").read_text())

    found = as_json(["host", "--root", root])

    assert found["effective_cpus"] == expected["effective_cpus"]
    assert found["memory_limit_bytes"] == expected["memory_limit_bytes"]
    blind = root.name == "sandbox-zero-counters"
    assert ("cpu_quota" in unknown(found), "memory_limit_bytes" in unknown(found)) == (blind, blind)


def test_nested_limits_are_named_with_what_each_runtime_makes_of_them():
    root = RECORDED / "v2-parent-limit"

    believed = {(r["runtime"], r["versions"]): r["cpus"] for r in describe_host(root)["runtimes"]}
    text = output(["host", "--root", root])

    assert believed["Python", "all"] == believed["nginx", "all"] == believed["Go", "1.25+"] == 8
    assert (believed["Node", "libuv 1.52+"], believed["JVM", "24+"]) == (6, 2)
    assert "2 CPUs (200 ms in every 100 ms), set on /tenant/team\n" in text
    assert "2 GiB, set on /tenant\n" in text
    assert "1 socket, 4 cores, 8 hardware threads" in text


def test_runtimes_round_a_quarter_of_a_cpu_each_in_its_own_way():
    found = describe_host(RECORDED / "v2-quarter-cpu")
    believed = {r["versions"]: r["cpus"] for r in found["runtimes"]}

    assert [believed[v] for v in ("1.25+", "11 to 23", "libuv 1.52+")] == [2, 1, 1]
    assert believed["libuv 1.51"] == found["allowed_cpus"] > 1


@pytest.mark.parametrize("name", ["hybrid", "plain-v2"])
def test_counters_come_in_the_same_units_under_both_versions(name):
    limits = read_limits(RECORDED / name)

    assert cgroup_cpu.read_throttling(limits.quota.group) == (4000, 40, 0.8)
    v1 = name == "hybrid"
    assert cgroup_cpu.read_cpu_seconds(limits.cgroups.cpuacct) == (None if v1 else 9)
    assert cgroup_memory.read_memory_used(limits.memory_limit.group) == (40 if v1 else 48) * 2**20
    assert cgroup_memory.read_oom_kills(limits.memory_limit.group) is None


def test_odd_names_and_mount_points(tmp_path):
    root = copy_of(
        "sandbox-zero-counters",
        tmp_path,
        {
            "proc/self/cgroup": "4:cpuset:/elsewhere\n0::/a\\x2db:c/\x1b[2J\n",
            "proc/self/mountinfo": "1 0 0:1 / /my\\040groups rw a:1 b:2 - cgroup2 none rw,x y\n",
            "my groups/a\\x2db:c/\x1b[2J/cpu.max": "25000 50000\n",
        },
    )

    assert limits_of(root) == (0.5, None)
    assert "\x1b" not in host_text(describe_host(root))


def test_a_group_outside_the_mount_is_unknown_and_not_given_anothers_limit(tmp_path):
    found = describe_host(copy_of("plain-v2", tmp_path, {"proc/self/cgroup": "0::/../other\n"}))

    assert (found["cpu_quota"], found["memory_limit_bytes"]) == (None, None)
    assert {"cpu_quota", "memory_limit_bytes"} <= unknown(found)


def test_v1_leaks_the_limit_of_a_hidden_ancestor(tmp_path):
    stat = {f"{V2}/memory/memory.stat": "hierarchical_memory_limit 1048576\n"}

    found = describe_host(copy_of("v1-mount-root", tmp_path, stat))

    assert (found["memory_limit_bytes"], found["memory_limit_cgroup"]) == (1048576, None)


def test_affinity_can_be_tighter_than_the_quota(tmp_path):
    root = copy_of("plain-v1", tmp_path, {"proc/self/status": "Cpus_allowed_list:\t1,500-511\n"})

    assert limits_of(root)[0] == 1


def test_caches_and_hypervisor(tmp_path):
    files = {"sys/class/dmi/id/sys_vendor": "VMware, Inc.\n"}
    for cpu in range(4):
        cache = {"level": "2", "type": "Unified", "size": "512K", "shared_cpu_list": str(cpu // 2)}
        files |= {f"sys/devices/system/cpu/cpu{cpu}/cache/index0/{k}": v for k, v in cache.items()}

    found = describe_host(copy_of("v2-parent-limit", tmp_path, files))

    assert found["caches"] == [{"level": 2, "kind": "unified", "size_bytes": 2**19, "instances": 2}]
    assert (found["virtual"], found["hypervisor"]) == (True, "VMware")


@pytest.mark.parametrize("target", ["{outside}", "../../../../outside", "cpu.max"])
def test_no_link_leads_out_of_the_root(tmp_path, target):
    root = copy_of("plain-v2", tmp_path)
    (tmp_path / "outside").write_text("1000 100000\n")
    (root / V2 / "cpu.max").unlink()
    (root / V2 / "cpu.max").symlink_to(target.format(outside=tmp_path / "outside"))

    assert describe_host(root)["cpu_quota"] is None


def test_links_inside_the_root_are_followed_and_a_pipe_hangs_nothing(tmp_path):
    root = copy_of("plain-v2", tmp_path)
    (root / "proc/self").rename(root / "proc/77")
    (root / "proc/self").symlink_to("/proc/77")
    (root / "proc/meminfo").unlink()
    os.mkfifo(root / "proc/meminfo")

    assert limits_of(root) == (1.5, 2**29)
    assert describe_host(root, 77)["effective_cpus"] == 1.5


@pytest.mark.parametrize("name", ["v1-mount-root", "plain-v2"])
def test_any_one_file_may_be_missing_empty_or_garbled(tmp_path, name):
    root = copy_of(name, tmp_path)
    for path in [path for path in root.rglob("*") if path.is_file()]:
        good = path.read_bytes()
        for bad in (b"", b"\xff\x00:/ - \n", b"0 0", b"9" * 5000, b"0-99999999999", good[:9], None):
            path.unlink() if bad is None else path.write_bytes(bad)
            found = describe_host(root)
            assert found["effective_cpus"] > 0, (path, bad)
            assert found["memory_limit_bytes"] != 0, (path, bad)
            assert "The machine" in host_text(found)
        path.write_bytes(good)


def test_an_empty_tree_borrows_nothing_from_this_machine(tmp_path):
    (tmp_path / "proc").mkdir()

    found = as_json(["host", "--root", tmp_path])

    assert [found[key] for key in ("effective_cpus", "threads", "host_memory_bytes")] == [None] * 3
    assert "an unknown number of CPUs" in output(["host", "--root", tmp_path])


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--root", RECORDED / "nowhere"], "must be a folder"),
        (["--root", RECORDED], "no proc or sys"),
        (["--root", RECORDED / "hybrid", "--pid", 5], "no process 5"),
    ],
)
def test_wrong_usage(arguments, says):
    with pytest.raises(UsageError, match=says):
        output(["host", *arguments])


def test_elsewhere_than_linux_it_says_what_it_cannot_see(monkeypatch):
    def no_such_file(*_):
        raise FileNotFoundError

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr("dallah.capacity.host.files._locate", no_such_file)

    found = report.describe_host()

    assert (found["effective_cpus"], unknown(found)) == (os.cpu_count(), {"linux"})
    assert "CPU quota     unknown" in host_text(found)
    assert as_json("plan dallah")["workers"] >= 1
