"""Large exports, which a job prepares while the browser shows the progress."""

import gc
import io
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from dallah.shop.accounts.models import User
from dallah.shop.customers.erasure import erase
from dallah.shop.customers.people import guest_of
from dallah.shop.exports import files
from dallah.shop.exports.models import FOLDER, ExportFile
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.web.backoffice.customers import customer_list
from dallah.web.backoffice.exports import jobs
from dallah.web.backoffice.exports.base import export_of
from dallah.web.backoffice.import_export import downloads
from dallah.web.backoffice.orders import export, parcels
from dallah.web.backoffice.profit import report as profit_report
from tests.support import build
from tests.support.carriers.shipping import book, cash_order
from tests.web.backoffice.browsing import press
from tests.web.backoffice.test_carriers import waybills_in

BROWSER = {"Accept": "text/html,*/*;q=0.8"}
ORDERS = "/admin/orders/export/"


@pytest.fixture(autouse=True)
def _two_is_many(monkeypatch):
    for module in (export, customer_list, downloads):
        monkeypatch.setattr(module, "MOST_IN_A_REQUEST", 1)
    monkeypatch.setattr(parcels, "MOST_MERGED_IN_A_REQUEST", 1)
    monkeypatch.setattr(export, "BATCH", 2)
    monkeypatch.setattr(files, "PART_BYTES", 400)
    monkeypatch.setattr(jobs, "PROGRESS_EVERY", 0)


@pytest.fixture
def orders(owner):
    build.product_with_options()
    return [build.order(("CO-250", 1), buyer=build.buyer(phone=f"055000000{n}")) for n in range(3)]


def ask(client, path):
    return client.get(path, headers=BROWSER).headers["Location"]


def prepared(client, path):
    page = ask(client, path)
    build.run_jobs("prepare_export")
    return page


def stored_parts():
    return default_storage.listdir(FOLDER)[1] if default_storage.exists(FOLDER) else []


@pytest.mark.parametrize("path", [ORDERS, f"{ORDERS}?q=example", "/admin/customers/export/"])
def test_a_prepared_file_is_the_one_that_a_program_is_streamed(owner, orders, path):
    page = ask(owner, path)
    assert (ask(owner, path), owner.get(f"{page}file/").status_code) == (page, 404)
    assert "<progress" in owner.get(page).text
    build.run_jobs("prepare_export")

    streamed = owner.get(path)
    zipped, plain = (
        owner.get(f"{page}file/", headers={"Accept-Encoding": each})
        for each in ("gzip", "identity")
    )

    assert (zipped.content, plain.content) == (streamed.content, streamed.content)
    assert (zipped.headers["Content-Encoding"], len(streamed.text.splitlines())) == ("gzip", 4)
    assert zipped.headers["Content-Disposition"] == streamed.headers["Content-Disposition"]
    progress = owner.get(f"{page}progress/").json()
    assert (progress["busy"], progress["done"], progress["total"]) == (False, 3, 3)
    assert page in owner.get("/admin/downloads/").text


def test_a_small_file_is_sent_at_once(owner, orders):
    reply = owner.get(f"{ORDERS}?q=0550000001", headers=BROWSER)

    assert ([row[:4] for row in reply.text.splitlines()[1:]], stored_parts()) == (["1002"], [])


def test_the_catalogs_workbook_is_put_together_from_its_parts(owner, orders):
    book = ZipFile(io.BytesIO(owner.get(f"{prepared(owner, '/admin/export/')}file/").content))

    assert len(stored_parts()) > 1
    assert b"CO-500" in book.read("xl/worksheets/sheet1.xml")


def test_only_whoever_asked_gets_the_file_and_only_while_their_role_allows(
    owner, signed_in, orders
):
    page, other = prepared(owner, ORDERS), signed_in("manager")
    press(other, f"{page}delete/")

    assert [each.get(f"{page}file/").status_code for each in (owner, other)] == [200, 404]
    assert owner.get(f"/media/{FOLDER}/{stored_parts()[0]}").status_code == 404
    User.objects.update(role="fulfilment")
    assert owner.get(f"{page}file/").status_code == 404


@pytest.mark.parametrize("event", ["killed", "overtaken", "stopped"])
def test_an_interrupted_run_leaves_no_part_and_no_half_file(owner, orders, monkeypatch, event):
    page, write = ask(owner, ORDERS), jobs.write_parts
    file = ExportFile.objects.get()

    def interrupted(*arguments):
        monkeypatch.setattr(jobs, "write_parts", write)
        write(*arguments)
        if event == "stopped":
            press(owner, f"{page}delete/")
        elif event == "overtaken":
            jobs.prepare_export.call(file.pk)
        else:
            raise SystemExit

    monkeypatch.setattr(jobs, "write_parts", interrupted)
    if event == "killed":
        with pytest.raises(SystemExit):
            jobs.prepare_export.call(file.pk)
    jobs.prepare_export.call(file.pk)

    if event == "stopped":
        assert stored_parts() == []
        assert "no longer kept" in owner.get(page, follow_redirects=True).text
    else:
        assert owner.get(f"{page}file/").content == owner.get(ORDERS).content
        assert len(stored_parts()) == ExportFile.objects.get().parts


def test_files_go_after_a_day_and_with_any_erasure(owner, orders):
    prepared(owner, ORDERS)
    files.prune_exports.call()
    assert stored_parts()
    ExportFile.objects.update(created_at=timezone.now() - files.KEPT_FOR)
    files.prune_exports.call()
    assert stored_parts() == []

    prepared(owner, ORDERS)
    erase(guest_of(cancel_order(orders[0].pk, actor="a")))
    assert (stored_parts(), ExportFile.objects.count()) == ([], 0)


def test_exported_orders_are_freed_without_the_garbage_collector(owner, orders):
    mark_paid(orders[0].pk, actor="a")
    ask(owner, ORDERS)

    def alive():
        return sum(type(each) is Order for each in gc.get_objects())

    gc.disable()
    try:
        before = alive()
        assert b"CO-250" in b"".join(export_of(ExportFile.objects.get()).start())
        assert alive() == before
    finally:
        gc.enable()


def test_many_labels_are_merged_by_a_job_and_not_sent_once_one_is_wrong(owner, smsa):
    booked = [book(smsa, cash_order(phone=f"050000000{n}")) for n in range(2)]
    page = prepared(owner, "/admin/orders/parcels/labels.pdf?n=1001&n=1002")

    assert waybills_in(owner.get(f"{page}file/").content) == [p.number for p in smsa.parcels]
    mark_paid(booked[1].pk, actor="", method="manual")
    refused = owner.get(f"{page}file/", follow_redirects=True)
    assert "no label that is fit to print: 1002" in refused.text


def test_a_busy_periods_profit_by_product_is_prepared_by_a_job(owner, orders, monkeypatch):
    path = "/admin/profit/?by=product"
    at_once, sheet = owner.get(path).text, owner.get(f"{path}&csv=1").content
    monkeypatch.setattr(profit_report, "MOST_IN_A_REQUEST", 2)

    waiting = owner.get(path).text
    pages = [prepared(owner, f"{path}&{what}=1") for what in ("prepare", "csv")]
    table, file = (owner.get(f"{page}file/") for page in pages)

    def between(text, start, end):
        return text[text.index(start) : text.index(end)]

    assert ("<table" in waiting, "prepare=1" in waiting) == (False, True)
    assert between(waiting, '"pair"', "</main>") == between(at_once, '"pair"', "</main>")
    assert between(table.text, "<table", "</table>") == between(at_once, "<table", "</table>")
    assert (file.content, table.headers["Content-Disposition"][:6]) == (sheet, "inline")
    progress = owner.get(f"{pages[0]}progress/").json()
    assert (progress["done"], progress["total"]) == (3, 3)
