from django.db import migrations, models


def _id() -> "models.BigAutoField[int, int]":
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    initial = True
    compatible = True

    operations = [
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", _id()),
                ("holder", models.UUIDField()),
                ("until", models.DateTimeField()),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Unsent",
            fields=[
                ("id", _id()),
                ("event_id", models.UUIDField()),
                ("event_type", models.CharField(max_length=40)),
                ("subject", models.CharField(max_length=40)),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField()),
            ],
        ),
    ]
