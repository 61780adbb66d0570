import json

import pytest

from tests.support.live import wait_for
from tests.support.remote import Remote

pytestmark = pytest.mark.live


def test_the_web_processes_alert_without_a_worker_and_only_a_worker_beats(live):
    with Remote() as outside:
        outside.replies = {"/hook": (204, {}, b""), "/ping": (200, {}, b"OK")}
        live.env |= {
            "DALLAH_ALERT_WEBHOOK_URL": f"{outside.url}/hook",
            "DALLAH_HEARTBEAT_URL": f"{outside.url}/ping",
        }

        def heard(kind):
            alerts = [json.loads(r[3])["alert"] for r in outside.requests if r[2] == "/hook"]
            return [alert["state"] for alert in alerts if alert["kind"] == kind]

        def beats():
            return [request for request in outside.requests if request[2] == "/ping"]

        live.staff_headers()  # which makes the shop
        assert live.run("deploy", "test-alert").stdout == "webhook: sent.\n"
        assert heard("test") == ["test"]
        live.sql(
            "INSERT INTO outbox_job (task, queue, args, kwargs, state, attempts, error, created_at,"
            " ended_at) VALUES ('a', 'default', '[]', '{}', 'dead', 1, '', CURRENT_TIMESTAMP,"
            " CURRENT_TIMESTAMP)"
        )

        live.serve("--workers", 2, "--no-worker")
        assert wait_for(lambda: heard("jobs_dead")) == ["open"]
        assert beats() == []

        live.process.terminate()
        live.process.wait(90)
        live.serve("--workers", 1)
        assert wait_for(beats)
