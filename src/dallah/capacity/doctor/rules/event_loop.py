"""`loop_blocked`. From outside, one long callback looks the same as endless short ones."""

import re

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.rules.load import commonest_place, load_of, name_of
from dallah.capacity.doctor.rules.waiting import more_processes
from dallah.capacity.doctor.window import Loop, Place, Service, Window
from dallah.capacity.wording import Text, as_code, joined
from dallah.capacity.wording import gettext_lazy as _

LEAST_LOOKS = 8
STALLED = 0.06  # share of the window, over two stalls or more, since one may be garbage collection
LONG_STALL_SECONDS = 0.5
WAITING = 0.3  # share of the samples in which it slept in a blocking call
_CONSTRUCTOR = re.compile(r"(Client|Session|Environment|[cC]ontext|create_engine|\.client)$")


def loop_blocked(service: Service, window: Window) -> Finding | None:
    load = load_of(service)
    for process in service.processes:
        loop = process.loop
        # A script that waits all day for its child or its input is harmless.
        matters = loop and (loop.woke or window.pid or service.server)
        if loop and matters and _is_blocked(loop, window.seconds):
            if (service.server or load) and _may_be_unused(loop):
                continue  # a server's real loop would be watching its port
            if load and load.traffic.flowing == 1 and not loop.woke and process.cores >= 0.05:
                continue  # its other threads serve, as Granian's do
            if load and load.is_prompt and (loop.waiting or 0) < WAITING * loop.looks:
                continue  # it is merely full, which is `single_core` if anything
            return _finding(loop, service, process.pid, window.seconds)
    return None


def _is_blocked(loop: Loop, seconds: float) -> bool:
    if loop.looks < LEAST_LOOKS:
        return False
    often = loop.stalls >= 2 and loop.stalled_seconds >= STALLED * seconds
    waiting = (loop.waiting or 0) >= WAITING * loop.looks
    return often or waiting or loop.longest_seconds >= LONG_STALL_SECONDS


def _may_be_unused(loop: Loop) -> bool:
    return loop.bare and loop.computing + (loop.waiting or 0) == loop.looks


def _advice(service: Service, where: Place | None, *, waits: bool) -> list[Text]:
    call = f"`{where.call}`" if where and where.call else ""
    if where and _CONSTRUCTOR.search(where.call or "") and not waits:
        return [_("Call {call} once, when the application starts, and reuse it.", call=call)]
    thread = _(
        "Or move the call to a thread, with {how} or a plain {route} route.",
        how="`asyncio.to_thread`",
        route="`def`",
    )
    if where and where.twin:
        twin = _("Do not call {call} on the loop. Use {twin}.", call=call, twin=as_code(where.twin))
        return [twin, thread] if waits and service.runtime == "python" else [twin]
    if service.runtime == "node":
        sync = _(
            "Look for a call whose name ends in {suffix}, and use its asynchronous form.",
            suffix="`Sync`",
        )
        own = _(
            "If the code itself computes, cache its result, move it to {threads}, or run one "
            "process for each CPU with {cluster}.",
            threads="`worker_threads`",
            cluster="`cluster`",
        )
        return [sync] if waits else [own] if where else [sync, own]
    if waits:
        return [_("Replace the blocking call with its asynchronous form."), thread]
    return [
        _(
            "Move that work off the loop: {thread} if a library does it, or {pool} if it is "
            "Python's own.",
            thread="`asyncio.to_thread`",
            pool="`ProcessPoolExecutor`",
        ),
        more_processes(service.effective_cpus, service.server, max(service.workers, 1)),
    ]


def _finding(loop: Loop, service: Service, pid: int, seconds: float) -> Finding:
    name, traffic = service.name, service.traffic
    where = commonest_place(service, lambda place: place.thread == "main")
    peer = max(traffic.peers if traffic else (), key=lambda each: each.waiting, default=None)
    away = (loop.computing + (loop.waiting or 0)) / loop.looks
    waits = (loop.waiting or 0) > loop.computing / 2
    evidence = [
        _(
            "The event loop of {name} was kept from new events {share:.0%} of the time.",
            name=name,
            share=away,
        )
    ]
    if loop.stalls:
        longest = loop.longest_seconds * 1000
        evidence.append(_("The longest stretch was at least {ms:,.0f} ms.", ms=longest))
    evidence.append(_("It slept in a blocking call.") if waits else _("It was computing."))
    # A call that blocks the loop is the only one in flight.
    if not (waits and peer and 0.25 <= peer.waiting <= 1.2 * max(service.workers, 1)):
        peer = None
    if peer:
        evidence.append(_("It was waiting for {peer}.", peer=name_of(peer)))
    advice = _advice(service, where, waits=waits)
    if not where:
        command = "`dallah watch -- COMMAND`"
        advice.append(_("Starting the program with {command} names the line.", command=command))
    always = loop.stalled_seconds > 0.9 * seconds
    severity = Severity.CRITICAL if waits and always else Severity.WARNING
    if _may_be_unused(loop):
        severity = Severity.NOTICE
        evidence.append(_("If the program made this loop and does not run it, nothing is wrong."))
    return Finding(
        code="loop_blocked",
        scope="process",
        severity=severity,
        title=_("The event loop is blocked")
        if waits
        else _("The event loop is saturated or blocked"),
        evidence=joined(evidence),
        explanation=_(
            "One thread serves every connection of this process. While it is held, they all wait."
        ),
        advice=joined(advice),
        where=where,
        peer=peer.address if peer else None,
        subject=name,
        pid=pid,
        measures={
            "away_share": away,
            "longest_ms": loop.longest_seconds * 1000,
            "stalls": loop.stalls,
            "blocking_call": waits,
        },
    )
