from functools import cached_property
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.advice.models import MetaRule, Split, TrainedModel
from autogrd_kb.advice.serving import pin, retrain_models, unpin
from autogrd_kb.advice.withheld import shared_names
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import IdFilter, described
from autogrd_kb.api.schema import schema_of
from autogrd_kb.datasets.models import TASK_CHOICES
from ranking.rankers.validation.report import ValidationReport

HEADLINE = ("rmv_at_1", "rmv_at_3", "best_share", "mrr", "spearman")


@extend_schema_field(schema_of(list[str]))
class SharedNamesField(serializers.ReadOnlyField):
    """A model's algorithms, without those that have since become private."""

    @cached_property
    def _shared(self) -> set[str]:
        return shared_names()

    def to_representation(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self._shared]


class ModelSerializer(serializers.ModelSerializer):
    task = serializers.CharField(source="metric.task")
    metric = serializers.CharField(source="metric.name")
    held_out = serializers.SerializerMethodField(help_text="Main figures, by level and method.")

    class Meta:
        model = TrainedModel
        fields = [
            "id",
            "task",
            "metric",
            "version",
            "method",
            "served",
            "pinned",
            "damaged",
            "prebuilt",
            "datasets",
            "groups",
            "results",
            "borrowed_from",
            "contested",
            "held_out",
            "train_seconds",
            "created_at",
        ]

    def get_held_out(self, model: TrainedModel) -> dict[str, dict[str, dict[str, float]]]:
        return {
            level: {
                method: {name: measures[name] for name in HEADLINE}
                for method, measures in report["methods"].items()
            }
            for level, report in model.reports.items()
        }


class SplitSerializer(serializers.ModelSerializer):
    left = SharedNamesField()
    right = SharedNamesField()

    class Meta:
        model = Split
        fields = ["position", "left", "right"]


class ModelDetailSerializer(ModelSerializer):
    reports = described(dict[str, ValidationReport])
    hierarchy = SplitSerializer(source="splits", many=True)

    class Meta(ModelSerializer.Meta):
        fields = [*ModelSerializer.Meta.fields, "reports", "hierarchy"]


class QueuedSerializer(serializers.Serializer):
    jobs = serializers.ListField(child=serializers.IntegerField())


class ModelFilter(django_filters.FilterSet):
    task = django_filters.ChoiceFilter("metric__task", choices=TASK_CHOICES)
    metric = django_filters.CharFilter("metric__name")

    class Meta:
        model = TrainedModel
        fields = ["served"]


class ModelViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Each metric's model in its versions, newest first."""

    queryset = TrainedModel.objects.select_related("metric")
    filterset_class = ModelFilter

    def get_serializer_class(self) -> type[ModelSerializer]:
        return ModelDetailSerializer if self.action == "retrieve" else ModelSerializer

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def pin(self, request: Request, pk: str) -> Response:
        """Serve this version until it is unpinned. Pinning an older one rolls back. For admins."""
        pin(self.user, self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def unpin(self, request: Request, pk: str) -> Response:
        """Serve the newest version of this model again. For admins."""
        unpin(self.user, self.get_object().metric)
        return self.retrieve(request)

    @extend_schema(request=None, responses={202: QueuedSerializer})
    @action(["POST"], detail=False)
    def retrain(self, request: Request) -> Response:
        """Train every model afresh, and compare all methods again. For admins."""
        return Response({"jobs": [job.pk for job in retrain_models(self.user)]}, 202)


class RuleSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="split.model_id")
    task = serializers.CharField(source="split.model.metric.task")
    metric = serializers.CharField(source="split.model.metric.name")
    split = serializers.IntegerField(source="split.position")
    conditions = described(list[str])
    favours = SharedNamesField()
    over = SharedNamesField()

    class Meta:
        model = MetaRule
        fields = [
            "id",
            "model",
            "task",
            "metric",
            "split",
            "text",
            "conditions",
            "favours",
            "over",
            "support",
            "precision",
            "held_out_precision",
            "base_rate",
            "passed",
        ]


class RuleFilter(django_filters.FilterSet):
    task = django_filters.ChoiceFilter("split__model__metric__task", choices=TASK_CHOICES)
    metric = django_filters.CharFilter("split__model__metric__name")
    model = IdFilter("split__model")

    class Meta:
        model = MetaRule
        fields = ["passed"]

    def filter_queryset(self, queryset: Any) -> Any:
        if self.form.cleaned_data["model"] is None:
            queryset = queryset.filter(split__model__served=True)
        return super().filter_queryset(queryset)


class RuleViewSet(mixins.ListModelMixin, Endpoint):
    """When one group of algorithms beats another, as the served models, or `model`, have it."""

    queryset = MetaRule.objects.select_related("split__model__metric").defer(
        "split__model__artefact", "split__model__reports"
    )
    serializer_class = RuleSerializer
    filterset_class = RuleFilter
