from typing import Any

import django_filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.advice.verification import fill_in
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.models import QueuedSerializer
from autogrd_kb.api.fields import LARGEST_ID, StrictSerializer, described
from autogrd_kb.datasets.models import TASKS, Dataset
from autogrd_kb.evaluations.models import Algorithm, RecipeVersion
from autogrd_kb.evaluations.recipes import register, update_recipe


class VersionSerializer(serializers.ModelSerializer):
    version = serializers.IntegerField(source="number")
    author = serializers.CharField(source="author.username", allow_null=True)
    packages = described(list[str])
    recipe = described(dict[str, Any])

    class Meta:
        model = RecipeVersion
        fields = ["version", "author", "packages", "recipe", "created_at"]


class AlgorithmSerializer(serializers.ModelSerializer):
    family = serializers.CharField(source="family.name")
    library = serializers.CharField(source="library.name", allow_null=True)
    aliases = described(list[str])
    version = serializers.IntegerField(source="newest.number", allow_null=True)
    author = serializers.CharField(source="newest.author.username", allow_null=True)
    packages = described(list[str] | None, source="newest.packages", allow_null=True)
    recipe = described(dict[str, Any] | None, source="newest.recipe", allow_null=True)

    class Meta:
        model = Algorithm
        fields = [
            *("id", "name", "task", "family", "aliases", "library", "description", "dataset"),
            *("runnable", "interpretable", "fast_to_predict"),
            *("version", "author", "packages", "recipe", "retired"),
        ]
        validators: list[Any] = []


class AlgorithmFilter(django_filters.FilterSet):
    family = django_filters.CharFilter("family__name")
    search = django_filters.CharFilter("name", "icontains")

    class Meta:
        model = Algorithm
        fields = ["task", "name", "runnable", "interpretable"]


class FillInSerializer(StrictSerializer):
    algorithm = serializers.CharField()


@extend_schema_field(OpenApiTypes.OBJECT)
class RecipeField(serializers.Field):
    def to_internal_value(self, data: Any) -> Any:
        return data  # `register` checks it


class NewRecipeSerializer(StrictSerializer):
    name = serializers.CharField()
    recipe = RecipeField()
    task = serializers.ChoiceField(TASKS, required=False, allow_null=True)
    family = serializers.CharField(required=False, allow_null=True)
    description = serializers.CharField(required=False, allow_blank=True)
    dataset = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_ID,
        required=False,
        allow_null=True,
        help_text="A private dataset, on which alone the recipe is to exist.",
    )
    new_version = serializers.BooleanField(
        required=False, help_text="Confirms that it follows someone else's work under this name."
    )


class RecipeChangesSerializer(StrictSerializer):
    description = serializers.CharField(required=False, allow_blank=True)
    retired = serializers.BooleanField(
        required=False, help_text="A retired recipe is no longer advised, verified or blended."
    )


class AlgorithmViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """What gets ranked. A new one comes with a recipe, or with a result that gives its family."""

    queryset = Algorithm.objects.select_related("family", "library").prefetch_related(
        "versions__author"
    )
    serializer_class = AlgorithmSerializer
    filterset_class = AlgorithmFilter

    @extend_schema(
        request={"application/json": NewRecipeSerializer},
        responses={200: AlgorithmSerializer, 201: AlgorithmSerializer},
    )
    def create(self, request: Request) -> Response:
        """Register a pipeline, or its next version. 200: it is the newest version already."""
        given = NewRecipeSerializer.read(request.data)
        if pk := given.get("dataset"):
            given["dataset"] = Dataset.objects.visible_to(self.user).get(pk=pk)
        version, created = register(self.user, given.pop("name"), given.pop("recipe"), **given)
        algorithm = self.get_queryset().get(pk=version.algorithm_id)
        return Response(self.get_serializer(algorithm).data, 201 if created else 200)

    @extend_schema(request=RecipeChangesSerializer, responses=AlgorithmSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change a recipe's description, or retire it. For its authors and admins."""
        changes = RecipeChangesSerializer.read(request.data)
        algorithm = update_recipe(self.user, self.get_object(), **changes)
        return Response(self.get_serializer(algorithm).data)

    @extend_schema(responses=VersionSerializer(many=True), filters=False)
    @action(["GET"], detail=True)
    def versions(self, request: Request, pk: str) -> Response:
        """A registered algorithm's recipes, newest first."""
        page = self.paginate_queryset(self.get_object().versions.all())
        return self.get_paginated_response(VersionSerializer(page, many=True).data)

    @extend_schema(request=FillInSerializer, responses={202: QueuedSerializer})
    @action(["POST"], detail=False, url_path="fill-in")
    def fill_in(self, request: Request) -> Response:
        """Run one runnable algorithm on every stored dataset that lacks its result."""
        jobs = fill_in(self.user, FillInSerializer.read(request.data)["algorithm"])
        return Response({"jobs": [job.pk for job in jobs]}, 202)
