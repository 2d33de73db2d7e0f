import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0005_former_names"), ("evaluations", "0005_events")]

    operations = [
        migrations.AddField(
            model_name="recipeversion",
            name="dataset",
            field=models.ForeignKey(
                blank=True,
                help_text="The one that it was registered for, with which it is shared or private.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="datasets.dataset",
            ),
        ),
    ]
