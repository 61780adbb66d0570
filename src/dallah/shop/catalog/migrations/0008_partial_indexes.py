from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("catalog", "0007_reviews_and_reminders"),
        ("pictures", "0002_problem_and_deletion"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="product",
            index=models.Index(
                condition=models.Q(("taxable", False)), fields=["id"], name="product_untaxed"
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                condition=models.Q(
                    ("sort_price__lt", models.F("price")),
                    ("compare_at__gt", models.F("price")),
                    _connector="OR",
                ),
                fields=["product"],
                name="variant_reduced",
            ),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(
                condition=models.Q(("taxable", False)), fields=["product"], name="variant_untaxed"
            ),
        ),
    ]
