"""Where the shop relies on undocumented parts of a library, an upgrade must be looked at.

docs/performance.md gives the reason for each. When one of these tests fails, read what the library
has changed, mend or remove the shop's override, and only then record the new digest or cap.
"""

import inspect
import threading
import tomllib
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name

import pytest
from django.utils import translation
from django.utils.translation import trans_real
from packaging.requirements import Requirement

# For each distribution, the first release that nobody has checked.
CAPS = {"django": "5.3", "jinja2": "3.2", "psycopg": "3.4", "psycopg-pool": "3.4"}
# For each file of the shop, the library code that it relies on, with a digest of that code.
RELIED_ON = {
    "web/rendering/template_compiler.py": {
        "jinja2.compiler:CodeGenerator._output_child_pre": "950d7b82",
        "jinja2.compiler:CodeGenerator._output_child_post": "d943023c",
        "jinja2.runtime:Context.call": "a27b379b",
        "jinja2.runtime:Macro.__call__": "d95f3a48",
        "jinja2.utils:_PassArg": "b3d748cb",
    },
    "web/startup.py": {
        "django.utils.translation.trans_real:activate": "cb22e83e",
        "django.utils.translation.trans_real:deactivate": "8d746656",
        "django.utils.translation.trans_real:get_language": "70c4899a",
    },
    "infra/database/rows.py": {
        "django.db.models.base:Model.__init__": "2950c3a9",
        "django.db.models.base:ModelState": "1c36c15d",
        "django.db.models.fields.mixins:FieldCacheMixin": "ee57382b",
        "django.db.models.sql.compiler:SQLCompiler.get_converters": "c6c8c1b7",
        "django.db.models.sql.compiler:SQLCompiler.apply_converters": "c034ce3e",
    },
    "infra/database/sqlite_schema.py": {
        "django.db.backends.base.schema:BaseDatabaseSchemaEditor.add_field": "1fa946c4",
        "django.db.backends.sqlite3.schema:DatabaseSchemaEditor.__exit__": "3676ab3a",
        "django.db.backends.sqlite3.schema:DatabaseSchemaEditor.add_field": "e57260d4",
    },
    "infra/database/postgresql/base.py": {
        "django.db.backends.base.base:BaseDatabaseWrapper._prepare_cursor": "92079d0e",
        "django.db.backends.postgresql.base:DatabaseWrapper._configure_connection": "63b96d70",
        "django.db.backends.postgresql.base:DatabaseWrapper.close_pool": "9680149e",
        "django.db.backends.postgresql.base:DatabaseWrapper.pool.fget": "e5c2654f",
        "django.db.backends.postgresql.base:ServerBindingCursor": "867ab9c9",
    },
    "infra/database/postgresql/pool.py": {
        "psycopg.connection:Connection.wait": "820dcc24",
        "psycopg_pool.pool:ConnectionPool.getconn": "32b34560",
    },
}


def digest_of(name):
    return sha256(inspect.getsource(resolve_name(name)).encode()).hexdigest()[:8]


@pytest.mark.parametrize("path", RELIED_ON)
def test_the_library_code_that_an_override_relies_on_is_unchanged(path):
    assert Path(__file__).parents[1].joinpath("src", "dallah", path).exists()
    assert {name: digest_of(name) for name in RELIED_ON[path]} == RELIED_ON[path]


def test_no_installation_can_get_a_release_that_nobody_has_checked():
    text = Path(__file__).parents[1].joinpath("pyproject.toml").read_text(encoding="utf-8")
    project = tomllib.loads(text)["project"]
    wanted = map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["postgres"]
    )

    caps = {
        each.name: limit.version
        for each in wanted
        for limit in each.specifier
        if each.name in CAPS and limit.operator == "<"
    }

    assert caps == CAPS


def test_django_keeps_the_active_language_in_the_shops_thread_local():
    with translation.override("en"):
        assert type(trans_real._active) is threading.local
        assert trans_real._active.value.language() == "en"
