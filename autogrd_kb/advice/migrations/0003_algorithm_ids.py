from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("advice", "0002_base_rates")]

    operations = [
        migrations.AddField(
            model_name="recommendation",
            name="algorithm_ids",
            field=models.JSONField(default=list, help_text="Best first."),
        ),
    ]
