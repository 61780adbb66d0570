import threading
import time
from datetime import UTC, datetime, timedelta

from django.db import OperationalError

from dallah.infra.alerts.alert import Audience, alert_about
from dallah.infra.alerts.channels import send_test, webhook_body
from dallah.infra.alerts.heartbeat import Heartbeat
from dallah.infra.alerts.incidents import Incident, IncidentKind
from dallah.infra.outbox.worker import Worker
from tests.support.live import wait_for
from tests.support.ports import free_port
from tests.support.remote import Remote

SINCE = int(datetime(2026, 1, 2, tzinfo=UTC).timestamp())


def test_one_body_suits_slack_discord_and_programs_and_calls_nobody(configure):
    configure(public_url="https://shop.example")
    alert = alert_about(IncidentKind.BACKUP, Incident(SINCE), "open", "line\n" * 1000)

    body = webhook_body(alert, "<!channel> @everyone", "https://chat.example/hook")

    assert body["text"].startswith("&lt;!channel&gt; @everyone: The backup has failed")
    assert body["content"].startswith("<!channel> @everyone: The backup has failed")
    assert len(body["content"]) < 2000  # Discord's limit
    assert body["allowed_mentions"] == {"parse": []}
    assert body["alert"] == {
        "version": 1,
        "kind": "backup",
        "state": "open",
        "since": "2026-01-02T00:00:00+00:00",
        "detail": "line " * 100,
        "shop": "https://shop.example",
    }
    assert list(webhook_body(alert, "a", "https://chat.googleapis.com/v1/spaces/a")) == ["text"]


def test_a_test_alert_says_why_each_channel_failed(shop, configure):
    assert "no owner" in send_test(Audience())["mail"]
    configure(alert_webhook_url=f"http://127.0.0.1:{free_port()}/hush")

    failures = send_test(Audience(owners=["owner@example.com"]))

    assert failures["webhook"] == "The address did not answer (ConnectError)."
    assert failures["mail"].startswith("No mail server is set")


def test_the_heartbeat_sounds_only_after_a_turn():
    with Remote() as monitor:
        monitor.replies["/ping"] = (200, {}, b"OK")
        heartbeat = Heartbeat(f"{monitor.url}/ping", seconds=0.01)
        heartbeat.start()
        time.sleep(0.1)
        assert monitor.requests == []

        heartbeat.note_turn()
        wait_for(lambda: monitor.requests)
        time.sleep(0.2)
        assert len(monitor.requests) == 1

        wait_for(lambda: heartbeat.note_turn() or len(monitor.requests) > 1)
        heartbeat.stop()


def test_a_worker_that_cannot_write_does_not_turn(shop, monkeypatch):
    turned = threading.Event()
    worker = Worker({"a": timedelta(minutes=1)}, on_turn=turned.set)

    def disk_full(*_):
        worker.stop()
        raise OperationalError("database or disk is full")

    monkeypatch.setattr("dallah.infra.outbox.worker.enqueue_due", disk_full)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    worker.run()

    assert not turned.is_set()
