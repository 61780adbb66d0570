import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dallah.cluster.local.region_parts import Relay
from dallah.cluster.local.supervisor import Supervisor
from dallah.cluster.parts.values import Address

pytestmark = pytest.mark.live


def test_every_byte_arrives_in_order_and_never_early():
    content = random.Random(0).randbytes(2**21)
    with Supervisor() as supervisor, socket.create_server(("127.0.0.1", 0)) as server:
        relay = Relay(supervisor, "link", one_way_seconds=0.05)
        relay.routes = {relay.address: Address(*server.getsockname())}
        relay.start()
        server.accept()[0].close()  # the one that asked whether it had started
        near = socket.create_connection(("127.0.0.1", relay.address.port), 30)
        with near, server.accept()[0] as far, ThreadPoolExecutor() as threads:
            began = time.monotonic()
            near.sendall(b"?")
            far.sendall(far.recv(1))
            assert near.recv(1) == b"?"
            assert time.monotonic() - began >= 0.1

            threads.submit(lambda: (near.sendall(content), near.shutdown(socket.SHUT_WR)))
            with far.makefile("rb") as arriving:
                assert arriving.read() == content
