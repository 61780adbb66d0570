"""Build the search index of the companies that orders name.

The statements are those of `lookup/on_sqlite.py` and `lookup/on_postgresql.py` at this release.
"""

# ruff: noqa: S608 (only constants go into the statements)

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

DROPPED = "".join(map(chr, (0x640, *range(0x64B, 0x656), 0x670, 0x200C))) + " -"
OLD, NEW = "أإآٱةھہىئیؤک٠١٢٣٤٥٦٧٨٩", "ااااهههيييوك0123456789"
NAME, WAITING = "lookup_company", "lookup_company_waiting"


def text_of(member: str) -> str:
    keys = ("name", "vat_number")
    return " || ".join(["'|'", *(f"coalesce({member.format(key)}, '') || '|'" for key in keys)])


def folded(row: str, source: str) -> str:
    """SQLite's parser has a short stack, so each SELECT nests at most 15 calls."""
    pairs = [*((each, "") for each in DROPPED), *zip(OLD, NEW, strict=True)]
    text, key = text_of(f"json_extract({row}business, '$.{{}}')"), f"{row}number"
    for start in range(0, len(pairs), 13):
        for old, new in pairs[start : start + 13]:
            text = f"replace({text}, '{old}', '{new}')"
        source = f"FROM (SELECT {key} AS id, {text} AS bare {source})"
        text, key = "bare", "id"
    return f"id, bare {source}"


def on_sqlite() -> list[str]:
    companies = "FROM orders_order WHERE business IS NOT NULL"
    is_full = f"(SELECT count(*) FROM {WAITING}) >= 1"
    due = folded("", f"{companies} AND number IN (SELECT id FROM {WAITING} WHERE {is_full})")
    wait = f"""INSERT OR IGNORE INTO {WAITING} VALUES (new.number);
        INSERT INTO {NAME} (rowid, text) SELECT {due} ORDER BY id;
        DELETE FROM {WAITING} WHERE {is_full};"""
    old = folded("old.", f"WHERE old.number NOT IN {WAITING} AND old.business IS NOT NULL")
    forget = f"""INSERT INTO {NAME} ({NAME}, rowid, text) SELECT 'delete', {old};
        DELETE FROM {WAITING} WHERE id = old.number
            AND NOT EXISTS (SELECT 1 FROM orders_order WHERE number = old.number);"""
    return [
        f"""CREATE VIRTUAL TABLE {NAME} USING fts5(
            text, content='', tokenize='trigram', detail='none', columnsize=0)""",
        f"CREATE TABLE {WAITING} (id INTEGER PRIMARY KEY)",
        f"INSERT INTO {NAME} (rowid, text) SELECT {folded('', companies)} ORDER BY id",
        f"""CREATE TRIGGER {NAME}_added AFTER INSERT ON orders_order
            WHEN new.business IS NOT NULL BEGIN {wait} END""",
        f"CREATE TRIGGER {NAME}_removed AFTER DELETE ON orders_order BEGIN {forget} END",
        f"""CREATE TRIGGER {NAME}_changed AFTER UPDATE OF number, business ON orders_order
            WHEN old.number IS NOT new.number OR old.business IS NOT new.business
            BEGIN {forget} {wait} END""",
    ]


def on_postgresql() -> list[str]:
    whole = text_of("business ->> '{}'")
    text = f"lower(translate({whole}, '{OLD}{DROPPED}', '{NEW}'))"
    cuts = (f"regexp_replace(substr({text}, {at}), '...', '\\&' || chr(1), 'g')" for at in "123")
    trigrams = f"""string_to_array({" || chr(1) || ".join(cuts)}, chr(1)) COLLATE "C\""""
    return [
        f"""CREATE INDEX {NAME} ON orders_order USING gin (({trigrams}))
            WITH (gin_pending_list_limit = 128) WHERE business IS NOT NULL"""
    ]


def create_index(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    creating = on_sqlite if schema_editor.connection.vendor == "sqlite" else on_postgresql
    for statement in creating():
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("backoffice", "0004_history_indexes"),
        ("orders", "0014_order_order_by_tracking"),
    ]

    operations = [migrations.RunPython(create_index)]
