"""The kept shop of each released format, and ways to look at a data folder."""

import json
from hashlib import sha256
from pathlib import Path

from tests.support.live import LiveShop

FORMATS = Path(__file__).parent.parent / "formats"
ARCHIVE = FORMATS / "1" / "archive.tar.gz"


def facts_of(archive):
    return json.loads(archive.with_name("facts.json").read_text())


def digests(folder, pattern="*"):
    """Every file under `folder`, by its content."""
    files = (path for path in sorted(folder.rglob(pattern)) if path.is_file())
    return {str(path.relative_to(folder)): sha256(path.read_bytes()).hexdigest() for path in files}


def another_shop(request, folder, *, postgresql=True):
    """An empty folder and, if the tests run on PostgreSQL, an empty database."""
    folder.mkdir()
    postgres = request.config.postgres
    shop = LiveShop(folder, postgres.new_database() if postgres and postgresql else "")
    request.addfinalizer(shop.http.close)
    request.addfinalizer(shop.kill)
    return shop
