import re

import pytest

from tests.support.live import LiveShop
from tests.support.valkey import Valkey

pytestmark = pytest.mark.live


def test_an_old_instance_serves_the_stylesheet_that_a_new_ones_page_names(tmp_path):
    valkey, shops = Valkey(tmp_path), []
    valkey.start()
    try:
        for release in ("old", "new"):
            (tmp_path / release / "data/theme/static").mkdir(parents=True)
            (tmp_path / release / "data/theme/static/theme.css").write_text(f"/* {release} */")
            shops.append(shop := LiveShop(tmp_path / release, ""))
            shared = {"DALLAH_CACHE_URL": valkey.url, "DALLAH_SECRET_KEY": "k" * 50}
            shop.serve("--workers", 1, "--no-worker", **shared)
        old, new = shops
        sheets = [
            re.search(r"/static/theme\.\w+\.css", each.http.get("/").text)[0] for each in shops
        ]

        crossed = [new.http.get(sheets[0]), old.http.get(sheets[1])]
        unknown = old.http.get("/static/theme.000000000000.css")
    finally:
        for shop in shops:
            shop.kill()
            shop.http.close()
        valkey.kill()

    assert [(each.text, each.headers["Content-Type"]) for each in crossed] == [
        ("/* old */", "text/css"),
        ("/* new */", "text/css"),
    ]
    assert (unknown.status_code, "no-store" in unknown.headers["Cache-Control"]) == (404, True)
