from dataclasses import asdict
from typing import Any

import django_filters
from django.http import FileResponse, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.access import user_of
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.jobs import JobSerializer
from autogrd_kb.api.endpoints.predictions import RowsFileSerializer
from autogrd_kb.api.fields import (
    LARGEST_ID,
    FiniteFloatField,
    IdFilter,
    StrictSerializer,
    described,
)
from autogrd_kb.api.parsers import JSONParser, MultiPartParser
from autogrd_kb.api.schema import schema_of
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import options_from_json
from autogrd_kb.evaluations.names import metric_named
from autogrd_kb.fits.builds import MAX_BUDGET, delete_fit, open_file, require_built, start_fit
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.fits.prior_knowledge import knowledge_for
from autogrd_kb.fits.refits import refit_on_file, start_refit
from autogrd_kb.fits.sources import SnapshotUse, snapshots_used
from autogrd_kb.groups.group import is_in_use
from ranking.catalogue.short_snippet import short_snippet


class FitPlanQuery(StrictSerializer):
    metric = serializers.CharField(required=False, allow_null=True, allow_blank=True)


class NewFitSerializer(FitPlanQuery):
    budget = FiniteFloatField(
        min_value=0, max_value=MAX_BUDGET, required=False, help_text="In seconds."
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, required=False)
    weight_column = serializers.CharField(required=False, allow_null=True)
    exposure = serializers.CharField(
        required=False, allow_null=True, help_text="A column that the target is in proportion to."
    )
    monotone = serializers.DictField(
        child=serializers.IntegerField(min_value=-1, max_value=1),
        required=False,
        allow_null=True,
        help_text="By column: 1 if predictions only rise with it, and -1 if they only fall.",
    )
    quantile = FiniteFloatField(min_value=0, max_value=1, required=False, allow_null=True)
    include = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        help_text="Catalogue entries, or their libraries, to try in any case.",
    )


class HoldoutSerializer(StrictSerializer):
    file = serializers.FileField(help_text="The holdout: labelled rows to report the score on.")
    details = serializers.JSONField(required=False, help_text="The JSON request, as text.")


def fit_request(request: Request, serializer: type[NewFitSerializer]) -> dict[str, Any]:
    """The keywords of `start_fit`, from JSON or from a form with a holdout."""
    if not request.FILES:
        return serializer.read(request.data)
    given = HoldoutSerializer.read(request.data)
    return serializer.read(given.get("details", {})) | {"holdout": given["file"]}


class RefitSerializer(StrictSerializer):
    dataset = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)


class CodeQuery(StrictSerializer):
    standalone = serializers.BooleanField(
        default=True, help_text="False gives short code, which imports `autogrd.parts`."
    )


class FitJobSerializer(JobSerializer):
    fit = serializers.IntegerField(source="payload.id", help_text="The model that it builds.")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "fit"]


class DatasetFitActions(Endpoint):
    """The datasets' actions that build models."""

    @extend_schema(
        request={"application/json": NewFitSerializer, "multipart/form-data": HoldoutSerializer},
        responses={202: FitJobSerializer},
    )
    @action(["POST"], detail=True)
    def fit(self, request: Request, pk: str) -> Response:
        """Have a worker build the best model that it can within the budget."""
        fitted = start_fit(self.user, self.get_object(), **fit_request(request, NewFitSerializer))
        return Response(FitJobSerializer(fitted.job, context={"request": request}).data, 202)

    @extend_schema(parameters=[FitPlanQuery], responses={200: OpenApiTypes.OBJECT})
    @fit.mapping.get
    def prior_knowledge(self, request: Request, pk: str) -> Response:
        """What the client plans from when it fits a table that was not uploaded."""
        dataset, asked = self.get_object(), FitPlanQuery.read(request.query_params.dict())
        require_ready(dataset)
        metric = metric_named(dataset.task, asked.get("metric"))
        known = knowledge_for(dataset, metric).to_json()
        return Response(known | {"metric": asdict(metric.definition)})


class FitSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username", allow_null=True)
    metric = serializers.CharField(source="metric.name")
    report = described(dict[str, Any], help_text="Its leaderboard fills while the job runs.")
    options = described(dict[str, Any], help_text="Any of exposure, monotone, quantile, include.")
    warnings = described(list[str])
    in_use = serializers.SerializerMethodField(help_text="In its group.")
    snapshots = serializers.SerializerMethodField(help_text="What it took from each, oldest first.")

    class Meta:
        model = FittedModel
        fields = [
            *("id", "dataset", "owner", "job", "metric", "budget", "seed", "weight_column"),
            *("state", "error", "report", "file_size", "created_at"),
            *("options", "refit_of", "outdated", "warnings", "in_use", "snapshots"),
        ]

    def get_in_use(self, fitted: FittedModel) -> bool:
        return is_in_use(user_of(self.context["request"]), fitted)

    @extend_schema_field(schema_of(list[SnapshotUse]))
    def get_snapshots(self, fitted: FittedModel) -> list[dict[str, Any]]:
        return list(map(asdict, snapshots_used(user_of(self.context["request"]), fitted)))


class FitFilter(django_filters.FilterSet):
    dataset = IdFilter()
    learned_from = IdFilter(method="of_snapshot", help_text="Its dataset, or an earlier snapshot.")
    group = django_filters.CharFilter(method="of_group")

    class Meta:
        model = FittedModel
        fields = ["state"]

    def of_snapshot(self, models: Any, name: str, dataset: int) -> Any:
        return models.learned_from(dataset)

    def of_group(self, models: Any, name: str, group: str) -> Any:
        return models.filter(
            dataset__in=Dataset.objects.visible_to(self.request.user).in_group(group)
        )


class BaseFitViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """The models that the workers have built, newest first."""

    queryset = FittedModel.objects.select_related("owner", "metric", "dataset").defer("code")
    serializer_class = FitSerializer
    filterset_class = FitFilter

    def destroy(self, request: Request, pk: str) -> Response:
        """Remove it with its file. The scores that it stored stay."""
        delete_fit(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The model, for `autogrd.load` and `autogrd predict`."""
        fitted = self.get_object()
        return FileResponse(open_file(fitted), as_attachment=True, filename=fitted.file_name)

    @extend_schema(
        request={"application/json": RefitSerializer, "multipart/form-data": RowsFileSerializer},
        responses={202: FitJobSerializer},
    )
    @action(["POST"], detail=True, parser_classes=[JSONParser, MultiPartParser])
    def refit(self, request: Request, pk: str) -> Response:
        """Have a worker train its members on a dataset, or on a file, which becomes one."""
        fitted = self.get_object()
        if request.content_type.startswith("multipart/"):
            given = RowsFileSerializer.read(request.data)
            started = refit_on_file(self.user, fitted, given.pop("file"), options_from_json(given))
        else:
            number = RefitSerializer.read(request.data)["dataset"]
            started = start_refit(
                self.user, fitted, Dataset.objects.visible_to(self.user).get(pk=number)
            )
        return Response(FitJobSerializer(started.job, context={"request": request}).data, 202)

    @extend_schema(parameters=[CodeQuery], responses={(200, "text/plain"): OpenApiTypes.STR})
    @action(["GET"], detail=True)
    def code(self, request: Request, pk: str) -> HttpResponse:
        """Plain Python that builds the same model."""
        require_built(fitted := self.get_object())
        asked = CodeQuery.read({"standalone": request.query_params.get("standalone", True)})
        code = fitted.code if asked["standalone"] else short_snippet(fitted.code)
        return HttpResponse(code, content_type="text/plain; charset=utf-8")
