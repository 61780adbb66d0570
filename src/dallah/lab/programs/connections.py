"""DATABASE_URL=... python connections.py CLIENTS SECONDS ROWS

Each client connects, and if it is let in, asks one query after another. The query takes the
server some milliseconds, so that this program is not what is measured.
"""

import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psycopg

QUERY = "SELECT sum(n % 7) FROM generate_series(1, {rows}) AS n"
BACKENDS = "SELECT count(*) FROM pg_stat_activity WHERE usename = current_user"


def ask(client: psycopg.Connection[Any], query: str, until: float) -> list[float]:
    latencies: list[float] = []
    while (began := time.monotonic()) < until or not latencies:
        client.execute(query, prepare=False)
        latencies.append((time.monotonic() - began) * 1000)
    return latencies


def main(wanted: int, seconds: float, rows: int) -> None:
    clients, refusal = [], None
    for _ in range(wanted):
        try:
            clients.append(psycopg.connect(os.environ["DATABASE_URL"], autocommit=True))
        except psycopg.OperationalError as error:
            if "connection slots" not in str(error) and "too many clients" not in str(error):
                raise
            refusal = refusal or str(error).partition("FATAL:")[2].strip().splitlines()[0]

    query, began = QUERY.format(rows=rows), time.monotonic()
    with ThreadPoolExecutor(len(clients)) as pool:
        threads = [pool.submit(ask, client, query, began + seconds) for client in clients]
    latencies = [ms for thread in threads for ms in thread.result()]
    result = {
        "queries_per_second": len(latencies) / (time.monotonic() - began),
        "p50_ms": statistics.median(latencies),
        "backends": clients[0].execute(BACKENDS).fetchall()[0][0],
        "refused": wanted - len(clients),
        "refusal": refusal,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
