import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_keep_exceptions_for_admins"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="checkpoint",
            field=models.JSONField(
                blank=True, default=dict, help_text="What an attempt leaves for the next one."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="parent",
            field=models.ForeignKey(
                blank=True,
                help_text="The job that handed this one out.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parts",
                to="jobs.job",
            ),
        ),
        migrations.AddField(
            model_name="process",
            name="slots",
            field=models.PositiveSmallIntegerField(
                default=1, help_text="Jobs that it runs at a time."
            ),
        ),
    ]
