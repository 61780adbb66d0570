"""python late_timer.py SECONDS_OF_COMPUTING"""

import asyncio
import json
import sys
import time


async def main(seconds: float) -> None:
    loop, began = asyncio.get_running_loop(), time.perf_counter()
    fired: asyncio.Future[float] = loop.create_future()
    loop.call_later(0.1, lambda: fired.set_result(time.perf_counter()))

    while time.perf_counter() - began < seconds:
        pass  # no `await` in here, so the loop never gets a turn

    print(json.dumps({"fired_ms": (await fired - began) * 1000}))


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1])))
