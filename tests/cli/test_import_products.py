import json
import subprocess

import pytest

from tests.support.live import DALLAH, wait_for

pytestmark = pytest.mark.live


def test_skipped_rows_are_reported_and_the_rest_is_imported(live):
    reason = "The SKU “A” is already on row 2. Give each its own."
    assert live.import_csv("sku,name,price\nA,بن,5\nA,شاي,7\n") == {
        "products": 1,
        "variants": 1,
        "created": 1,
        "updated": 0,
        "unchanged": 0,
        "redirects": 0,
        "format": "simple",
        "skipped": [{"row": 3, "reason": reason, "name": "شاي"}],
        "warnings": [],
        "clashes": [],
        "unread_columns": [],
    }
    summary = live.run("import", "products.csv", "--dry-run", PYTHONIOENCODING="ascii").stdout
    assert summary.splitlines() == [
        f"Skipped, row 3 (شاي): {reason}",
        "Products: 1 (0 new, 0 updated, 1 unchanged). Variants: 1. Skipped: 1. Warnings: 0.",
        "This was a dry run: nothing was written.",
    ]


@pytest.mark.parametrize("text", ["ref,cost\n1,2", "sku,name,price\nA,Tea,free"])
def test_importing_nothing_is_status_1(live, text):
    (live.folder / "products.csv").write_text(text)

    report = json.loads(live.run("import", "products.csv", "--json", status=1).stdout)

    assert (report["products"], len(report["skipped"])) == (0, 1)


def test_a_missing_file_is_status_2_and_makes_no_shop(live):
    done = live.run("import", "absent.csv", "--json", status=2)

    assert "absent.csv" in json.loads(done.stdout)["error"]["message"]
    assert not live.data.exists()


def test_columns_are_mapped_and_the_catalog_is_exported(live):
    (live.folder / "odd.csv").write_text("ref,label,cost\n007,بن,5\n")

    refused = json.loads(live.run("import", "odd.csv", "--json", status=1).stdout)["error"]
    live.run("import", "odd.csv", "--map", "ref=sku", "--map", "name=label,cost=price")
    written = json.loads(live.run("export", "all.xlsx", "--json").stdout)
    again = json.loads(live.run("import", "all.xlsx", "--json").stdout)

    assert (refused["found"], refused["missing"]) == (["ref", "label", "cost"], ["name", "price"])
    assert (written["products"], again["format"], again["unchanged"]) == (1, "dallah", 1)
    assert "end its name in .csv or .xlsx" in live.run("export", "all.pdf", status=2).stderr


@pytest.mark.slow
def test_a_killed_import_leaves_whole_products_and_can_be_run_again(live):
    live.import_csv("sku,name,price\nA,بن,5\n")
    header = "Handle,Title,Option1 Name,Option1 Value,Variant Price,Variant Inventory Qty\n"
    text = header + "".join(f"p{n // 3},شاي,الحجم,{n % 3},5,2\n" for n in range(4500))
    (live.folder / "many.csv").write_text(text)
    counts = "SELECT (SELECT count(*) FROM catalog_product), count(*) FROM catalog_variant"

    with subprocess.Popen(
        [*DALLAH, "import", "many.csv"], cwd=live.folder, env=live.env
    ) as process:
        wait_for(lambda: live.sql(counts)[0][0] > 1, 120, "the first batch")
        process.kill()
    ((products, variants),) = live.sql(counts)
    live.import_csv(text)

    assert variants - 1 == (products - 1) * 3
    assert live.sql(counts) == [(1501, 4501)]
    live.run("check")
