from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.access import user_of
from autogrd_kb.api.endpoints.recommendations import asked_in_address
from autogrd_kb.api.fields import StrictSerializer, described
from autogrd_kb.evaluations.champions import BestResult, group_champion
from autogrd_kb.evaluations.recipes import version_of


class ChampionSerializer(serializers.Serializer):
    algorithm = serializers.CharField(source="algorithm.name")
    family = serializers.CharField(source="algorithm.family.name")
    task = serializers.CharField(source="algorithm.task")
    params = described(dict[str, Any])
    seed = serializers.IntegerField(source="evaluation.seed", allow_null=True)
    raw_columns = serializers.BooleanField(source="evaluation.raw_columns")
    recipe = serializers.SerializerMethodField(help_text="Of a registered algorithm, as scored.")
    metric = serializers.CharField(source="metric.name")
    value = serializers.FloatField()
    low = serializers.FloatField(source="standing.low", allow_null=True)
    high = serializers.FloatField(source="standing.high", allow_null=True)
    trials = serializers.IntegerField(source="standing.trials")
    rivals = serializers.IntegerField()
    tied = described(list[str])
    protocol = serializers.CharField()
    other_protocols = described(list[str])
    dataset = serializers.IntegerField(source="dataset.pk")
    dataset_name = serializers.CharField(source="dataset.name")
    evaluation = serializers.IntegerField(source="evaluation.pk")
    submitter = serializers.CharField(source="evaluation.submitter.username", allow_null=True)
    created_at = serializers.DateTimeField(source="evaluation.created_at")
    url = serializers.CharField(source="evaluation.url", allow_blank=True)
    tags = described(list[str], source="evaluation.tag_list")
    note = serializers.CharField(source="evaluation.note", allow_blank=True)
    notes = described(list[str])

    def get_recipe(self, champion: BestResult) -> dict[str, Any] | None:
        version = version_of(champion.algorithm, champion.params)
        return version.recipe if version else None


def champion_response(champion: BestResult | None, where: str) -> Response:
    if champion is None:
        raise exceptions.NotFound(
            f"Nothing has a score in this metric on {where}. Verify the advice, or send results."
        )
    return Response(ChampionSerializer(champion).data)


class MetricQuery(StrictSerializer):
    metric = serializers.CharField(required=False)


class GroupQuery(MetricQuery):
    group = serializers.CharField()


class GroupChampionView(views.APIView):
    @extend_schema(parameters=[GroupQuery], responses=ChampionSerializer)
    def get(self, request: Request) -> Response:
        """The champion of a group of datasets, such as the snapshots of one table."""
        given = GroupQuery.read(asked_in_address(request))
        found = group_champion(user_of(request), **given)
        return champion_response(found, f"a dataset of the group {given['group']!r}")
