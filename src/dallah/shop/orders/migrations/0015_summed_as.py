from django.db import migrations, models
from django.db.models.functions import Cast, Length


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("orders", "0014_order_order_by_tracking"),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="summed_as",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(
                    models.Func(
                        "summed_as",
                        models.Func(
                            Cast("version", models.TextField()),
                            Cast("credited", models.TextField()),
                            Cast("refunded", models.TextField()),
                            Cast(
                                models.Func("customer_id", template="coalesce(%(expressions)s, 0)"),
                                models.TextField(),
                            ),
                            Cast(Length("phone"), models.TextField()),
                            arg_joiner=" || ' ' || ",
                            output_field=models.TextField(),
                            template="(%(expressions)s)",
                        ),
                        arg_joiner=" = ",
                        output_field=models.BooleanField(),
                        template="(nullif(%(expressions)s, false) IS NULL)",
                    )
                ),
                fields=["id"],
                name="order_unsummed",
            ),
        ),
    ]
