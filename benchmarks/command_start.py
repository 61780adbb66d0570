"""How long do the measuring commands take, from start to exit?

python -m benchmarks.command_start [--runs 20]
"""

import argparse
import statistics
import subprocess
import sys
import time

COMMANDS = [
    "host",
    "plan gunicorn",
    "plan connections --workers 2 --threads 4",
    "estimate --daily-users 100000",
]


def seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)  # noqa: S603
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    commands = {"python -c pass": ["-c", "pass"]}
    commands |= {f"dallah {line}": ["-m", "dallah", *line.split()] for line in COMMANDS}
    # The commands take turns, after one round that warms the caches.
    rounds = [{name: seconds(words) for name, words in commands.items()} for _ in range(runs + 1)]
    print("| Command | Median | Slowest |\n|---|---|---|")
    for name in commands:
        times = [each[name] for each in rounds[1:]]
        print(f"| `{name}` | {statistics.median(times):.2f} s | {max(times):.2f} s |")


if __name__ == "__main__":
    main()
