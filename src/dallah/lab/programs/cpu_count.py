"""python cpu_count.py"""

import json
import os

if __name__ == "__main__":
    counts = {"os.cpu_count": os.cpu_count(), "os.sched_getaffinity": len(os.sched_getaffinity(0))}
    if hasattr(os, "process_cpu_count"):  # from 3.13
        counts["os.process_cpu_count"] = os.process_cpu_count()
    print(json.dumps(counts))
