"""A running shop, with its server and worker, that times one piece of work at a time."""

import itertools
import os
import re
import signal
import ssl
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.everything.cases.base import Command, Request, RunJob, Start, Work
from benchmarks.everything.cases.jobs import JOBS
from benchmarks.everything.meter import Meter
from benchmarks.peers.system import WrongReply
from dallah.infra.outbox.models import Job, Schedule
from dallah.web.public_pages import parameters_of
from tests.support.live import LiveShop, wait_for

ERROR_MESSAGE = 'class="notice error"'
SHOWS_MESSAGES = "/admin/more/"  # a cheap page
DOWNLOAD = r"/admin/downloads/\d+/"
_UNUSED_TLS = ssl.create_default_context()
_hosts = itertools.count(time.time_ns())


class OnlyAButton(Exception):
    """The address has no page to open."""


class Bench:
    """The worker is paused except while a job is timed, so it takes no case's jobs early."""

    def __init__(self, folder: Path, postgres_pid: int | None, limit: float) -> None:
        self.shop = LiveShop(folder, "")
        self.shop.env = dict(os.environ)
        self._database = [postgres_pid] if postgres_pid else []
        self._limit = limit
        self._worker: subprocess.Popen[bytes] | None = None
        never = timezone.now() + timedelta(days=365)
        Schedule.objects.all().delete()
        Schedule.objects.bulk_create(Schedule(task, never) for task in settings.SCHEDULED_JOBS)

    def client(self, **options: object) -> httpx.Client:
        """It is given a TLS context that it never uses, since making one is slow."""
        usual = {"timeout": 3600, "trust_env": False, "verify": _UNUSED_TLS}
        return httpx.Client(base_url=self.shop.url, **usual, **options)

    def serve(self) -> None:
        if self.shop.process is None:
            self.shop.serve("--workers", 1, "--no-worker")

    def close(self) -> None:
        self._kill_server()
        self._kill_worker()

    def time(self, work: Work) -> Meter:
        match work:
            case Request():
                return self._request(work)
            case RunJob():
                return self._job(work.name)
            case Command():
                return self._command(work)
            case Start():
                return self._start(work.process)

    def _meter(
        self, process: Callable[[], subprocess.Popen | None], stop: Callable[[], None]
    ) -> Meter:
        def roots() -> list[int]:
            return [*([each.pid] if (each := process()) else []), *self._database]

        return Meter(roots, self._limit, stop)

    def _request(self, asked: Request) -> Meter:
        request = asked.client.build_request(asked.method, asked.url, **asked.options)
        request.read()
        if parameters_of(request.url.path) is not None:
            request.headers["Host"] = f"{next(_hosts)}.shop.test"  # pages are cached by host
        with self._meter(lambda: self.shop.process, self._kill_server) as meter:
            reply = asked.client.send(request)
        if meter.was_stopped:
            self._end_queries()
            self.serve()
        else:
            check_reply(asked, reply)
        return meter

    def _job(self, name: str) -> Meter:
        """Time a job together with those that it makes due at once."""
        unfinished = Job.objects.filter(due_at__isnull=False)
        ids = sorted(unfinished.filter(task=JOBS[name].module_path).values_list("pk", flat=True))
        if not ids:
            raise WrongReply(f"No job {name} is waiting.")
        unfinished.exclude(pk=ids[-1]).delete()
        if self._worker is None:
            unfinished.update(due_at=timezone.now() + timedelta(days=1))
            self._start_worker()
        unfinished.update(due_at=timezone.now())
        started = Job.objects.filter(pk__gte=ids[-1])

        def is_over() -> bool:
            waiting = started.filter(
                state=Job.State.WAITING, attempts=0, due_at__lte=timezone.now()
            )
            return not (waiting | started.filter(state=Job.State.RUNNING)).exists()

        with self._meter(lambda: self._worker, self._kill_worker) as meter:
            self._worker.send_signal(signal.SIGCONT)
            wait_for(lambda: meter.was_stopped or is_over(), 3600)
        if meter.was_stopped:
            self._end_queries()
            return meter
        self._pause_worker()
        if failed := started.exclude(error="").first():
            raise WrongReply(f"{failed} failed: {failed.error}")
        return meter

    def _command(self, command: Command) -> Meter:
        process, output = None, self.shop.folder / "output"
        with self._meter(lambda: process, lambda: _kill(process)) as meter:
            process = self._spawn(command.arguments, output, command.env)
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # so its time can be read
        process.wait()
        text = output.read_text()
        if meter.was_stopped:
            self._end_queries()
        elif process.returncode not in command.statuses or command.shows not in text:
            raise WrongReply(f"It ended with {process.returncode}: {text[-500:]}")
        return meter

    def _start(self, process: str) -> Meter:
        if process == "server":
            self._kill_server()
            with self._meter(lambda: self.shop.process, self._kill_server) as meter:
                self.serve()
        else:
            self._kill_worker()
            Job.objects.exclude(due_at=None).delete()
            with self._meter(lambda: self._worker, self._kill_worker) as meter:
                self._start_worker()
        return meter

    def _spawn(
        self, arguments: list[object], output: Path, env: dict[str, str]
    ) -> subprocess.Popen:
        with output.open("w") as file:
            return subprocess.Popen(  # noqa: S603
                [*self.shop.command, *map(str, arguments)],
                cwd=self.shop.folder,
                env=self.shop.env | env,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    def _start_worker(self) -> None:
        log = self.shop.folder / "worker-log"
        self._worker = self._spawn(["worker"], log, {})
        wait_for(lambda: "is running" in log.read_text(), 300, "the worker")
        self._pause_worker()

    def _pause_worker(self) -> None:
        with transaction.atomic():  # on SQLite this holds the write lock, so the worker does not
            self._worker.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self._worker.pid, os.WSTOPPED)

    def _kill_server(self) -> None:
        self.shop.kill()

    def _kill_worker(self) -> None:
        if worker := self._worker:
            self._worker = None
            _kill(worker)
            worker.wait()

    def _end_queries(self) -> None:
        """PostgreSQL goes on with a query whose client has been killed."""
        if self._database:
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state = 'active'"
                    " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
                )


def _kill(process: subprocess.Popen) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def check_reply(asked: Request, reply: httpx.Response) -> None:
    if asked.is_optional and reply.status_code in (302, 303, 405):
        asked.client.get(SHOWS_MESSAGES)  # so that a complaint about this is not taken for the next
        raise OnlyAButton
    if re.fullmatch(DOWNLOAD, reply.headers.get("Location", "")):
        return  # a job prepares the file, and is timed by itself
    if reply.status_code not in asked.statuses:
        raise WrongReply(f"The status was {reply.status_code}. {_complaints(reply.text)}")
    if asked.shows.encode() not in reply.content:
        raise WrongReply(f"The reply lacks {asked.shows}.")
    if reply.headers.get("X-Cache") == "HIT":
        raise WrongReply("It came from the page cache.")
    if asked.method == "POST" and urlsplit(asked.url).path.startswith("/admin/"):
        # A button that is refused redirects too, and leaves its reason for the next page.
        page = asked.client.get(SHOWS_MESSAGES) if reply.is_redirect else reply
        if ERROR_MESSAGE in page.text:
            raise WrongReply(f"It was refused. {_complaints(page.text)}")


def _complaints(text: str) -> str:
    if text.startswith("{"):
        return text[:300]
    return " ".join(re.findall(r'class="[^"]*error[^"]*"[^>]*>\s*(?:<[^>]+>\s*)*([^<]+)', text))[
        :300
    ]
