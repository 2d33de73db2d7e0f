from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import FiniteFloatField, StrictSerializer, described
from autogrd_kb.datasets.models import TASKS
from autogrd_kb.evaluations.models import Family, Metric
from autogrd_kb.evaluations.models.vocabulary import METRIC_NAME_LENGTH
from autogrd_kb.evaluations.names import register_metric
from ranking.vocabulary import metrics
from ranking.vocabulary.tasks import Task


class FamilySerializer(serializers.ModelSerializer):
    aliases = described(list[str])

    class Meta:
        model = Family
        fields = ["name", "title", "task", "aliases"]


class FamilyViewSet(mixins.ListModelMixin, Endpoint):
    """The families into which algorithms fall."""

    queryset = Family.objects.all()
    serializer_class = FamilySerializer
    filterset_fields = ["task"]


class MetricSerializer(serializers.ModelSerializer):
    aliases = described(list[str])

    class Meta:
        model = Metric
        fields = [
            "name",
            "title",
            "task",
            "higher_is_better",
            "minimum",
            "maximum",
            "aliases",
            "built_in",
        ]


class NewMetricSerializer(StrictSerializer):
    name = serializers.CharField(max_length=METRIC_NAME_LENGTH)
    task = serializers.ChoiceField(TASKS)
    higher_is_better = serializers.BooleanField()
    minimum = FiniteFloatField(required=False, allow_null=True)
    maximum = FiniteFloatField(required=False, allow_null=True)
    title = serializers.CharField(max_length=100, required=False, allow_blank=True)
    aliases = serializers.ListField(child=serializers.CharField(), default=list, max_length=20)


class MetricViewSet(mixins.ListModelMixin, Endpoint):
    """The built-in metrics, and the team's own."""

    queryset = Metric.objects.all()
    serializer_class = MetricSerializer
    filterset_fields = ["task"]

    def list(self, request: Request) -> Response:
        self.queryset = Metric.objects.offered(self.user)
        return super().list(request)

    @extend_schema(request=NewMetricSerializer, responses={201: MetricSerializer})
    def create(self, request: Request) -> Response:
        """Register a metric of the team's own."""
        given = NewMetricSerializer.read(request.data)
        given |= {"task": Task(given["task"]), "aliases": tuple(given["aliases"])}
        metric = register_metric(self.user, metrics.Metric(**given))
        return Response(MetricSerializer(metric).data, 201)
