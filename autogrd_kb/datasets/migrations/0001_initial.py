import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import autogrd_kb.datasets.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=200)),
                (
                    "task",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("classification", "Classification"),
                            ("regression", "Regression"),
                        ],
                        max_length=16,
                    ),
                ),
                ("target", models.TextField(blank=True)),
                (
                    "visibility",
                    models.CharField(
                        choices=[("team", "Team"), ("private", "Private")],
                        default="team",
                        max_length=8,
                    ),
                ),
                (
                    "group",
                    models.CharField(
                        blank=True,
                        help_text="Relatives, such as monthly snapshots, share one and count as one dataset.",
                        max_length=200,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("upload", "Uploaded"),
                            ("profile", "Profile only"),
                            ("corpus", "Imported"),
                            ("starter", "Starter pack"),
                        ],
                        default="upload",
                        max_length=8,
                    ),
                ),
                ("source", models.TextField(blank=True, help_text="Where the table comes from.")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("ready", "Ready"), ("failed", "Failed")],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "file",
                    models.FileField(blank=True, upload_to=autogrd_kb.datasets.models._stored_name),
                ),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("file_size", models.BigIntegerField(blank=True, null=True)),
                (
                    "file_hash",
                    models.CharField(blank=True, help_text="Of the bytes as sent.", max_length=64),
                ),
                (
                    "options",
                    models.JSONField(
                        blank=True, default=dict, help_text="How the user said to read it."
                    ),
                ),
                (
                    "reading",
                    models.PositiveIntegerField(
                        default=1,
                        help_text="Rises with each correction, so that work on an older one is dropped.",
                    ),
                ),
                ("rows", models.BigIntegerField(blank=True, null=True)),
                ("features", models.PositiveIntegerField(blank=True, null=True)),
                ("classes", models.PositiveIntegerField(blank=True, null=True)),
                ("columns", models.JSONField(blank=True, default=list)),
                ("layout", models.JSONField(blank=True, default=dict)),
                ("warnings", models.JSONField(blank=True, default=list)),
                ("content_hash", models.CharField(blank=True, db_index=True, max_length=128)),
                ("schema_hash", models.CharField(blank=True, db_index=True, max_length=128)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="datasets",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("classification", "Classification"),
                            ("regression", "Regression"),
                        ],
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="DatasetProfile",
            fields=[
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="profile",
                        serialize=False,
                        to="datasets.dataset",
                    ),
                ),
                ("data", models.JSONField()),
                ("embedding", models.BinaryField(null=True)),
                ("embedding_version", models.PositiveIntegerField(blank=True, null=True)),
                ("computed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "profile",
            },
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin", "starter")),
                fields=("name",),
                name="starter_name_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(("name", ""), _negated=True), name="dataset_named"
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(("visibility__in", ["team", "private"])),
                name="dataset_visibility_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["pending", "ready", "failed"])),
                name="dataset_status_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("task__in", ["classification", "regression"]),
                    models.Q(("task", ""), models.Q(("status", "ready"), _negated=True)),
                    _connector="OR",
                ),
                name="ready_dataset_has_task",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.CheckConstraint(
                condition=models.Q(("error", ""), ("status", "failed"), _negated=True),
                name="failed_dataset_has_reason",
            ),
        ),
    ]
