"""A model's answers: to JSON rows at once, and to a file by way of a job."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.dataset_serializers import (
    CellOptionsSerializer,
    FileOptionsSerializer,
)
from autogrd_kb.api.fields import FiniteFloatField, IdFilter, StrictSerializer, described
from autogrd_kb.api.parsers import MultiPartParser
from autogrd_kb.api.schema import schema_of
from autogrd_kb.datasets.tables import options_from_json
from autogrd_kb.fits import serving
from autogrd_kb.fits.builds import open_file
from autogrd_kb.fits.models import Prediction, PredictionKind
from autogrd_kb.fits.predictions import start_prediction


class JsonRowsSerializer(CellOptionsSerializer):
    rows = serializers.ListField(
        child=serializers.DictField(),
        max_length=serving.MAX_ROWS,
        error_messages={"max_length": "The limit is {max_length:,} rows. Send more as a file."},
        help_text=f"Cells by column. With reasons, at most {serving.MAX_EXPLAINED_ROWS} rows.",
    )


class OutputColumnsSerializer(StrictSerializer):
    keep = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Columns to copy, beside the ids."
    )
    reasons = serializers.IntegerField(
        min_value=0, max_value=100, required=False, help_text="How many of each row's top reasons."
    )
    coverage = FiniteFloatField(
        min_value=0, max_value=1, required=False, help_text="Adds intervals that cover this share."
    )


class RowsSerializer(JsonRowsSerializer, OutputColumnsSerializer):
    pass


class RowsToExplainSerializer(JsonRowsSerializer):
    label = serializers.CharField(required=False, help_text="The class to explain.")  # type: ignore[assignment]


class RowsFileSerializer(FileOptionsSerializer):
    file = serializers.FileField()


class FileToPredictSerializer(RowsFileSerializer, OutputColumnsSerializer):
    pass


class PredictionSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text="predict, evaluate or drift.")
    state = serializers.CharField(help_text="pending, ready or failed.")
    result = described(
        dict[str, Any], help_text="By its kind: the `top` rows, the `score`, and the `drift`."
    )
    warnings = described(list[str])

    class Meta:
        model = Prediction
        fields = [
            *("id", "model", "kind", "job", "state", "error", "source_name", "rows"),
            *("result", "warnings", "created_at"),
        ]


predict_rows_schema = extend_schema(
    request={"application/json": RowsSerializer},
    responses={200: schema_of(serving.RowPredictions)},
)


def _file_action(sent: type[RowsFileSerializer], url_path: str) -> Any:
    documented = extend_schema(
        request={"multipart/form-data": sent}, responses={202: PredictionSerializer}
    )
    routed = action(["POST"], detail=True, url_path=url_path, parser_classes=[MultiPartParser])
    return lambda view: documented(routed(view))


class PredictionActions(Endpoint):
    """The models' actions that take new rows."""

    only_reads = False

    @predict_rows_schema
    @action(["POST"], detail=True, only_reads=True)
    def predict(self, request: Request, pk: str) -> Response:
        """Predict some rows at once. Nothing is stored, so a read-only token will do."""
        fitted = self.get_object()
        return Response(asdict(serving.predict_rows(fitted, **RowsSerializer.read(request.data))))

    @extend_schema(
        request={"application/json": RowsToExplainSerializer},
        responses={200: schema_of(serving.RowExplanations)},
    )
    @action(["POST"], detail=True, only_reads=True)
    def explain(self, request: Request, pk: str) -> Response:
        """For each row, a baseline and every column's effect, which sum to its prediction."""
        fitted, given = self.get_object(), RowsToExplainSerializer.read(request.data)
        return Response(asdict(serving.explain_rows(fitted, **given)))

    @_file_action(FileToPredictSerializer, "predict-file")
    def predict_file(self, request: Request, pk: str) -> Response:
        """Have a worker predict a file. Follow it at `predictions/ID/`."""
        return self._start(FileToPredictSerializer, PredictionKind.PREDICT)

    @_file_action(RowsFileSerializer, "evaluate")
    def evaluate(self, request: Request, pk: str) -> Response:
        """Have a worker score the model on a file that holds the target, and look for drift."""
        return self._start(RowsFileSerializer, PredictionKind.EVALUATE)

    @_file_action(RowsFileSerializer, "drift")
    def drift(self, request: Request, pk: str) -> Response:
        """Have a worker find the columns of a file that have moved from the training rows."""
        return self._start(RowsFileSerializer, PredictionKind.DRIFT)

    def _start(self, sent: type[RowsFileSerializer], kind: str) -> Response:
        fitted, given = self.get_object(), sent.read(self.request.data)
        file, kept = given.pop("file"), given.pop("keep", ())
        added = {name: given.pop(name) for name in ("reasons", "coverage") if name in given}
        options = options_from_json(given)
        started = start_prediction(self.user, fitted, file, options, kept, kind=kind, **added)
        return Response(PredictionSerializer(started).data, 202)


class PredictionFilter(django_filters.FilterSet):
    model = IdFilter()


class PredictionViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """The files that you have sent to models in the last week, newest first."""

    queryset = Prediction.objects.all()
    serializer_class = PredictionSerializer
    filterset_class = PredictionFilter

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The predictions, the metrics or the drift, as CSV."""
        found = self.get_object()
        return FileResponse(open_file(found), as_attachment=True, filename=found.file_name)
