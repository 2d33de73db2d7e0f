from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("webhooks", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="webhook",
            name="disabled_at",
            field=models.DateTimeField(
                blank=True, help_text="When the receiver answered 410 Gone.", null=True
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="name",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
        migrations.AddField(
            model_name="webhook",
            name="paused_until",
            field=models.DateTimeField(
                blank=True, help_text="After a Retry-After, or a timeout.", null=True
            ),
        ),
    ]
