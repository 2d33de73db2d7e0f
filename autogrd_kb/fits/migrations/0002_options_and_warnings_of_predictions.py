from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fits", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="prediction",
            name="kept_columns",
            field=models.JSONField(blank=True, default=list, help_text="Copied to the output."),
        ),
        migrations.AddField(
            model_name="prediction",
            name="options",
            field=models.JSONField(
                blank=True, default=dict, help_text="How the user said to read it."
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="warnings",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
