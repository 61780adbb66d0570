from contextlib import suppress
from pathlib import Path

import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from dallah.shop.import_export import decoding, limits
from dallah.shop.import_export.import_file import Options, import_file
from dallah.shop.import_export.limits import MAX_CELL, MAX_COLUMNS, MAX_ROWS
from dallah.shop.refusal import BadInput
from tests.support.sheets import catalog, run

pytestmark = pytest.mark.usefixtures("shop")

PLAIN = 'sku,name,price\nA,بن هرري,120.50\nB,"كوب, كبير",7\n'
BOTH = [("A", "بن هرري", 12050), ("B", "كوب, كبير", 700)]


def read(content):
    return run(content, dry_run=True)


def found(content):
    run(content)
    return catalog("sku", "product__name", "price")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1256"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(encoding, ending):
    assert found(PLAIN.replace("\n", ending).encode(encoding)) == BOTH


def test_western_accents_are_not_taken_for_arabic():
    assert found("sku,name,price\nA,Jalapeño,5".encode("cp1252")) == [("A", "Jalapeño", 500)]


@pytest.mark.parametrize(
    "text",
    [
        "sku;name;price\nA;بن هرري;120,50\nB;كوب, كبير;7",
        "sku\tname\tprice\nA\tبن هرري\t120.5\nB\tكوب, كبير\t7",
        "sep=;\nsku;name;price;\nA;بن هرري;120,50;\nB;كوب, كبير;7;",
        f"قائمة الأسعار, ديسمبر\n\n,,\n{PLAIN}\n,,\nsku,name,price\n",
        '"sku,name,price"\n"A,بن هرري,120.50"\n"B,""كوب, كبير"",7"',
        'sku,name,price;;\nA,بن هرري,120.50;;\n"B,""كوب, كبير"",7";;',
        ' PRICE (SAR) , Product_Name ,Sku,Stock\n120.50, بن هرري ,A\n7, "كوب, كبير" ,B',
        'الرمز,إسم المنتج,السعر بالريال,الكميه\nA,بن هرري,١٢٠٫٥٠,٣\nB,"كوب, كبير",7 ر.س,10.0',
    ],
)
def test_layouts(text):
    assert (found(text), read(text).skipped, read(text).warnings) == (BOTH, [], [])


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    text = 'sep=,\nPrices\n\nsku,name,price,description\nA,Tea,5,"two\nlines"\n\nB,Cup,x\n'

    assert read(text).skipped == [
        (6, "price “x”: This is not a number. Write it in digits, like 120.")
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.2E+12,Cup,5", "A spreadsheet shortened this code"),
        ("B,Cup,39,9,4", "more cells than the header"),
        ("B,Cup,39,9,", "more cells than the header"),
        ("A,Cup,5", "The SKU “A” is already on row 2"),
        ("B,???? ???,5", "letters were lost"),
        (f"B,{'دلة'.encode().decode('cp1252')},5", "letters were lost"),
        (f"B,{'دلة'.encode().decode('cp1256')},5", "letters were lost"),
        ('B,"TV 32,5\nC,TV 40",6', "quotation mark"),
        ("B,Cup,5,-1", "Stock must be a whole number from 0"),
        (",,5", "neither a SKU nor a name"),
        (",المجموع,5", "looks like a total"),
    ],
)
def test_a_bad_row_is_skipped_with_its_cause(row, cause):
    reading = run(f"sku,name,price,stock\nA,Tea,5,1\n{row}\nZ,Pot,9,1\n")

    assert catalog("sku") == [("A",), ("Z",)]
    assert [(note.row, cause in note.reason) for note in reading.skipped] == [(3, True)]


@pytest.mark.parametrize(
    ("content", "row", "cause"),
    [
        (b"", None, "is empty"),
        (b"PK\x03\x04....", None, "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", None, "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), None, "has a password"),
        (b"%PDF-1.7\n", None, "This is a PDF"),
        (b"<html><table><tr><td>sku", None, "web page"),
        (b"\x1f\x8b\x08", None, "compressed archive"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", None, "This is a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", None, "This is a picture"),
        (b"RIFF\n\0\0\0WEBPVP8 ", None, "This is a picture"),
        (b"\0\0\0\x18ftypheic\0\0", None, "This is a picture"),
        (b"\x7fELF\x02\x01\x01\0\0\0\x03\x9f\x80", None, "not a spreadsheet"),
        (b"sku,name,price\n", 1, "no products under the header"),
        (b"key,label,cost\n1,2,3", 1, "Found: key, label, cost. Missing: name, price"),
        (b"sku,name,Price ($),stock\nA,B,3,1", 1, "Missing: price"),
        (b"sku,price,qty,stock\nA,1,2,3", 1, "“qty” and “stock” mean the same"),
        (b'sku,name,price\nA,Tea,5\nB,"Cup,5\nC,"Pot",5\n', 3, "not closed"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(content, row, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        read(content)
    assert getattr(refusal.value, "row", None) == row


@pytest.mark.parametrize(
    ("filler", "times", "cause"),
    [
        (b"x", MAX_CELL + 1, "longer than 100,000 characters"),
        (b",", MAX_COLUMNS, "more than 16,384 cells"),
        (b"A,B,1\n", MAX_ROWS + 1, "more than 500,000 rows"),
    ],
)
def test_limits(filler, times, cause):
    with pytest.raises(BadInput, match=cause):
        read(b"sku,name,price\n" + filler * times)


def test_a_list_of_redirects_has_a_lower_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_REDIRECTS", 2)

    with pytest.raises(BadInput, match="holds too much"):
        read("from,to\n/a,/\n/b,/\n/c,/")


def test_large_records_are_read_back_one_at_a_time_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PRODUCT_BYTES", 5000)
    rows = "".join(f"S{n},Tea {n},5,{'x' * 2000}\n" for n in range(5))

    assert read(f"sku,name,price,description\n{rows}").products == 5
    with pytest.raises(BadInput, match="holds too much"):
        read(f"sku,name,price,description\nA,Tea,5,{'x' * 6000}")


def test_an_endless_file_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 3 * 2**20)

    with Path("/dev/zero").open("rb") as file, pytest.raises(BadInput, match="larger than 3 MB"):
        import_file(file, Options(), actor="test")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("ending", ["\r\n", "\r\r\n", "\r"])
def test_a_letter_or_a_line_ending_may_straddle_two_pieces(monkeypatch, encoding, ending):
    content = (PLAIN.replace("\n", ending) + "\x1a").encode(encoding)

    for size in range(28, 50):
        monkeypatch.setattr(decoding, "_PIECE", size)
        assert decoding.decode(content) == PLAIN


def test_unknown_columns_are_named():
    assert read("sku,name,price,shelf\nA,Tea,5,3").warnings == [
        (1, "These columns were not read: shelf.")
    ]


def test_another_shops_columns_that_are_not_kept_are_named_if_they_hold_anything():
    text = (
        "Handle,Title,Variant Price,Variant Tax Code,Price / Canada,Included / Canada\n"
        "tea,Tea,5,T1,,\ncup,Cup,7,,3\n"
    )

    assert read(text).warnings == [
        (1, "These columns were not read: Variant Tax Code, Price / Canada.")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1256"])
def test_arabic_after_a_long_stretch_of_ascii_is_read(monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_PIECE", 1000)
    text = "A,Tea,5\n" * 500 + PLAIN

    assert decoding.decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "name", ["بن", "هيل", "قهوة", "شاي", "قميصXL", "كوب500", "Thé", "Größe", "20°", "Crème – 5 €"]
)
def test_one_word_is_enough_to_tell_the_encoding(name):
    text = f"sku,name,price,stock\nW-1,{name},20,5\n"
    code_page = "cp1256" if "\u0600" < max(name) < "\u0700" else "cp1252"

    assert [decoding.decode(text.encode(each)) for each in ("utf-8", code_page)] == [text, text]


def test_a_damaged_byte_does_not_bring_in_garbled_names():
    report = run(PLAIN.encode() + b"\xd8")

    assert catalog("product__name") == [("بن هرري",), ("كوب, كبير",)]
    assert ["letters were lost" in note.reason for note in report.skipped] == [True]


@given(
    st.sampled_from(["", "sku,name,price,stock\n", "Handle,Title,Option1 Value,Variant Price\n"]),
    st.text('1a.,;"\n\r -E+ب٫'),
)
def test_any_text_is_read_or_refused(header, rest):
    with suppress(BadInput):
        reading = read(header + rest)
        assert reading.products or reading.skipped


def test_reasons_follow_the_active_language():
    with translation.override("ar"):
        assert read("الرمز,السعر\nA,-5").skipped == [
            (2, "السعر «-5»: لا يمكن أن تكون القيمة أقل من الصفر.")
        ]


def test_quoted_text_of_the_other_direction_is_isolated():
    assert (
        read("الرمز,السعر\nA,مجاني")
        .skipped[0]
        .reason.startswith("\u2068السعر\u2069 “\u2068مجاني\u2069”: This is not a number.")
    )
