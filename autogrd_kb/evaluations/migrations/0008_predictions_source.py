from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0005_former_names"),
        ("evaluations", "0007_find_datasets_of_recipes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(model_name="evaluation", name="submitted_key_unique"),
        migrations.RemoveConstraint(model_name="evaluation", name="derived_key_unique"),
        migrations.AlterField(
            model_name="evaluation",
            name="source",
            field=models.CharField(
                choices=[
                    ("submitted", "Submitted"),
                    ("predictions", "Computed from predictions"),
                    ("imported", "Imported"),
                    ("runner", "Run by a worker"),
                    ("fit", "Measured while a model was built"),
                    ("starter", "Starter pack"),
                ],
                default="submitted",
                max_length=16,
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("source", "submitted"), ("source", "predictions"), _connector="OR"),
                    models.Q(("key", ""), _negated=True),
                ),
                fields=("key", "dataset", "metric", "algorithm", "submitter"),
                name="submitted_key_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(
                        ("source", "submitted"),
                        ("source", "predictions"),
                        _connector="OR",
                        _negated=True,
                    ),
                    models.Q(("key", ""), _negated=True),
                ),
                fields=("key", "dataset", "metric", "algorithm"),
                name="derived_key_unique",
            ),
        ),
    ]
