from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("bulk_edits", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="bulkedit",
            name="prepared",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="bulkedit",
            name="selected",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
    ]
