"""Runs the cases in the shop that the environment names, and prints each figure as JSON."""

import json
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from benchmarks.everything.baseline import Baseline
from benchmarks.everything.bench import Bench, OnlyAButton
from benchmarks.everything.cases.base import Case, NotMeasured, Request, ShopScene, Work
from benchmarks.everything.cases.registry import all_cases
from benchmarks.everything.discovery import target_of
from benchmarks.everything.meter import Meter
from benchmarks.everything.outbox import run_here
from benchmarks.everything.providers import Providers, connect_to_zatca, simulated_providers
from benchmarks.peers.system import WrongReply
from dallah.infra.outbox.models import Job
from dallah.shop.accounts.models import ApiToken
from dallah.shop.accounts.roles import Role
from dallah.shop.accounts.tokens import create_token
from dallah.shop.webhooks.models import Endpoint
from tests.web.backoffice.browsing import sign_in

# A first turn also loads code and templates, so it counts only if it is the only one.
MOST_TURNS = 4  # of a GET
REPEAT_UNDER = 1.5  # seconds of CPU, in all turns so far
REPEAT_WRITES_OVER = 0.03  # seconds; preparing a write again costs more than the write


def measure(folder: Path, only: list[str], limit: float, postgres_pid: int | None) -> None:
    with ExitStack() as stack:
        providers = stack.enter_context(simulated_providers())
        bench = stack.enter_context(closing(Bench(folder, postgres_pid, limit)))
        runner = Runner(bench, providers)
        for case in all_cases():
            names = [case.name_of(target).lower() for target in case.targets]
            if not only or any(text.lower() in name for text in only for name in names):
                for figure in runner.run(case):
                    print(json.dumps(figure), flush=True)


class Runner:
    def __init__(self, bench: Bench, providers: Providers) -> None:
        self._bench, self._providers = bench, providers
        Job.objects.exclude(due_at=None).delete()
        bench.serve()  # first, since its address is in the templates of messages
        connect_to_zatca()
        for code in ("smsa", "whatsapp"):
            providers.enable(code)
        run_here("sync_templates")
        Endpoint.objects.update(url=providers.site_url)
        ApiToken.objects.all().delete()
        self._token = create_token("benchmark", Role.OWNER)
        with bench.client() as owner:
            sign_in(owner)
            self._cookies = owner.cookies
        self._baseline = Baseline()

    def run(self, case: Case) -> Iterator[dict[str, object]]:
        turns: dict[str, list[Meter]] = defaultdict(list)
        try:
            self._take_turn(case, turns)
            first = turns[case.targets[-1]]
            may_repeat = len(first) == 1 and not case.once
            if may_repeat and REPEAT_WRITES_OVER < first[0].seconds < REPEAT_UNDER:
                self._take_turn(case, turns)
        except NotMeasured as reason:
            yield {"name": case.name, "reason": str(reason)}
        except Exception as error:
            if not isinstance(error, WrongReply):
                traceback.print_exc(limit=-4, file=sys.stderr)
            yield {"name": case.name, "error": f"{type(error).__name__}: {error}"}
        else:
            for target, meters in turns.items():
                yield {
                    "name": case.name_of(target),
                    "ms": 1000 * median(each.seconds for each in meters[1:] or meters),
                    "first_ms": 1000 * meters[0].seconds,
                    "mb": max(each.megabytes for each in meters),
                    "stopped": any(each.was_stopped for each in meters),
                }

    def _take_turn(self, case: Case, turns: dict[str, list[Meter]]) -> None:
        bench, bearer = self._bench, {"Authorization": f"Bearer {self._token}"}
        with ExitStack() as stack:
            options = (
                {"cookies": self._cookies, "headers": {"Accept": "text/html"}},
                {},
                {"headers": bearer},
            )
            clients = [stack.enter_context(bench.client(**each)) for each in options]
            if case.writes:
                stack.callback(clients[1].get, "/orders/find")  # it fills the fragment cache again
                stack.callback(self._baseline.restore)
            for work in case.prepare(ShopScene(clients, self._providers, bench.shop.folder)):
                self._time(work, case, turns)

    def _time(self, work: Work, case: Case, turns: dict[str, list[Meter]]) -> None:
        target = case.targets[-1]
        if isinstance(work, Request):
            target = target_of(work.method, work.url)
            if target not in case.targets:
                raise WrongReply(f"It asked for {target}.")
        try:
            meters = [self._bench.time(work)]
        except OnlyAButton:
            return
        while target.startswith("GET") and len(meters) < MOST_TURNS:
            if sum(each.seconds for each in meters) > REPEAT_UNDER:
                break
            meters.append(self._bench.time(work))
        turns[target] += meters
