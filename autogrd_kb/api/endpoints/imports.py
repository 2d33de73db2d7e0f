from dataclasses import asdict, dataclass
from typing import Any, Self

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.evaluations import (
    ReceiptSerializer,
    RetractedSerializer,
    RetractionSerializer,
)
from autogrd_kb.api.errors import listed
from autogrd_kb.api.fields import StrictSerializer, TextMappingField, described
from autogrd_kb.api.parsers import MultiPartParser
from autogrd_kb.datasets.files import local_copy
from autogrd_kb.datasets.models import NAME_LENGTH
from autogrd_kb.evaluations.checks import one_line
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.evaluations.receipts import SubmissionOutcome
from autogrd_kb.imports import intake
from autogrd_kb.imports.matching import Changed
from autogrd_kb.imports.models import Import
from autogrd_kb.imports.placement import Placement
from autogrd_kb.imports.retraction import restore_import, retract_import
from ranking.results import codec
from ranking.results.importers import ImportOptions, Skipped
from ranking.results.problems import Problem, RowsRefused
from ranking.results.result import Result, Status


@dataclass(frozen=True)
class PreviewRow:
    line: int | None
    dataset: str  # as the file names it
    dataset_id: int | None
    algorithm: str
    family: str | None
    metric: str
    value: float | None
    folds: tuple[float, ...]
    status: Status
    params: dict[str, Any]
    fit_seconds: float | None
    protocol: str
    key: str
    fate: intake.RowAction
    old_value: float | None

    @classmethod
    def of(cls, line: intake.PreviewLine) -> Self:
        result = line.result
        same = "algorithm family metric value folds status fit_seconds protocol key"
        return cls(
            line=result.row,
            dataset=str(result.dataset),
            dataset_id=line.dataset.pk if line.dataset else None,
            params=result.parameters,
            fate=line.fate,
            old_value=line.old_value,
            **{name: getattr(result, name) for name in same.split()},
        )


@dataclass(frozen=True)
class Destination:
    name: str  # in the file
    results: int
    id: int | None
    dataset_name: str | None
    starter: bool
    namesakes: list[int]

    @classmethod
    def of(cls, placement: Placement) -> Self:
        dataset = placement.dataset
        return cls(
            placement.name,
            placement.results,
            id=dataset.pk if dataset else None,
            dataset_name=dataset.name if dataset else None,
            starter=bool(dataset and dataset.is_starter),
            namesakes=[other.pk for other in placement.namesakes],
        )


class ResultsFileSerializer(StrictSerializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(required=False, help_text="An id or a name.")
    datasets = TextMappingField(required=False, help_text="For a name in the file, a dataset's id.")
    algorithm = serializers.CharField(required=False)
    family = serializers.CharField(required=False)
    metric = serializers.CharField(required=False)
    protocol = serializers.CharField(required=False)
    percent = serializers.BooleanField(default=False, help_text="Scores are out of 100.")
    columns = TextMappingField(required=False, help_text="By field, where the guess is wrong.")
    parameters = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Columns that hold parameters."
    )
    delimiter = serializers.CharField(required=False, trim_whitespace=False)
    encoding = serializers.CharField(required=False)
    decimal = serializers.CharField(required=False)
    sheet = serializers.CharField(required=False)
    changed = serializers.ChoiceField(
        list(map(str, Changed)),
        required=False,
        help_text="What scores are that differ from those imported before.",
    )
    dry_run = serializers.BooleanField(default=False)
    skip_unknown_datasets = serializers.BooleanField(default=False)


@extend_schema_field({"type": "array", "items": codec.schema()})
class ImportedResultsField(serializers.Field):
    def to_internal_value(self, data: Any) -> list[Result]:
        results, problems = codec.parse(data if isinstance(data, list) else [data])
        if problems:
            raise RowsRefused(problems)
        for result in results:
            one_line("key", result.key)
        return results


class TrackerRunsSerializer(StrictSerializer):
    name = serializers.CharField(help_text="Of the study or the experiment.")
    format = serializers.CharField(default="runs", max_length=NAME_LENGTH)
    results = ImportedResultsField(help_text="A `key` that starts with `run:` is the id of a run.")
    dry_run = serializers.BooleanField(default=False)


class ImportedSerializer(ReceiptSerializer):
    id = serializers.IntegerField(allow_null=True, help_text="Of the import, if any was stored.")
    format = serializers.CharField()
    mapping = described(dict[str, str])
    rows = serializers.IntegerField()
    preview = described(list[PreviewRow])
    corrections = described(list[PreviewRow])
    datasets = described(list[Destination])
    skipped = described(list[Skipped])
    errors = described(list[Problem])  # type: ignore[assignment]
    warnings = described(list[str])


class ImportSerializer(serializers.ModelSerializer):
    submitter = serializers.CharField(source="submitter.username", allow_null=True)
    results = serializers.IntegerField()

    class Meta:
        model = Import
        fields = [
            *("id", "name", "format", "results", "submitter"),
            *("created_at", "retracted_at", "retraction_reason"),
        ]


class RestoredImportSerializer(serializers.Serializer):
    restored = serializers.IntegerField()


_IMPORTED = {200: ImportedSerializer, 201: ImportedSerializer}


def _reply(imported: intake.ImportOutcome) -> Response:
    receipt = {
        k: v
        for k, v in vars(imported.receipt or SubmissionOutcome((), 0, 0)).items()
        if k != "new_ids"
    }
    reply = {
        "id": imported.record and imported.record.pk,
        "format": imported.format,
        "mapping": imported.mapping,
        "rows": imported.rows,
        "preview": [asdict(PreviewRow.of(line)) for line in imported.preview],
        "corrections": [asdict(PreviewRow.of(line)) for line in imported.corrections],
        "datasets": [asdict(Destination.of(each)) for each in imported.placements],
        "skipped": list(map(asdict, imported.skipped)),
        "errors": listed(imported.problems),
        "warnings": imported.warnings,
    }
    return Response(reply | receipt, 201 if imported.record else 200)


class ImportActions(Endpoint):
    @extend_schema(request=ResultsFileSerializer, responses=_IMPORTED)
    @action(["POST"], detail=False, url_path="import", parser_classes=[MultiPartParser])
    def import_file(self, request: Request) -> Response:
        """Import a file of results. The other fields supply what the file lacks."""
        given = ResultsFileSerializer.read(request.data)
        file, named, chosen = given.pop("file"), given.pop("dataset", ""), given.pop("datasets", {})
        how = {
            n: given.pop(n) for n in ("changed", "dry_run", "skip_unknown_datasets") if n in given
        }
        with local_copy(file) as path:
            imported = intake.import_file(
                self.user,
                path,
                ImportOptions(**given),
                name=file.name,
                dataset=find_dataset(self.user, named) if named else None,
                datasets={n: find_dataset(self.user, f"id:{pk}").pk for n, pk in chosen.items()},
                **how,
            )
        return _reply(imported)


class ImportViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Imported files, studies and experiments, newest first."""

    queryset = Import.objects.select_related("submitter")
    serializer_class = ImportSerializer

    def get_queryset(self) -> Any:
        imports = super().get_queryset()
        return (
            imports if getattr(self, "swagger_fake_view", False) else imports.with_counts(self.user)
        )

    @extend_schema(request=TrackerRunsSerializer, responses=_IMPORTED)
    def create(self, request: Request) -> Response:
        """Add a tracker's runs to your import of that name. Those that are here add nothing."""
        return _reply(intake.import_runs(self.user, **TrackerRunsSerializer.read(request.data)))

    @extend_schema(request=RetractionSerializer, responses=RetractedSerializer)
    @action(["POST"], detail=True)
    def retract(self, request: Request, pk: str) -> Response:
        """Withdraw what no other import gives. What it corrected counts again."""
        record, reason = self.get_object(), RetractionSerializer.read(request.data)["reason"]
        return Response({"retracted": retract_import(self.user, record, reason)})

    @extend_schema(request=None, responses=RestoredImportSerializer)
    @action(["POST"], detail=True)
    def restore(self, request: Request, pk: str) -> Response:
        """Let its results count again."""
        return Response({"restored": restore_import(self.user, self.get_object())})
