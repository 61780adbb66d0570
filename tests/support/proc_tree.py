"""Writing a small /proc and /sys, whose counters a test can move."""


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)


def stat_line(pid, name, *, state="S", parent=0, ticks=0, started=5, flags=0):
    return (
        f"{pid} ({name}) {state} {parent} 1 1 0 -1 {flags} 0 0 0 0 {ticks} 0 0 0 20 0 1 0 "
        f"{started} 1000 2000 0 0\n"
    )


def machine_stat(*, user=0, idle=0, iowait=0, steal=0, running=1, blocked=0, switches=1):
    return (
        f"cpu  {user} 0 0 {idle} {iowait} 0 0 {steal} 0 0\ncpu0 0\ncpu1 0\nctxt {switches}\n"
        f"procs_running {running}\nprocs_blocked {blocked}\n"
    )
