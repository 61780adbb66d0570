"""How much of a server's throughput does `dallah watch` cost?

python -m benchmarks.watch_overhead [--small]

A plain and a watched server run at the same time on one CPU, each saturated by its own wrk on the
other CPUs, so whatever disturbs the machine disturbs both. A saturated server's throughput is the
inverse of its CPU time per request, and that is compared. The watched side's time includes the
probe's threads and the `watch` process. Since each side has half a CPU while the probe's timers
run at full rate, the cost comes out higher than on a CPU of its own. New servers start for every
round, because one process can be lucky in its memory layout; the interval is over the rounds.
The last row sets a plain server against another, to show what the method makes of no difference.
"""

import argparse
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.support.ports import free_port
from tests.support.watching import DALLAH, until

PYTHON_APP = """
import json
async def app(scope, receive, send):
    items = [{"id": n, "name": f"item {n}", "price": n * 1.5} for n in range(20)]
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": json.dumps(items).encode()})
"""
NODE_APP = """
require("http").createServer((request, response) => {
  const items = [...Array(20).keys()].map((n) => ({ id: n, name: `item ${n}`, price: n * 1.5 }));
  response.end(JSON.stringify(items));
}).listen(process.argv[2], "127.0.0.1");
"""
UVICORN = [sys.executable, "-m", "uvicorn", "app:app", "--log-level=error", "--lifespan=off"]
ASYNCIO = [*UVICORN, "--loop=asyncio", "--port"]
ROWS = {
    "Uvicorn, asyncio": (ASYNCIO, True),
    "Uvicorn, uvloop": ([*UVICORN, "--loop=uvloop", "--port"], True),
    "Node": (["node", "app.cjs"], True),
    "Control: unwatched twice": (ASYNCIO, False),
}
STUDENT_T_95 = {2: 12.71, 3: 4.3, 4: 3.18, 5: 2.78, 6: 2.57, 7: 2.45, 8: 2.36, 9: 2.31, 10: 2.26}
SERVER_CPU, *OTHER_CPUS = sorted(os.sched_getaffinity(0))


def cpu_seconds(pid: int) -> float:
    """Of a process, all its threads and all its descendants."""
    total = time.clock_gettime(~pid << 3 | 2)
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        total += sum(cpu_seconds(int(child)) for child in children.read_text().split())
    return total


def listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def start(stack: ExitStack, folder: str, command: list[str]) -> tuple[int, int]:
    port = free_port()
    server = subprocess.Popen(  # noqa: S603
        ["taskset", "-c", str(SERVER_CPU), *command, str(port)],  # noqa: S607
        cwd=folder,
        stderr=subprocess.DEVNULL,
    )
    stack.callback(server.wait)
    stack.callback(server.terminate)
    return server.pid, port


def load(servers: list[tuple[int, int]], seconds: int) -> list[float]:
    """Each server's CPU seconds for a request."""
    cpus = ",".join(map(str, OTHER_CPUS or [SERVER_CPU]))
    wrk = ["taskset", "-c", cpus, "wrk", "-t1", "-c16", f"-d{seconds}"]
    before = [cpu_seconds(pid) for pid, _ in servers]
    clients = [
        subprocess.Popen([*wrk, f"http://127.0.0.1:{port}"], stdout=subprocess.PIPE, text=True)  # noqa: S603
        for _, port in servers
    ]
    counts = [int(re.findall(r"(\d+) requests in", c.communicate()[0])[0]) for c in clients]
    return [
        (cpu_seconds(pid) - began) / count
        for (pid, _), began, count in zip(servers, before, counts, strict=True)
    ]


def one_round(folder: str, command: list[str], watched: bool, seconds: int) -> list[float]:
    watch = [*DALLAH, "watch", "--report", "report.json", "--"] if watched else []
    with ExitStack() as stack:
        servers = [start(stack, folder, command), start(stack, folder, [*watch, *command])]
        until(lambda: all(listens(port) for _, port in servers))
        load(servers, 1)
        costs = load(servers, seconds)
    if watched and '"watched": true' not in Path(folder, "report.json").read_text():
        sys.exit("The probe did not run, so there is nothing to measure.")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description="What `dallah watch` costs a server.")
    parser.add_argument("--small", action="store_true", help="3 rounds of 1 s, not 10 of 3 s")
    parser.add_argument("--only", default="", help="the rows whose name holds this")
    options = parser.parse_args()
    rounds, seconds = (3, 1) if options.small else (10, 3)
    print("| Server | Requests a CPU-second | Watched | Throughput lost (95% interval) |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.py").write_text(PYTHON_APP)
        Path(folder, "app.cjs").write_text(NODE_APP)
        for name, (command, watched) in ROWS.items():
            if options.only not in name:
                continue
            pairs = [one_round(folder, command, watched, seconds) for _ in range(rounds)]
            lost = [100 * (1 - plain / other) for plain, other in pairs]
            margin = STUDENT_T_95[rounds] * statistics.stdev(lost) / rounds**0.5
            plain, other = (1 / statistics.mean(side) for side in zip(*pairs, strict=True))
            figure = f"{statistics.mean(lost):.1f}% ± {margin:.1f}"
            print(f"| {name} | {plain:,.0f} | {other:,.0f} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
