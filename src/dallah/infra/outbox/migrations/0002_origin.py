from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("outbox", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="origin",
            field=models.CharField(max_length=200, null=True),
        ),
    ]
