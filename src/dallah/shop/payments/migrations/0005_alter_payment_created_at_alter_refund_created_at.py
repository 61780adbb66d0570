from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("payments", "0004_transferwait"),
    ]

    operations = [
        migrations.AlterField(
            model_name="payment",
            name="created_at",
            field=models.DateTimeField(db_index=True),
        ),
        migrations.AlterField(
            model_name="refund",
            name="created_at",
            field=models.DateTimeField(db_index=True),
        ),
    ]
