from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("backups", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="backupstate",
            name="tried_at",
            field=models.DateTimeField(null=True),
        ),
    ]
