"""On SQLite, do less work for each row that is added to the tables that imports fill.

The indexed text stays the same. The triggers work as those of `lookup/on_sqlite.py`.
"""

# ruff: noqa: S608 (only constants go into the statements)

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

DROPPED = "".join(map(chr, (0x640, *range(0x64B, 0x656), 0x670, 0x200C))) + " -"
OLD, NEW = "أإآٱةھہىئیؤک٠١٢٣٤٥٦٧٨٩", "ااااهههيييوك0123456789"
PAIRS = [*((each, "") for each in DROPPED), *zip(OLD, NEW, strict=True)]
INDEXES = [
    ("lookup_product", "catalog_product", ("name", "name_en")),
    ("lookup_variant", "catalog_variant", ("sku", "barcode")),
    ("lookup_contact", "customers_contact", ("name", "email", "phone")),
    ("lookup_past_order", "customers_pastorder", ("number", "name", "email", "phone")),
]


def replacing(text: str, pairs: list[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = f"replace({text}, '{old}', '{new}')"
    return text


def folded(text: str) -> str:
    """SQLite's parser has a short stack, so each SELECT nests at most 10 calls."""
    whole = f"SELECT {replacing(text, PAIRS[:10])} AS bare"
    for at in range(10, len(PAIRS), 10):
        whole = f"SELECT {replacing('bare', PAIRS[at : at + 10])} AS bare FROM ({whole})"
    usual = replacing(text, [pair for pair in PAIRS if pair[0] in " -أإآةىئؤ"])
    return f"CASE WHEN {text} GLOB '*[\u0640\u064b-\u200c]*' THEN ({whole}) ELSE {usual} END"


def replace_triggers(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for name, table, columns in INDEXES if schema_editor.connection.vendor == "sqlite" else ():
        text = " || ".join(["'|'", *(f"{column} || '|'" for column in columns)])
        is_full = f"(SELECT count(*) FROM {name}_waiting) >= 64"
        trigger = f"""CREATE TRIGGER {name}_added AFTER INSERT ON {table} BEGIN
            INSERT OR IGNORE INTO {name}_waiting VALUES (new.id);
            INSERT INTO {name} (rowid, text) SELECT id, {folded(text)} FROM {table}
                WHERE id IN {name}_waiting ORDER BY 1
                LIMIT CASE WHEN {is_full} THEN -1 ELSE 0 END;
            DELETE FROM {name}_waiting WHERE {is_full};
            END"""
        # An earlier migration of this upgrade may have dropped it. `lookup/repair.py` then finds
        # the table's other triggers missing, and builds the index again.
        schema_editor.execute(f"DROP TRIGGER IF EXISTS {name}_added")
        schema_editor.execute(trigger, None)


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("backoffice", "0005_company_index")]

    operations = [migrations.RunPython(replace_triggers)]
