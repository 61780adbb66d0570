import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

BEFORE = {
    "sqlite": [
        "DROP TRIGGER search_added",
        "DROP TRIGGER search_removed",
        "DROP TABLE search_index",
    ],
    "postgresql": [],
}
AFTER = {
    "sqlite": [
        # The ascii tokenizer splits on spaces and leaves every other script alone.
        """CREATE VIRTUAL TABLE search_index USING fts5(
            terms, content='search_document', content_rowid='place',
            tokenize="ascii tokenchars '._^#'", detail='none', columnsize=0)""",
        """CREATE TRIGGER search_added AFTER INSERT ON search_document BEGIN
            INSERT INTO search_index(rowid, terms) VALUES (new.place, new.terms);
        END""",
        """CREATE TRIGGER search_removed AFTER DELETE ON search_document BEGIN
            INSERT INTO search_index(search_index, rowid, terms)
            VALUES ('delete', old.place, old.terms);
        END""",
    ],
    "postgresql": [
        """ALTER TABLE search_document ADD vector tsvector
            GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED""",
        # The planner must know which words are common, beyond the first thousand.
        "ALTER TABLE search_document ALTER vector SET STATISTICS 300",
        # Every search reads the whole pending list.
        """CREATE INDEX search_vector ON search_document USING gin (vector)
            WITH (gin_pending_list_limit = 256)""",
        # Byte order, as on SQLite, so that the words with one prefix are one range.
        """ALTER TABLE search_word
            ALTER stem TYPE text COLLATE "C", ALTER term TYPE text COLLATE "C" """,
    ],
}
# Version 0 marks each product as one to index again.
CARRY_OVER = """INSERT INTO search_document (id, place, version, names, terms)
    SELECT id, id, 0, '', '' FROM search_earlier ORDER BY id"""


def set_aside(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in BEFORE[schema_editor.connection.vendor]:
        schema_editor.execute(statement)
    schema_editor.execute("CREATE TABLE search_earlier AS SELECT id FROM search_document")


def create_index(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in AFTER[schema_editor.connection.vendor]:
        schema_editor.execute(statement)
    schema_editor.execute(CARRY_OVER)
    schema_editor.execute("DROP TABLE search_earlier")


def _id() -> "models.BigAutoField[int, int]":
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RunPython(set_aside),
        migrations.DeleteModel(name="Document"),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("place", models.BigIntegerField(unique=True)),
                ("version", models.PositiveSmallIntegerField(db_index=True)),
                ("names", models.TextField()),
                ("terms", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Word",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "stem",
                        "term",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("stem", models.TextField()),
                ("term", models.TextField()),
                ("doubt", models.PositiveSmallIntegerField()),
            ],
            options={"indexes": [models.Index(fields=["term"], name="word_by_term")]},
        ),
        migrations.CreateModel(
            name="Synonyms",
            fields=[("id", _id()), ("phrases", models.JSONField(default=list))],
        ),
        migrations.CreateModel(
            name="SynonymKey",
            fields=[
                ("id", _id()),
                ("key", models.TextField(db_index=True)),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="search.synonyms",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Miss",
            fields=[
                ("id", _id()),
                ("key", models.CharField(max_length=300, unique=True)),
                ("query", models.CharField(max_length=100)),
                ("count", models.PositiveBigIntegerField()),
                ("last_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.RunPython(create_index),
    ]
