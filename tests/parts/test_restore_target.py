from pathlib import Path

import pytest

from tests.support.database_faults import run

pytestmark = pytest.mark.live

ARCHIVE = next((Path(__file__).parent.parent / "formats").rglob("archive*.tar.gz"))


def test_a_restore_leaves_another_django_programs_database_alone(live, primary):
    url = primary.new_database()
    run(
        url,
        "CREATE TABLE django_migrations (id int, app text, name text, applied timestamptz)",
        "INSERT INTO django_migrations VALUES (1, 'blog', '0001_initial', now())",
        "CREATE TABLE blog_post AS SELECT 'kept' AS title",
    )

    refused = live.run("restore", "--force", ARCHIVE, status=1, DALLAH_DATABASE_URL=url)

    assert "another program's" in refused.stderr
    assert run(url, "SELECT title FROM blog_post") == [("kept",)]
