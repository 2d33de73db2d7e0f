import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0005_former_names"),
        ("fits", "0002_options_and_warnings_of_predictions"),
    ]

    operations = [
        migrations.AddField(
            model_name="fittedmodel",
            name="recipe_source",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                help_text="Another dataset whose private recipe it holds, as release 1.1 allowed.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="datasets.dataset",
            ),
        ),
    ]
