"""A dataset in JSON, on its way in and out."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from autogrd_kb.api.access import user_of
from autogrd_kb.api.endpoints.jobs import JobSerializer
from autogrd_kb.api.fields import ProfileField, StrictSerializer, TextMappingField, described
from autogrd_kb.datasets import relatives
from autogrd_kb.datasets.models import NAME_LENGTH, TASKS, Dataset, Visibility
from autogrd_kb.datasets.privacy import privacy_warnings
from autogrd_kb.groups.notices import dependent_models
from autogrd_kb.jobs.models import Job, JobKind
from ranking.tables import Column, ColumnType
from ranking.tables.split import SPLITS


class DatasetSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username", allow_null=True)
    has_file = serializers.BooleanField()
    as_of = serializers.DateField(source="date", help_text="Its place in its group.")
    tags = serializers.ListField(source="tag_names", child=serializers.CharField())

    class Meta:
        model = Dataset
        fields = [
            "id",
            "name",
            "status",
            "error",
            "task",
            "target",
            "rows",
            "features",
            "classes",
            "group",
            "as_of",
            "visibility",
            "owner",
            "origin",
            "source",
            "tags",
            "notes",
            "has_file",
            "file_name",
            "file_size",
            "created_at",
        ]
        validators: list[Any] = []


class DatasetDetailSerializer(DatasetSerializer):
    options = described(dict[str, Any])
    layout = described(dict[str, Any])
    columns = described(list[Column])
    warnings = serializers.SerializerMethodField()
    duplicate_of = serializers.SerializerMethodField(help_text="An earlier copy of the table.")
    offered_group = serializers.SerializerMethodField(
        help_text="The group of an earlier dataset with the same columns and target."
    )
    learned_by = serializers.SerializerMethodField(
        help_text="The models that go private, and are deleted, with it."
    )
    job = serializers.SerializerMethodField(help_text="The latest job to profile it.")

    class Meta(DatasetSerializer.Meta):
        fields = [
            *DatasetSerializer.Meta.fields,
            *["options", "layout", "columns", "warnings", "duplicate_of", "offered_group", "job"],
            "learned_by",
        ]

    def get_warnings(self, dataset: Dataset) -> list[str]:
        kept_private = self.context.get("kept_private", False)
        return [*privacy_warnings(dataset, kept_private=kept_private), *dataset.warnings]

    def get_learned_by(self, dataset: Dataset) -> dict[str, Any]:
        found = dependent_models(user_of(self.context["request"]), dataset)
        return {"in_use": found.in_use, "others": found.others, "notice": found.notice}

    def get_duplicate_of(self, dataset: Dataset) -> int | None:
        original = relatives.duplicate_of(user_of(self.context["request"]), dataset)
        return original.pk if original else None

    def get_offered_group(self, dataset: Dataset) -> str | None:
        return relatives.offered_group(user_of(self.context["request"]), dataset)

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, dataset: Dataset) -> Any:
        job = (
            Job.objects.filter(dataset=dataset, kind=JobKind.PROFILE)
            .select_related("owner")
            .first()
        )
        return JobSerializer(job, context=self.context).data if job else None


def _optional_text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_null=True, **options)


class DetailsChangeSerializer(StrictSerializer):
    """The fields of `Details`."""

    name = serializers.CharField(max_length=NAME_LENGTH, required=False)
    group = serializers.CharField(max_length=NAME_LENGTH, required=False, allow_blank=True)
    as_of = serializers.DateField(
        required=False, allow_null=True, help_text="Null: its latest row's date, or its upload's."
    )
    visibility = serializers.ChoiceField(Visibility.values, required=False)
    source = serializers.CharField(max_length=2_000, required=False, allow_blank=True)  # type: ignore[assignment]
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)
    notes = serializers.CharField(required=False, allow_blank=True)


class CellOptionsSerializer(StrictSerializer):
    decimal = _optional_text()
    day_first = serializers.BooleanField(required=False, allow_null=True)
    missing = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="More spellings of a gap."
    )


class FileOptionsSerializer(CellOptionsSerializer):
    delimiter = _optional_text(trim_whitespace=False)
    encoding = _optional_text()
    header = serializers.BooleanField(required=False, allow_null=True)
    sheet = _optional_text()


class DatasetChangeSerializer(DetailsChangeSerializer, FileOptionsSerializer):
    """With the fields of `ReadOptions`. Null leaves a matter to the reader."""

    target = serializers.CharField(required=False, trim_whitespace=False)
    task = serializers.ChoiceField(TASKS, required=False, allow_null=True)
    column_types = TextMappingField(
        required=False, help_text=f"By column: {', '.join(ColumnType)} or ignore."
    )
    positive_class = _optional_text()
    time_column = _optional_text()
    group_column = _optional_text()
    split = serializers.ChoiceField(
        SPLITS, required=False, allow_null=True, help_text="`random` always shuffles the folds."
    )


class TableUploadSerializer(DatasetChangeSerializer):
    file = serializers.FileField(allow_empty_file=True)
    target = serializers.CharField(trim_whitespace=False, help_text="The column to predict.")


class ProfileUploadSerializer(DetailsChangeSerializer):
    profile = ProfileField()
    task = serializers.ChoiceField(TASKS, required=False, help_text="Must be the profile's.")
    target = serializers.CharField(required=False, help_text="Only if it is no secret.")
    content_hash = serializers.RegexField(r"^[0-9a-f]{0,128}$", default="", allow_blank=True)
    schema_hash = serializers.RegexField(r"^[0-9a-f]{0,128}$", default="", allow_blank=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        task = attrs["profile"].task
        if attrs.pop("task", task) != task:
            raise serializers.ValidationError({"task": f"The profile is of a {task} table."})
        return attrs
