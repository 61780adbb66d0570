from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0002_store_cod_enabled_store_cod_expire_days_and_more"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="store",
            name="shipping_fee",
        ),
    ]
