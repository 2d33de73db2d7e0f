"""What the team knows of a dataset: its leaderboards, champion, advice and trials."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.advice import verification
from autogrd_kb.advice.recommendations import recommend
from autogrd_kb.advice.relatives import champion_of_relatives
from autogrd_kb.advice.trials import DEFAULT_TRIALS, MAX_TRIALS, trials
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.champions import ChampionSerializer, MetricQuery, champion_response
from autogrd_kb.api.endpoints.jobs import JobSerializer
from autogrd_kb.api.endpoints.recommendations import (
    ADVICE_SCHEMA,
    AdviceQuery,
    advice_response,
    asked_in_address,
    question_from,
)
from autogrd_kb.api.fields import described
from autogrd_kb.api.schema import schema_of
from autogrd_kb.evaluations.boards import Leaderboard, leaderboards
from autogrd_kb.evaluations.champions import champion
from autogrd_kb.evaluations.comparison import compare
from autogrd_kb.evaluations.names import metric_named
from ranking.advice.trials import Trial
from ranking.results.comparison import PairedTest
from ranking.results.standings import Standing
from ranking.vocabulary.errors import InputError

_TEXT = schema_of(str)
_STANDING = schema_of(Standing, params=schema_of(dict[str, Any]), tied=schema_of(bool))
_COMPARISON = schema_of(PairedTest, a=_TEXT, b=_TEXT, metric=_TEXT, protocol=_TEXT)


class BoardSerializer(serializers.Serializer):
    metric = serializers.CharField(source="metric.name")
    protocol = serializers.CharField()
    standings = serializers.SerializerMethodField()

    @extend_schema_field({"type": "array", "items": _STANDING})
    def get_standings(self, board: Leaderboard) -> list[dict[str, Any]]:
        return [
            asdict(each) | {"params": each.parameters, "tied": each.algorithm in board.tied}
            for each in board.standings
        ]


class ProtocolQuery(MetricQuery):
    protocol = serializers.CharField(required=False)


class ChampionQuery(ProtocolQuery):
    relatives = serializers.BooleanField(default=False, help_text="Among its relatives too.")


class ComparisonQuery(ProtocolQuery):
    a = serializers.CharField(help_text="The algorithm that the verdict is on.")
    b = serializers.CharField()


class TrialsQuery(MetricQuery):
    algorithm = serializers.CharField()
    n = serializers.IntegerField(min_value=1, max_value=MAX_TRIALS, default=DEFAULT_TRIALS)


class TrialsSerializer(serializers.Serializer):
    algorithm = serializers.CharField()
    metric = serializers.CharField()
    trials = described(list[Trial])


class VerificationSerializer(AdviceQuery):
    algorithms = serializers.ListField(
        child=serializers.CharField(), min_length=1, required=False, help_text="Instead of `top`."
    )
    all = serializers.BooleanField(required=False, help_text="The whole catalogue.")


class DatasetResultActions(Endpoint):
    query_parameters = {"leaderboard": ["metric"]}

    @extend_schema(parameters=[MetricQuery], responses=BoardSerializer(many=True), filters=False)
    @action(["GET"], detail=True)
    def leaderboard(self, request: Request, pk: str) -> Response:
        """Its algorithms, best first, for each metric and protocol."""
        dataset, name = self.get_object(), request.query_params.get("metric")
        metric = metric_named(dataset.task, name) if name and dataset.task else None
        page = self.paginate_queryset(leaderboards(dataset, metric))
        return self.get_paginated_response(BoardSerializer(page, many=True).data)

    @extend_schema(parameters=[ChampionQuery], responses=ChampionSerializer)
    @action(["GET"], detail=True)
    def best(self, request: Request, pk: str) -> Response:
        """Its champion, with what is needed to build it again."""
        dataset, given = self.get_object(), ChampionQuery.read(asked_in_address(request))
        if not given.pop("relatives"):
            return champion_response(champion(dataset, **given), dataset.name)
        if "protocol" in given:
            raise InputError("Give only one of 'protocol' and 'relatives'.")
        found = champion_of_relatives(self.user, dataset, **given)
        return champion_response(found, f"{dataset.name} or its relatives")

    @extend_schema(parameters=[ComparisonQuery], responses={200: _COMPARISON})
    @action(["GET"], detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """Whether `a` is really better than `b`, by a paired test of their folds."""
        found = compare(self.get_object(), **ComparisonQuery.read(asked_in_address(request)))
        names = {"a": found.a.algorithm.name, "b": found.b.algorithm.name}
        place = {"metric": found.metric.name, "protocol": found.protocol}
        return Response(names | place | asdict(found.test))

    @extend_schema(parameters=[TrialsQuery], responses=TrialsSerializer)
    @action(["GET"], detail=True)
    def trials(self, request: Request, pk: str) -> Response:
        """Settings of an algorithm that are worth trying first."""
        found = trials(self.user, self.get_object(), **TrialsQuery.read(asked_in_address(request)))
        return Response(asdict(found))

    @extend_schema(parameters=[AdviceQuery], responses={200: ADVICE_SCHEMA})
    @action(["GET"], detail=True)
    def recommendation(self, request: Request, pk: str) -> Response:
        """What to try on it, best first, and why."""
        dataset, given = self.get_object(), AdviceQuery.read(asked_in_address(request))
        answer = recommend(self.user, dataset, given.get("metric"), question_from(given))
        return advice_response(answer, dataset.pk)

    @extend_schema(
        request={"application/json": VerificationSerializer}, responses={202: JobSerializer}
    )
    @action(["POST"], detail=True)
    def verify(self, request: Request, pk: str) -> Response:
        """Have a worker cross-validate the top recommendations, three by default."""
        dataset, given = self.get_object(), VerificationSerializer.read(request.data)
        if sum(bool(given.get(choice)) for choice in ("top", "algorithms", "all")) > 1:
            raise InputError("Give only one of 'top', 'algorithms' and 'all'.")
        if given.get("all") or given.get("algorithms"):
            job = verification.run_algorithms(self.user, dataset, given.get("algorithms"))
        else:
            top, question = given.get("top") or verification.DEFAULT_TOP, question_from(given)
            job = verification.verify(self.user, dataset, top, given.get("metric"), question)
        return Response(JobSerializer(job, context={"request": request}).data, 202)
