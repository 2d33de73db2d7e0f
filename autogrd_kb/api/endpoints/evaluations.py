from typing import Any

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import LARGEST_ID, StrictSerializer, described
from autogrd_kb.api.filters import EvaluationFilter
from autogrd_kb.evaluations import annotations
from autogrd_kb.evaluations.models import Evaluation, EvaluationQuerySet
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.evaluations.predictions import submit_predictions
from autogrd_kb.evaluations.receipts import SubmissionOutcome
from autogrd_kb.evaluations.retraction import restore, retract
from autogrd_kb.evaluations.rows import VARIABLES
from autogrd_kb.evaluations.store import store
from ranking.results import codec
from ranking.vocabulary.errors import InputError


class EvaluationSerializer(serializers.ModelSerializer):
    algorithm = serializers.CharField(source="algorithm.name")
    family = serializers.CharField(source="algorithm.family.name")
    metric = serializers.CharField(source="metric.name")
    folds = described(list[float])
    params = described(dict[str, Any], source="parameters")
    tags = described(list[str], source="tag_list")
    submitter = serializers.CharField(source="submitter.username", allow_null=True)

    class Meta:
        model = Evaluation
        fields = [
            "id",
            *codec.FIELDS,
            *("flag", "source", "submitter", "created_at", "retracted_at", "retraction_reason"),
        ]
        validators: list[Any] = []


class SubmittedSerializer(EvaluationSerializer):
    notes = described(list[str])

    class Meta(EvaluationSerializer.Meta):
        fields = [*EvaluationSerializer.Meta.fields, "notes"]


class ReceiptSerializer(serializers.Serializer):
    ids = described(list[int])
    created = serializers.IntegerField()
    repeated = serializers.IntegerField()
    superseded = serializers.IntegerField()
    new_algorithms = described(list[str])
    notes = described(list[str])


def receipt_response(outcome: SubmissionOutcome) -> Response:
    return Response(ReceiptSerializer(outcome).data, 201 if outcome.created else 200)


class AnnotationSerializer(StrictSerializer):
    url = serializers.CharField(required=False, allow_blank=True)
    tags = serializers.ListField(child=serializers.CharField(), required=False)
    note = serializers.CharField(required=False, allow_blank=True)


class RetractionSerializer(StrictSerializer):
    reason = serializers.CharField(max_length=2_000)


class SelectionSerializer(StrictSerializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        min_length=1,
        max_length=VARIABLES,
    )


class BulkRetractionSerializer(RetractionSerializer, SelectionSerializer):
    pass


class RetractedSerializer(serializers.Serializer):
    retracted = serializers.IntegerField()


class RestoredSerializer(serializers.Serializer):
    restored = serializers.IntegerField()


_ONE = codec.schema()
_PREDICTED = codec.schema(("dataset", "algorithm", "predictions"))
_PREDICTED["properties"]["predictions"] = {"description": "A list of rows, or columns by name."}
_CHANGES = {
    "type": "object",
    "properties": {
        name: field
        for name, field in codec.schema(())["properties"].items()
        if name not in ("dataset", "supersedes")
    },
}
_STORED = PolymorphicProxySerializer("Stored", [SubmittedSerializer, ReceiptSerializer], None)


class BaseEvaluationViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Results, newest first."""

    queryset = Evaluation.objects.select_related("algorithm__family", "metric", "submitter")
    serializer_class = EvaluationSerializer
    filterset_class = EvaluationFilter

    @extend_schema(
        request={
            "application/json": {"oneOf": [_ONE, {"type": "array", "items": _ONE}, _PREDICTED]}
        },
        responses={200: _STORED, 201: _STORED},
    )
    def create(self, request: Request) -> Response:
        """Send one result or a list, which is stored whole or not at all. 200: none was new.

        One with out-of-fold `predictions` in place of a metric and a score gives every metric.
        """
        if isinstance(request.data, dict) and "predictions" in request.data:
            fields = {"metric": ""} | request.data
            predictions, run = fields.pop("predictions"), codec.from_json(fields)
            named = run.dataset if isinstance(run.dataset, str) else f"id:{run.dataset}"
            dataset = find_dataset(self.user, named)
            return receipt_response(submit_predictions(self.user, dataset, run, predictions))
        results, problems = codec.parse(request.data)
        receipt = store(self.user, results, problems=problems)
        if isinstance(request.data, list):
            return receipt_response(receipt)
        stored = EvaluationSerializer(self.get_queryset().get(pk=receipt.ids[0])).data
        return Response({**stored, "notes": receipt.notes}, 201 if receipt.created else 200)

    @extend_schema(request=AnnotationSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the link, the tags or the note of a result of your own."""
        annotations.annotate(
            self.user, self.get_object(), **AnnotationSerializer.read(request.data)
        )
        return self.retrieve(request)

    @extend_schema(request={"application/json": _CHANGES}, responses={201: EvaluationSerializer})
    @action(["POST"], detail=True)
    def correct(self, request: Request, pk: str) -> Response:
        """Supersede a result of your own by a copy with these changes. A note joins its own."""
        old, changes = self.get_object(), request.data
        if (
            not isinstance(changes, dict)
            or not changes
            or changes.keys() & {"dataset", "supersedes"}
        ):
            raise InputError("Send a JSON object of what is to change, such as the 'value'.")
        return Response(self.get_serializer(annotations.correct(self.user, old, changes)).data, 201)

    @extend_schema(request=RetractionSerializer)
    @action(["POST"], detail=True)
    def retract(self, request: Request, pk: str) -> Response:
        """Withdraw a result of your own. What it corrected counts again."""
        chosen = self._chosen([self.get_object().pk])
        retract(self.user, chosen, RetractionSerializer.read(request.data)["reason"])
        return self.retrieve(request)

    @extend_schema(
        operation_id="evaluations_retract_many",
        request=BulkRetractionSerializer,
        responses=RetractedSerializer,
    )
    @action(["POST"], detail=False, url_path="retract")
    def retract_many(self, request: Request) -> Response:
        """Withdraw several results of your own, all or none."""
        given = BulkRetractionSerializer.read(request.data)
        count = retract(self.user, self._chosen(given["ids"]), given["reason"])
        return Response({"retracted": count})

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def restore(self, request: Request, pk: str) -> Response:
        """Let a result that you retracted count again."""
        with transaction.atomic():
            restore(self.user, self._chosen([self.get_object().pk]))
            if self.get_object().retracted_at:
                raise InputError("A correction supersedes this result. Retract that one first.")
        return self.retrieve(request)

    @extend_schema(
        operation_id="evaluations_restore_many",
        request=SelectionSerializer,
        responses=RestoredSerializer,
    )
    @action(["POST"], detail=False, url_path="restore")
    def restore_many(self, request: Request) -> Response:
        """Let several count again, except those that a correction supersedes."""
        chosen = self._chosen(SelectionSerializer.read(request.data)["ids"])
        return Response({"restored": restore(self.user, chosen)})

    def _chosen(self, ids: list[int]) -> EvaluationQuerySet:
        chosen = self.get_queryset().filter(pk__in=ids)
        if chosen.count() < len(set(ids)):
            raise Http404
        return chosen
