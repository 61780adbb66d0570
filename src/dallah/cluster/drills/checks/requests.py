"""Which requests failed, which were slow, and which a fault excuses."""

from urllib.parse import unquote

from dallah.cluster.drills.record import Exchange, Kind, Record

SLOWEST_SECONDS = 5


def is_excused(exchange: Exchange, record: Record) -> bool:
    """Only during the fault: a clean refusal, a cut-off write, or any cut-off in a silent one."""
    if exchange.is_cut_off and _met_silence(exchange, record):
        return True
    is_resent = exchange.kind == Kind.WRITE and exchange.is_cut_off
    return (exchange.is_clean_refusal or is_resent) and any(
        exchange.kind in fault.excuses and fault.overlaps(exchange) for fault in record.faults
    )


def has_failed(exchange: Exchange, record: Record) -> bool:
    return not exchange.expected and not is_excused(exchange, record)


def failed(record: Record) -> list[str]:
    return [_tell(each) for each in record.exchanges if has_failed(each, record)]


def slow(record: Record) -> list[str]:
    late = [each for each in _gets(record) if each.seconds > SLOWEST_SECONDS]
    return [_tell(each) for each in late if not _met_silence(each, record)]


def figures(record: Record) -> dict[str, float]:
    writes = [each for each in record.exchanges if each.kind == Kind.WRITE]
    during = [e for e in record.exchanges if any(fault.overlaps(e) for fault in record.faults)]
    excused = [each for each in _gets(record) if is_excused(each, record)]
    return {
        "requests": len(record.exchanges),
        "requests_in_fault": len(during),
        "refused": sum(each.is_clean_refusal for each in excused),
        "gets_cut_off": sum(each.is_cut_off for each in excused),
        "posts_cut_off": sum(each.is_cut_off for each in writes),
        "posts_refused": sum(each.is_clean_refusal for each in writes),
        "slowest_get_seconds": round(max((e.seconds for e in _gets(record)), default=0), 2),
    }


def _met_silence(exchange: Exchange, record: Record) -> bool:
    return any(
        fault.is_silent and exchange.kind in fault.excuses and fault.overlaps(exchange)
        for fault in record.faults
    )


def _gets(record: Record) -> list[Exchange]:
    return [each for each in record.exchanges if each.kind != Kind.WRITE]


def _tell(exchange: Exchange) -> str:
    answer = exchange.status or "no answer"
    when = f"at {exchange.began:.1f} s"
    return f"{unquote(exchange.what)} {when} got {answer} after {exchange.seconds:.1f} s."
