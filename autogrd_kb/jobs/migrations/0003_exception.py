from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_open_kinds")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="exception",
            field=models.TextField(blank=True, help_text="For admins: it may quote anything."),
        ),
    ]
