from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0005_former_names")]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="group_changed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
