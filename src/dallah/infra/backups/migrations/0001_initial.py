from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="BackupState",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False),
                ),
                ("watched_since", models.DateTimeField(null=True)),
                ("good_at", models.DateTimeField(null=True)),
                ("size", models.BigIntegerField(null=True)),
                ("nightly_at", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("failed_at", models.DateTimeField(null=True)),
                ("uploaded_at", models.DateTimeField(null=True)),
                ("upload_error", models.TextField(default="")),
                ("upload_failed_at", models.DateTimeField(null=True)),
            ],
        ),
    ]
