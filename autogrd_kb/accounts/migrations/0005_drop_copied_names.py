from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_names_to_references")]

    operations = [
        migrations.RemoveField(model_name="auditevent", name="subject"),
        migrations.RemoveField(model_name="auditevent", name="detail"),
    ]
