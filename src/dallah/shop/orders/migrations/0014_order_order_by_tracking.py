from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("orders", "0013_bookings"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("tracking_number", ""), _negated=True),
                fields=["tracking_number"],
                name="order_by_tracking",
            ),
        ),
    ]
