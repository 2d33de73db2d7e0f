"""A dataset's folds, and results from predictions on them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.evaluations import ReceiptSerializer, receipt_response
from autogrd_kb.api.endpoints.imports import ImportedResultsField
from autogrd_kb.api.fields import StrictSerializer, described
from autogrd_kb.api.parsers import MultiPartParser
from autogrd_kb.datasets.files import local_copy
from autogrd_kb.evaluations import predictions
from ranking.results import codec

_STORED = {200: ReceiptSerializer, 201: ReceiptSerializer}


class FoldsSerializer(serializers.Serializer):
    protocol = serializers.CharField()
    folds = described(list[dict[str, list[int]]], help_text="`train` and `test` rows, from 0.")


class PredictionsFileSerializer(StrictSerializer):
    file = serializers.FileField(help_text="A row of predictions for each of the table's.")
    algorithm = serializers.CharField()
    details = serializers.JSONField(
        required=False, help_text="A result's other fields, such as `params`, as a JSON object."
    )

    def validate_details(self, details: Any) -> dict[str, Any]:
        return serializers.DictField().run_validation(details)


class LocalScoresSerializer(StrictSerializer):
    results = ImportedResultsField()


class OutOfFoldActions(Endpoint):
    @extend_schema(responses=FoldsSerializer)
    @action(["GET"], detail=True)
    def folds(self, request: Request, pk: str) -> Response:
        """The folds on which its results are compared."""
        splitter = predictions.dataset_folds(self.get_object())
        folds = [{"train": train.tolist(), "test": test.tolist()} for train, test in splitter.folds]
        return Response({"protocol": splitter.protocol, "folds": folds})

    @extend_schema(request=PredictionsFileSerializer, responses=_STORED)
    @action(["POST"], detail=True, url_path="out-of-fold", parser_classes=[MultiPartParser])
    def out_of_fold(self, request: Request, pk: str) -> Response:
        """Send a file of out-of-fold predictions. Every metric is computed from them."""
        dataset, given = self.get_object(), PredictionsFileSerializer.read(request.data)
        named = {"dataset": dataset.pk, "algorithm": given["algorithm"]}
        run = codec.from_json({"metric": ""} | given.get("details", {}) | named)
        with local_copy(given["file"]) as path:
            return receipt_response(predictions.submit_predictions(self.user, dataset, run, path))

    @extend_schema(request={"application/json": LocalScoresSerializer}, responses=_STORED)
    @action(["POST"], detail=True, url_path="out-of-fold/scores")
    def local_scores(self, request: Request, pk: str) -> Response:
        """For a table that was not uploaded: the scores that the client computed from them."""
        dataset, given = self.get_object(), LocalScoresSerializer.read(request.data)
        return receipt_response(predictions.submit_local_scores(self.user, dataset, **given))
