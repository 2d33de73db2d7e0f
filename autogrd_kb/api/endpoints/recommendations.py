from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.advice.models import Recommendation
from autogrd_kb.advice.recommendations import ServedAdvice, recommend_for_profile
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import (
    FiniteFloatField,
    IdFilter,
    ProfileField,
    StrictSerializer,
    described,
)
from autogrd_kb.api.references import NamesField
from autogrd_kb.api.schema import schema_of
from ranking.advice.advice import AdviceDetails, Question
from ranking.rankers.methods import METHODS
from ranking.results import codec
from ranking.results.problems import RowsRefused
from ranking.results.result import Result


@dataclass(frozen=True)
class ModelSummary:
    id: int
    version: int
    method: str
    datasets: int
    groups: int
    results: int


ADVICE_SCHEMA = schema_of(
    AdviceDetails, model=schema_of(ModelSummary | None), dataset=schema_of(int | None)
)
ADVICE_SCHEMA["properties"]["similar"]["items"]["properties"]["id"] = schema_of(int)
ADVICE_SCHEMA["properties"]["algorithms"]["items"]["properties"] |= {
    "params": schema_of(dict[str, Any]),
    "recipe": schema_of(dict[str, Any] | None),
    "borrowed": schema_of(bool),
}


def advice_response(answer: ServedAdvice, dataset: int | None = None) -> Response:
    model = answer.model and {f.name: getattr(answer.model, f.name) for f in fields(ModelSummary)}
    return Response({"dataset": dataset, "model": model, **answer.fields})


class AdviceQuery(StrictSerializer):
    metric = serializers.CharField(required=False, allow_null=True, allow_blank=True)
    method = serializers.ChoiceField(METHODS, required=False, allow_null=True)
    top = serializers.IntegerField(min_value=1, max_value=10**6, required=False, allow_null=True)
    interpretable = serializers.BooleanField(required=False)
    max_fit_seconds = FiniteFloatField(min_value=0, required=False, allow_null=True)
    families = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Repeated, or joined by commas."
    )


def question_from(given: Mapping[str, Any]) -> Question:
    stated = {f.name: given[f.name] for f in fields(Question) if given.get(f.name) is not None}
    families = tuple(name for text in stated.pop("families", ()) for name in text.split(","))
    return Question(**stated, families=families)


def asked_in_address(request: Request) -> dict[str, Any]:
    query = request.query_params
    given: dict[str, Any] = {name: query[name] for name in query if query[name]}
    if "families" in given:
        given["families"] = query.getlist("families")
    if "method" in given:  # an unescaped + arrives as a space
        given["method"] = given["method"].replace(" ", "+")
    return given


@extend_schema_field({"type": "array", "items": codec.schema(("algorithm", "metric"))})
class LocalResultsField(serializers.Field):
    """Results of a table that is not stored, and so has no id."""

    def to_internal_value(self, data: Any) -> list[Result]:
        results, problems = codec.parse(data, dataset="")
        if problems:
            raise RowsRefused(problems)
        return results


class AskingWithProfileSerializer(AdviceQuery):
    profile = ProfileField()
    results = LocalResultsField(
        required=False, help_text="Scores already measured on this table. They are not stored."
    )


class RecommendationSerializer(serializers.ModelSerializer):
    metric = serializers.CharField(source="metric.name")
    families = described(list[str])
    algorithms = NamesField(read_only=True)

    class Meta:
        model = Recommendation
        fields = [
            "id",
            "dataset",
            "metric",
            "method",
            "model",
            "model_version",
            "families",
            "algorithms",
            "created_at",
        ]


class RecommendationFilter(django_filters.FilterSet):
    dataset = IdFilter()
    metric = django_filters.CharFilter("metric__name")


class RecommendationViewSet(mixins.ListModelMixin, Endpoint):
    """What has been advised, newest first."""

    queryset = Recommendation.objects.select_related("metric")
    serializer_class = RecommendationSerializer
    filterset_class = RecommendationFilter
    only_reads = True

    @extend_schema(request=AskingWithProfileSerializer, responses={200: ADVICE_SCHEMA})
    def create(self, request: Request) -> Response:
        """A profile in, advice out. No dataset is stored."""
        body = request.data
        if isinstance(body, dict):
            is_bare_profile = "profile" not in body and "format" in body
            body = asked_in_address(request) | ({"profile": body} if is_bare_profile else body)
        given = AskingWithProfileSerializer.read(body)
        profile = given["profile"]
        known = given.get("results", ())
        question = question_from(given)
        return advice_response(
            recommend_for_profile(self.user, profile, given.get("metric"), question, known)
        )
