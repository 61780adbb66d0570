from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("customers", "0005_phone_sign_in"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="consent",
            index=models.Index(
                condition=models.Q(("is_granted", True)),
                fields=["channel", "address"],
                name="consent_granted",
            ),
        ),
    ]
