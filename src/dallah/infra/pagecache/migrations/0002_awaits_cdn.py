from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("pagecache", "0001_initial")]

    operations = [
        migrations.AddField("purge", "awaits_cdn", models.BooleanField(db_default=False)),
    ]
