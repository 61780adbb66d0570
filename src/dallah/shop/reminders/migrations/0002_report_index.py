from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("reminders", "0001_initial")]

    operations = [
        migrations.AddIndex(
            model_name="reminder",
            index=models.Index(
                fields=["state", "kind", "sent_at", "variant"], name="reminder_report"
            ),
        ),
    ]
