"""A new shop is Saudi and can take an order at once, so it starts with one flat rate."""

from django.apps.registry import Apps
from django.db import migrations


def add_first_rate(apps: Apps, schema_editor: object) -> None:
    apps.get_model("pricing", "ShippingRate").objects.create(
        name="توصيل عادي", name_en="Standard delivery", country_code="SA", fee=2500
    )


class Migration(migrations.Migration):
    dependencies = [("pricing", "0001_initial")]
    operations = [migrations.RunPython(add_first_rate)]
