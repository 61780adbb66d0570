import re

from dallah.infra.outbox.models import Job
from tests.support import build


def test_home_counts_what_needs_the_merchant(owner):
    build.product("هيل", sku="LOW", stock=7)
    build.product("زعفران", stock=50)
    build.order(("LOW", 1))
    build.order(("LOW", 1))
    Job.objects.bulk_create(Job(task="any", state="dead") for _ in range(3))

    text = owner.get("/admin/").text

    assert re.findall(r"<b>(\d+)</b>", text) == ["2", "0", "1", "3"]
    assert ("هيل" in text, "زعفران" in text) == (True, False)
