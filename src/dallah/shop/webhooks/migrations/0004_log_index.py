import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("webhooks", "0003_find_approvers"),
    ]

    operations = [
        migrations.AlterField(
            model_name="delivery",
            name="endpoint",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="deliveries",
                to="webhooks.endpoint",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["endpoint", "id"], name="delivery_by_endpoint"),
        ),
    ]
