import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Family",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("classification", "Classification"),
                            ("regression", "Regression"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.SlugField()),
                ("title", models.CharField(max_length=100)),
                ("aliases", models.JSONField(blank=True, default=list)),
            ],
            options={
                "verbose_name_plural": "families",
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("task", "name"), name="family_unique"),
                    models.CheckConstraint(
                        condition=models.Q(("task__in", ["classification", "regression"])),
                        name="family_task_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Algorithm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("classification", "Classification"),
                            ("regression", "Regression"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "key",
                    models.TextField(
                        editable=False, help_text="The form in which names are compared."
                    ),
                ),
                (
                    "aliases",
                    models.JSONField(blank=True, default=list, help_text="A list of other names."),
                ),
                ("description", models.TextField(blank=True)),
                ("built_in", models.BooleanField(default=False)),
                (
                    "runnable",
                    models.BooleanField(default=False, help_text="Whether it is in the catalogue."),
                ),
                ("interpretable", models.BooleanField(default=False)),
                ("fast_to_predict", models.BooleanField(default=False)),
                (
                    "library",
                    models.ForeignKey(
                        blank=True,
                        help_text="The library estimator that a catalogue configuration sets up.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="configurations",
                        to="evaluations.algorithm",
                    ),
                ),
                (
                    "family",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="algorithms",
                        to="evaluations.family",
                    ),
                ),
            ],
            options={
                "ordering": ["task", "name"],
            },
        ),
        migrations.CreateModel(
            name="Metric",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("title", models.CharField(blank=True, max_length=100)),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("classification", "Classification"),
                            ("regression", "Regression"),
                        ],
                        max_length=16,
                    ),
                ),
                ("higher_is_better", models.BooleanField()),
                ("minimum", models.FloatField(blank=True, null=True)),
                ("maximum", models.FloatField(blank=True, null=True)),
                ("aliases", models.JSONField(blank=True, default=list)),
                ("built_in", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("task__in", ["classification", "regression"])),
                        name="metric_task_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("minimum", None),
                            ("maximum", None),
                            ("minimum__lt", models.F("maximum")),
                            _connector="OR",
                        ),
                        name="metric_range_in_order",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.FloatField(blank=True, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "ok"),
                            ("failed", "failed"),
                            ("timeout", "timeout"),
                            ("out-of-memory", "out-of-memory"),
                        ],
                        default="ok",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "params",
                    models.TextField(
                        blank=True, help_text="Canonical JSON: equal text marks a repeat."
                    ),
                ),
                ("protocol", models.CharField(blank=True, max_length=200)),
                ("fit_seconds", models.FloatField(blank=True, null=True)),
                (
                    "rows",
                    models.BigIntegerField(
                        blank=True, help_text="The rows that one fit used.", null=True
                    ),
                ),
                (
                    "flag",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("disagrees", "Disagrees with a repeat of the same run"),
                            ("too-good", "Looks too good"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("submitted", "Submitted"),
                            ("imported", "Imported"),
                            ("runner", "Run by a worker"),
                            ("starter", "Starter pack"),
                        ],
                        default="submitted",
                        max_length=16,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        blank=True, help_text="Makes a retry harmless.", max_length=200
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("retracted_at", models.DateTimeField(blank=True, null=True)),
                ("retraction_reason", models.TextField(blank=True)),
                (
                    "algorithm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="evaluations.algorithm",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "retracted_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "submitter",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "metric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="evaluations.metric",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddConstraint(
            model_name="algorithm",
            constraint=models.UniqueConstraint(fields=("task", "key"), name="algorithm_unique"),
        ),
        migrations.AddConstraint(
            model_name="algorithm",
            constraint=models.CheckConstraint(
                condition=models.Q(("task__in", ["classification", "regression"])),
                name="algorithm_task_known",
            ),
        ),
        migrations.AddIndex(
            model_name="evaluation",
            index=models.Index(fields=["dataset", "metric"], name="evaluation_dataset_metric"),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", "submitted"), models.Q(("key", ""), _negated=True)),
                fields=("dataset", "metric", "algorithm", "submitter", "key"),
                name="submitted_key_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("source", "submitted"), _negated=True),
                    models.Q(("key", ""), _negated=True),
                ),
                fields=("dataset", "metric", "algorithm", "key"),
                name="derived_key_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("status", "ok"),
                        ("value__isnull", False),
                        ("value__range", (-1e300, 1e300)),
                    ),
                    models.Q(
                        ("status__in", ["failed", "timeout", "out-of-memory"]), ("value", None)
                    ),
                    _connector="OR",
                ),
                name="only_a_finished_run_has_a_value",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.CheckConstraint(
                condition=models.Q(("fit_seconds", None), ("fit_seconds__gte", 0), _connector="OR"),
                name="fit_seconds_not_negative",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("retracted_at", None),
                    models.Q(("retraction_reason", ""), _negated=True),
                    _connector="OR",
                ),
                name="retraction_has_reason",
            ),
        ),
    ]
