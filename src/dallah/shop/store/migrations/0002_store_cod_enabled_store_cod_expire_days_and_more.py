import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pictures", "0001_initial"),
        ("store", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="store",
            name="cod_enabled",
            field=models.BooleanField(default=True, verbose_name="Accept cash on delivery"),
        ),
        migrations.AddField(
            model_name="store",
            name="cod_expire_days",
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="store",
            name="cod_fee",
            field=models.PositiveBigIntegerField(default=0, verbose_name="Cash on delivery fee"),
        ),
        migrations.AddField(
            model_name="store",
            name="cod_max",
            field=models.PositiveBigIntegerField(
                blank=True, null=True, verbose_name="Largest cash order"
            ),
        ),
        migrations.AddField(
            model_name="store",
            name="cod_remind_hours",
            field=models.PositiveSmallIntegerField(blank=True, default=24, null=True),
        ),
        migrations.AddField(
            model_name="store",
            name="colour",
            field=models.CharField(default="#1f4a3d", max_length=7, verbose_name="Main colour"),
        ),
        migrations.AddField(
            model_name="store",
            name="invoices_enabled",
            field=models.BooleanField(default=True, verbose_name="Issue invoices"),
        ),
        migrations.AddField(
            model_name="store",
            name="logo",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="pictures.picture",
            ),
        ),
        migrations.AddField(
            model_name="store",
            name="registration_number",
            field=models.CharField(
                blank=True, max_length=30, verbose_name="Commercial registration"
            ),
        ),
        migrations.AddField(
            model_name="store",
            name="seller_address",
            field=models.CharField(blank=True, max_length=300, verbose_name="Seller's address"),
        ),
        migrations.AddField(
            model_name="store",
            name="seller_name",
            field=models.CharField(blank=True, max_length=127, verbose_name="Seller's legal name"),
        ),
        migrations.AddField(
            model_name="store",
            name="tax_shipping",
            field=models.BooleanField(default=True, verbose_name="Charge VAT on shipping and fees"),
        ),
        migrations.AddField(
            model_name="store",
            name="vat_number",
            field=models.CharField(blank=True, max_length=30, verbose_name="VAT number"),
        ),
        migrations.AddField(
            model_name="store",
            name="whatsapp",
            field=models.CharField(blank=True, max_length=20, verbose_name="WhatsApp number"),
        ),
    ]
