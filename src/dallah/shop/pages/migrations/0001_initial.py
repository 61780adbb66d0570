import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ContentPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        blank=True, max_length=120, unique=True, verbose_name="Name in the address"
                    ),
                ),
                ("title", models.CharField(max_length=100, verbose_name="Page title")),
                (
                    "title_en",
                    models.CharField(
                        blank=True, max_length=100, verbose_name="Page title in English"
                    ),
                ),
                ("body", models.TextField(blank=True, verbose_name="Page text")),
                ("body_en", models.TextField(blank=True, verbose_name="Page text in English")),
                (
                    "is_published",
                    models.BooleanField(default=True, verbose_name="Show in the shop"),
                ),
                ("position", models.PositiveIntegerField(default=0, verbose_name="Position")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["position", "pk"],
            },
        ),
    ]
