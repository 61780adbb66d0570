from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CREATE = {
    "sqlite": [
        # The ascii tokenizer splits on spaces and leaves every other script alone.
        """CREATE VIRTUAL TABLE search_index USING fts5(
            names, terms, content='search_document', content_rowid='id',
            tokenize='ascii', detail='column')""",
        """CREATE TRIGGER search_added AFTER INSERT ON search_document BEGIN
            INSERT INTO search_index(rowid, names, terms) VALUES (new.id, new.names, new.terms);
        END""",
        """CREATE TRIGGER search_removed AFTER DELETE ON search_document BEGIN
            INSERT INTO search_index(search_index, rowid, names, terms)
            VALUES ('delete', old.id, old.names, old.terms);
        END""",
    ],
    "postgresql": [
        f"CREATE INDEX search_{column} ON search_document "
        f"USING gin (array_to_tsvector(string_to_array({column}, ' ')))"
        for column in ("names", "terms")
    ],
}


def create_index(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("names", models.TextField()),
                ("terms", models.TextField()),
            ],
        ),
        migrations.RunPython(create_index),
    ]
