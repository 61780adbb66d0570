"""`n_plus_one`: a request makes one small call for each item, where one call would do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dallah.capacity.doctor.finding import Finding
from dallah.capacity.doctor.rules.load import DATABASES, Load, commonest_place, name_of
from dallah.capacity.doctor.window import Peer
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

if TYPE_CHECKING:
    from dallah.capacity.doctor.database.busiest import QueryRate

SAME_QUERY = 10  # runs of one query in a request
ANY_CALLS = 25  # an ordinary page may make a dozen different queries
WEB_CALLS = 8  # each of these costs far more
FEW_ROWS = 25
LEAST_PENDING = 0.2  # with fewer, the calls are some background job's


def n_plus_one(load: Load, queries: Sequence["QueryRate"]) -> Finding | None:
    rate = load.traffic.rate
    if not rate or load.traffic.pending < LEAST_PENDING:
        return None
    for peer in load.traffic.peers:
        if peer.service == "PostgreSQL" and queries:
            query = max(queries, key=lambda each: each.calls)
            # Other programs may use the database too. A Unix socket counts no calls.
            own = peer.calls + peer.opened * ANY_CALLS
            each = min(query.calls, 2 * own if peer.calls else query.calls) / rate
            if each >= SAME_QUERY and query.rows <= FEW_ROWS:
                evidence = _(
                    "Each request ran this query about {count:,.0f} times, for {rows:.1f} rows "
                    "each time: {query}",
                    count=each,
                    rows=query.rows,
                    query=query.text,
                )
                finding = _finding(load, peer, each, evidence)
                return replace(finding, measures={**finding.measures, "query": query.text})
        elif (each := max(peer.calls, peer.opened) / rate) >= _most_calls(peer, load):
            evidence = _(
                "Each request made about {count:,.0f} calls to {peer}.",
                peer=name_of(peer),
                count=each,
            )
            return _finding(load, peer, each, evidence)
    return None


def _most_calls(peer: Peer, load: Load) -> float:
    if peer.service == "SMTP":
        return float("inf")  # one mail is many exchanges
    slow = (peer.reply_ms or 0) >= 5 and peer.waiting >= load.inside / 2
    return WEB_CALLS if slow and peer.service not in DATABASES else ANY_CALLS


def _finding(load: Load, peer: Peer, count: float, evidence: Text) -> Finding:
    where = commonest_place(load.service)
    if peer.service in DATABASES:
        tools = {
            "django": "`select_related()`, `prefetch_related()`",
            "sqlalchemy": "`joinedload()`, `selectinload()`",
            "sqlmodel": "`joinedload()`, `selectinload()`",
        }
        advice = _(
            "Fetch or write all the rows in one query, outside the loop: {how}.",
            how=tools.get((where and where.library) or "", "`JOIN`, `WHERE id IN (…)`"),
        )
    elif peer.service in ("Redis", "Memcached"):
        how = "`MGET`, `pipeline()`" if peer.service == "Redis" else "`get_multi()`"
        advice = _("Ask for all the keys in one call, outside the loop: {how}.", how=how)
    else:
        advice = _(
            "Ask for all the items in one call, as a batch. If the service has no such call, make "
            "them concurrently, or cache the answers."
        )
    return load.finding(
        "n_plus_one",
        {"calls_a_request": count},
        title=_("Each request makes a call for every item"),
        evidence=joined([load.evidence(), evidence]),
        explanation=_(
            "Each call is quick, so no log of slow ones shows it. Their round trips add up, and "
            "grow with the list."
        ),
        advice=advice,
        where=where,
        peer=peer.address,
    )
