import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("invoices", "0001_initial")]
    # SQLite makes the table anew, which would lose the indexes and triggers that this one adds.
    run_before = [("backoffice", "0001_indexes")]

    operations = [
        migrations.AlterField(
            model_name="invoice",
            name="order",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="invoices",
                to="orders.order",
            ),
        ),
    ]
