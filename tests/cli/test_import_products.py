import json

import pytest

pytestmark = pytest.mark.live


def test_skipped_rows_are_reported_and_the_rest_is_imported(live):
    assert live.import_csv("sku,name,price\nA,بن,5\nA,شاي,7\n") == {
        "products": 1,
        "variants": 1,
        "created": 1,
        "updated": 0,
        "unchanged": 0,
        "redirects": 0,
        "format": "simple",
        "skipped": [{"row": 3, "reason": "The SKU “A” is already on row 2. Give each its own."}],
        "warnings": [],
    }
    summary = live.run("import", "products.csv", "--dry-run", PYTHONIOENCODING="ascii").stdout
    assert summary.splitlines() == [
        "Skipped, row 3: The SKU “A” is already on row 2. Give each its own.",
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
