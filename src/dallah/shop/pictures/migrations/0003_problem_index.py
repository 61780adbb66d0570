from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("pictures", "0002_problem_and_deletion"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="picture",
            index=models.Index(
                condition=models.Q(("problem__gt", "")),
                fields=["problem", "id"],
                name="picture_problem",
            ),
        ),
    ]
