from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fits", "0007_find_outdated_models"),
    ]

    operations = [
        migrations.AddField(
            model_name="fittedmodel",
            name="holdout",
            field=models.FileField(
                blank=True,
                help_text="Labelled rows that its score is reported on.",
                upload_to="fits",
            ),
        ),
    ]
