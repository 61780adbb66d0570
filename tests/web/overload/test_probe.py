import socket
import threading
from types import SimpleNamespace

import pytest

from dallah.web.overload.probe import Probe


@pytest.fixture
def probe():
    arrivals = []
    pressure = SimpleNamespace(probe_left=lambda: None, probe_arrived=arrivals.append)
    made = Probe(lambda environ, start: [b"page"], pressure)
    made.arrivals = arrivals
    return made


def test_it_counts_the_requests_that_were_ahead_of_it(probe):
    ours, servers = socket.socketpair()
    probe({}, None)

    def serve():
        token = servers.recv(1024).decode().partition("X-Dallah-Probe: ")[2].strip()
        for _ in range(7):
            probe({}, None)
        probe(
            {"HTTP_X_DALLAH_PROBE": token},
            lambda status, _: servers.sendall(f"HTTP/1.1 {status}\r\n\r\n".encode()),
        )

    with ours, servers:
        (server := threading.Thread(target=serve)).start()
        assert probe._ask(ours)
        server.join()

    assert probe.arrivals == [7]


def test_nobody_else_can_report_a_queue(probe):
    statuses = []

    body = probe({"HTTP_X_DALLAH_PROBE": "guess"}, lambda status, _: statuses.append(status))

    assert (statuses, body, probe.arrivals) == (["421 Misdirected Request"], [], [])
