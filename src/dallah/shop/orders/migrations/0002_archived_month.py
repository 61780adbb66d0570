from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("orders", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="ArchivedMonth",
            fields=[
                ("month", models.CharField(max_length=7, primary_key=True, serialize=False)),
                ("first_id", models.UUIDField()),
                ("end_id", models.UUIDField()),
                ("orders", models.PositiveBigIntegerField()),
                ("last_event_at", models.DateTimeField(null=True)),
                ("file", models.CharField(max_length=100)),
                ("sha256", models.CharField(max_length=64)),
            ],
        ),
    ]
