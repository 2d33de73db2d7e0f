from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_identity_and_open_actions")]

    operations = [
        migrations.AddField(
            model_name="auditevent",
            name="subject_parts",
            field=models.JSONField(default=list, help_text="What was acted on."),
        ),
        migrations.AddField(
            model_name="auditevent",
            name="detail_parts",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.CreateModel(
            name="DeletedRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=100)),
                ("record_id", models.BigIntegerField()),
                ("name", models.TextField()),
                (
                    "merged_into",
                    models.BigIntegerField(
                        blank=True, help_text="The id of the record that took its place.", null=True
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("model", "record_id"), name="deleted_once")
                ]
            },
        ),
    ]
