import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fit_cache", "0001_initial"),
        ("jobs", "0005_parts_of_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="cachedfit",
            name="job",
            field=models.ForeignKey(
                db_constraint=False,
                help_text="Set if it serves only this job, and goes when that ends.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="jobs.job",
            ),
        ),
    ]
