"""For commands that must clear up after themselves."""

import signal

INTERRUPTED = 130


def interrupt_on_signals() -> None:
    """The first of them unwinds as Ctrl-C does. Later ones must not cut the clearing up short."""
    stops = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under `nohup`
        stops.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in stops:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in stops:
        signal.signal(number, interrupt)
