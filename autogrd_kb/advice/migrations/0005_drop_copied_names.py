from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("advice", "0004_names_to_references")]

    operations = [migrations.RemoveField(model_name="recommendation", name="algorithms")]
