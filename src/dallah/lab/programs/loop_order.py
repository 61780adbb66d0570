"""python loop_order.py queues|timers|in-io|outside-io|close"""

import asyncio
import json
import socket
import sys

order: list[str] = []


def later_and_soon() -> None:
    loop = asyncio.get_running_loop()
    loop.call_later(0, order.append, "call_later")
    loop.call_soon(order.append, "call_soon")


class Peer(asyncio.Protocol):
    def data_received(self, data: bytes) -> None:
        later_and_soon()

    def connection_lost(self, error: Exception | None) -> None:
        order.append("close")


async def task() -> None:
    order.append("task")


async def main(scene: str) -> None:
    loop = asyncio.get_running_loop()
    ours, theirs = socket.socketpair()
    transport, _ = await loop.create_connection(Peer, sock=ours)

    def first_timer() -> None:
        order.append("timer1")
        loop.call_soon(order.append, "call_soon")

    if scene == "queues":
        started = loop.create_task(task())
        loop.call_soon(order.append, "call_soon")
        order.append("script")
        await started
    elif scene == "timers":
        loop.call_at(loop.time() - 2, first_timer)  # both are already due
        loop.call_at(loop.time() - 1, order.append, "timer2")
    elif scene == "in-io":
        theirs.send(b"!")
    elif scene == "outside-io":
        later_and_soon()
    elif scene == "close":
        transport.close()
        later_and_soon()
    for _turn in range(10):
        await asyncio.sleep(0)
    print(json.dumps({"order": order}))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
