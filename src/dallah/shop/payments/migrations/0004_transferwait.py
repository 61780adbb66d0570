from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0003_refund_refunded_before_refund_sends_refund_sent_at_and_more"),
    ]

    operations = [
        migrations.CreateModel(
            name="TransferWait",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("days", models.PositiveSmallIntegerField(default=7, null=True)),
            ],
        ),
    ]
