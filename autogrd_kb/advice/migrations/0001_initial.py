import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("evaluations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Split",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(help_text="0 is the root.")),
                ("left", models.JSONField()),
                ("right", models.JSONField()),
            ],
            options={
                "ordering": ["model_id", "position"],
            },
        ),
        migrations.CreateModel(
            name="MetaRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("conditions", models.JSONField()),
                ("favours_left", models.BooleanField()),
                ("support", models.PositiveIntegerField()),
                ("precision", models.FloatField()),
                ("held_out_precision", models.FloatField(blank=True, null=True)),
                (
                    "passed",
                    models.BooleanField(
                        help_text="Whether it held on datasets that it had not seen."
                    ),
                ),
                (
                    "split",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to="advice.split",
                    ),
                ),
            ],
            options={
                "verbose_name": "meta-rule",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StarterPack",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.CharField(blank=True, max_length=128)),
                ("left_out", models.BooleanField(default=False)),
                ("changed_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "verbose_name_plural": "starter pack",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_starter_pack")
                ],
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("method", models.TextField(help_text="What `auto` uses, in words.")),
                ("artefact", models.BinaryField()),
                (
                    "revision",
                    models.BigIntegerField(help_text="It has seen every change up to this one."),
                ),
                (
                    "evidence_hash",
                    models.CharField(help_text="Equal if nothing has changed.", max_length=64),
                ),
                ("datasets", models.PositiveIntegerField()),
                ("groups", models.PositiveIntegerField()),
                ("results", models.PositiveIntegerField()),
                (
                    "borrowed_from",
                    models.TextField(blank=True, help_text="The metric that lent it evidence."),
                ),
                (
                    "contested",
                    models.BooleanField(
                        default=False, help_text="Whether all methods were compared."
                    ),
                ),
                (
                    "reports",
                    models.JSONField(
                        blank=True, default=dict, help_text="Held-out figures, by level."
                    ),
                ),
                (
                    "prebuilt",
                    models.BooleanField(
                        default=False, help_text="Whether it came with the starter."
                    ),
                ),
                ("train_seconds", models.FloatField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("served", models.BooleanField(default=False)),
                (
                    "pinned",
                    models.BooleanField(
                        default=False, help_text="A newer model does not replace it."
                    ),
                ),
                ("damaged", models.BooleanField(default=False)),
                (
                    "metric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="models",
                        to="evaluations.metric",
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="split",
            name="model",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="splits",
                to="advice.trainedmodel",
            ),
        ),
        migrations.CreateModel(
            name="Recommendation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(max_length=16)),
                (
                    "model_version",
                    models.PositiveIntegerField(help_text="Outlives the model, which is pruned."),
                ),
                ("families", models.JSONField(help_text="Names, best first.")),
                ("algorithms", models.JSONField(help_text="Names, best first.")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recommendations",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "metric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluations.metric",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="recommendations",
                        to="advice.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(
                fields=("metric", "version"), name="model_version_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("served", True)), fields=("metric",), name="one_served_model"
            ),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.CheckConstraint(
                condition=models.Q(("pinned", True), ("served", False), _negated=True),
                name="pinned_model_is_served",
            ),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.CheckConstraint(
                condition=models.Q(("damaged", True), ("served", True), _negated=True),
                name="damaged_model_is_not_served",
            ),
        ),
        migrations.AddConstraint(
            model_name="split",
            constraint=models.UniqueConstraint(fields=("model", "position"), name="split_unique"),
        ),
    ]
