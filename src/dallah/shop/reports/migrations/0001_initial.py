from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Coverage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("basis", models.TextField()),
                ("since", models.UUIDField()),
                ("recent_since", models.UUIDField()),
            ],
        ),
        migrations.CreateModel(
            name="AccountSums",
            fields=[
                ("orders", models.BigIntegerField()),
                ("spent", models.BigIntegerField()),
                ("last_number", models.BigIntegerField()),
                ("last_at", models.BigIntegerField()),
                ("phone", models.CharField(max_length=20)),
                ("email", models.TextField()),
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["last_number", "last_at"], name="accountsums_by_number"),
                    models.Index(fields=["last_at"], name="accountsums_by_time"),
                    models.Index(fields=["orders", "last_number"], name="accountsums_by_orders"),
                    models.Index(fields=["spent", "last_number"], name="accountsums_by_spent"),
                    models.Index(fields=["phone"], name="account_phone"),
                ],
            },
        ),
        migrations.CreateModel(
            name="GuestSums",
            fields=[
                ("orders", models.BigIntegerField()),
                ("spent", models.BigIntegerField()),
                ("last_number", models.BigIntegerField()),
                ("last_at", models.BigIntegerField()),
                ("phone", models.CharField(max_length=20)),
                ("email", models.TextField()),
                ("key", models.CharField(max_length=20, primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["last_number", "last_at"], name="guestsums_by_number"),
                    models.Index(fields=["last_at"], name="guestsums_by_time"),
                    models.Index(fields=["orders", "last_number"], name="guestsums_by_orders"),
                    models.Index(fields=["spent", "last_number"], name="guestsums_by_spent"),
                    models.Index(fields=["email"], name="guest_email"),
                ],
            },
        ),
        migrations.CreateModel(
            name="SummedOrder",
            fields=[
                ("order_id", models.UUIDField(primary_key=True, serialize=False)),
                ("facts", models.TextField()),
                ("buyer", models.CharField(max_length=20)),
                ("number", models.BigIntegerField()),
                ("placed_at", models.BigIntegerField()),
                ("spent", models.BigIntegerField()),
                ("phone", models.CharField(max_length=20)),
                ("email", models.TextField()),
            ],
            options={
                "indexes": [models.Index(fields=["buyer"], name="summed_order_by_buyer")],
            },
        ),
        migrations.CreateModel(
            name="SumRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("step", models.CharField(max_length=10)),
                ("start", models.CharField(max_length=10)),
                ("key", models.TextField()),
                ("amount0", models.BigIntegerField(default=0)),
                ("amount1", models.BigIntegerField(default=0)),
                ("amount2", models.BigIntegerField(default=0)),
                ("amount3", models.BigIntegerField(default=0)),
                ("amount4", models.BigIntegerField(default=0)),
                ("amount5", models.BigIntegerField(default=0)),
                ("amount6", models.BigIntegerField(default=0)),
                ("amount7", models.BigIntegerField(default=0)),
                ("amount8", models.BigIntegerField(default=0)),
                ("amount9", models.BigIntegerField(default=0)),
                ("amount10", models.BigIntegerField(default=0)),
                ("amount11", models.BigIntegerField(default=0)),
                ("amount12", models.BigIntegerField(default=0)),
                ("amount13", models.BigIntegerField(default=0)),
                ("amount14", models.BigIntegerField(default=0)),
                ("amount15", models.BigIntegerField(default=0)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("step", "recent")),
                        fields=["step", "-amount0", "-amount1", "key"],
                        name="sum_best_sellers",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "step", "start", "key"), name="one_sum")
                ],
            },
        ),
    ]
