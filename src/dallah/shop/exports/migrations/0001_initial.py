import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ExportFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=200)),
                ("query", models.TextField()),
                ("actor", models.CharField(max_length=254)),
                ("language", models.CharField(max_length=2)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Being prepared"),
                            ("ready", "Ready to download"),
                            ("failed", "Could not be prepared"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(default="")),
                ("token", models.CharField(default="", max_length=32)),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("name", models.CharField(max_length=100)),
                ("content_type", models.CharField(max_length=100)),
                ("version", models.CharField(default="", max_length=32)),
                ("parts", models.PositiveIntegerField(default=0)),
                ("size", models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
