import pytest

from dallah.capacity.host.cgroup_cpu import Throttling
from dallah.capacity.host.mountinfo import Mount
from dallah.lab.experiments.load_average import folder_on_disk, heading_for
from dallah.lab.experiments.throttling import timeline
from dallah.lab.launcher import Skipped


def test_the_load_is_traced_back_to_the_count_that_moved_it():
    load = 3 * 2048  # as the kernel does it, in fixed point
    for _ in range(2):
        load = (load * 1884 + 8 * 2048 * (2048 - 1884)) // 2048

    assert heading_for(3, round(load / 2048, 2), 10) == pytest.approx(8, abs=0.1)
    assert heading_for(3, 3, 0.5) is None


def test_a_timeline_starts_with_a_period_though_its_samples_came_late():
    samples = [(at, Throttling(n, 0, 0)) for at, n in ((10.03, 7), (10.1, 8), (10.34, 10))]
    slices = [(9.99, 1), (10.005, 0.02), (10.115, 0.004), (10.116, 0.006), (99, 1)]

    cores = timeline(samples, slices)

    assert {at: used for at, used in enumerate(cores) if used} == {0: 2, 11: 1}


def test_the_disk_is_not_read_through_a_folder_in_memory():
    disk = Mount("/", "/", "ext4", frozenset())

    assert folder_on_disk([disk]).is_dir()
    with pytest.raises(Skipped, match="TMPDIR"):
        folder_on_disk([disk, disk._replace(kind="tmpfs")])
