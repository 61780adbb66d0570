import io
from zipfile import ZipFile

from django.urls import reverse
from django.utils import timezone

from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.invoices.models import RIYADH, ZatcaDocument, ZatcaUnit
from dallah.shop.invoices.zatca import archive as archiving
from dallah.shop.orders.models import Order
from dallah.shop.store.models import current_store
from dallah.web.backoffice.zatca import documents
from tests.support import build
from tests.support.fatoora import OTP
from tests.support.zatca import ADDRESS, COMPANY, let_time_pass, sell, send
from tests.web.backoffice.browsing import form_at

PAGE, LIST = "/admin/settings/zatca/", "/admin/invoices/zatca/"


def test_the_page_leads_from_the_missing_details_through_a_wrong_code_to_the_end(owner, fatoora):
    page = owner.get(PAGE).text
    assert ("Enter the seller&#x27;s national address." in page, 'name="otp"' in page) == (
        True,
        False,
    )
    assert "no document has gone to ZATCA's live service" in page

    seller = {
        "seller_name": "مؤسسة البن",
        "registration_number": "1010010000",
        "seller_address": "",
    }
    seller |= {f"seller_{part}": value for part, value in ADDRESS.items()}
    form = form_at(owner, "/admin/settings/invoices/", "seller_name")
    refused = form.submit(seller | {"seller_building_number": "29", "seller_postal_code": "1"})
    assert ("has four digits" in refused.text, "has five digits" in refused.text) == (True, True)
    assert form.submit(seller | {"seller_building_number": "٢٩٢٩"}).status_code == 302
    assert current_store().seller_national_address == ADDRESS

    form_at(owner, PAGE, "otp").submit({"otp": "111111", "environment": "simulation"})
    assert owner.get(PAGE).headers["Refresh"] == "2"
    send()
    assert "The code is wrong, used or more than an hour old" in owner.get(PAGE).text

    form_at(owner, PAGE, "otp").submit({"otp": OTP, "environment": "simulation"})
    send()
    assert "The shop is connected." in owner.get(PAGE).text
    assert "only being rehearsed" in owner.get("/admin/").text


def test_a_standard_invoice_reaches_nobody_until_its_rejection_is_corrected(owner, visitor, zatca):
    zatca.errors, document = ["BR-KSA-44"], sell(COMPANY)
    send()
    zatca.errors, order = [], Order.objects.get()
    files = [
        (visitor, f"{order.path}/invoices/1.pdf"),
        (owner, reverse("admin:invoice_pdf", args=[order.pk, 1])),
    ]
    assert [client.get(path).status_code for client, path in files] == [404, 404]
    assert "/invoices/1.pdf" not in visitor.get(order.path).text
    assert "Documents that ZATCA has rejected: 1." in owner.get("/admin/").text
    assert "The buyer&#x27;s VAT number is wrong." in owner.get(f"{LIST}?tab=rejected").text

    form = form_at(owner, f"{LIST}{document.pk}/", "vat_number")
    assert form.submit({"vat_number": "3"}).status_code == 422
    assert form.submit({"vat_number": "311111111101113"}).status_code == 302
    assert "already been reissued" in form.submit({"vat_number": "322222222202223"}).text
    send()

    assert [client.get(path).status_code for client, path in files] == [200, 200]
    assert "Invoice 1-2" in owner.get("/admin/invoices/").text
    assert "ZATCA has rejected" not in owner.get("/admin/").text


def test_a_credit_note_says_that_it_waits_for_its_invoice(owner, zatca):
    zatca.errors, invoice = ["BR-KSA-44"], sell(COMPANY)
    send()
    refund_order(invoice.order_id, CreditRequest("إرجاع", {"0": 1}), actor="test")

    page = owner.get(f"{LIST}{ZatcaDocument.objects.get(position=1).pk}/").text

    assert ("Its invoice was rejected." in page, f"{LIST}{invoice.pk}/" in page) == (True, True)


def test_a_rehearsed_document_is_marked_wherever_it_shows_as_accepted(owner, zatca):
    document = sell()
    send()
    pages = [LIST, "/admin/invoices/", reverse("admin:order", args=[document.order_id])]

    def marks():
        return [owner.get(page).text.count(">Simulation</span>") for page in pages]

    assert marks() == [0, 0, 0]
    ZatcaUnit.objects.update(environment="simulation")
    assert marks() == [1, 1, 1]


def test_what_waits_is_shown_with_its_cause_and_its_deadline(owner, zatca):
    zatca.outage, document = (503, "<script>alert(1)</script>"), sell()
    send()
    let_time_pass(hours=3)

    assert "waited over two hours for ZATCA: 1." in owner.get("/admin/").text
    page = owner.get(f"{LIST}{document.pk}/").text
    assert ("ZATCA did not answer." in page, "It must reach ZATCA by" in page) == (True, True)
    assert "&lt;script&gt;alert" in page


def test_a_periods_xml_downloads_as_one_archive(owner, zatca):
    sell()
    send()
    today = timezone.localdate(timezone=RIYADH)

    reply = owner.get(f"{LIST}archive/", params={"first": today, "last": today})
    empty = owner.get(f"{LIST}archive/", params={"first": "2020-01-01", "last": "2020-12-31"})

    archive = ZipFile(io.BytesIO(reply.content))
    assert [archive.read(name) for name in archive.namelist()] == [ZatcaDocument.objects.get().xml]
    assert (empty.status_code, "No signed document" in empty.text) == (422, True)


def test_a_job_spreads_a_long_periods_xml_over_several_zip_files(owner, zatca, monkeypatch):
    monkeypatch.setattr(documents, "MOST_ZIPPED_IN_A_REQUEST", 1)
    monkeypatch.setattr(archiving, "MOST_IN_A_ZIP", 2)
    for _each in range(3):
        sell()
    ZatcaDocument.objects.update(issued_at=timezone.now())
    days = dict.fromkeys(("first", "last"), timezone.localdate(timezone=RIYADH))

    asked = owner.get(f"{LIST}archive/", params=days, headers={"Accept": "text/html"})
    build.run_jobs("prepare_export")

    outer = ZipFile(io.BytesIO(owner.get(f"{asked.headers['Location']}file/").content))
    parts = [ZipFile(io.BytesIO(outer.read(name))) for name in ("part-001.zip", "part-002.zip")]
    xml = [part.read(name) for part in parts for name in part.namelist()]
    assert sorted(xml) == sorted(each.xml for each in ZatcaDocument.objects.all())
