from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_names_to_references"),  # it reads entries
        ("imports", "0002_entries_to_events"),
    ]

    operations = [migrations.DeleteModel(name="Entry")]
