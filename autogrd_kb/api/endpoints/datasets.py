from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints import dataset_serializers as shapes
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.jobs import JobSerializer
from autogrd_kb.api.fields import PROFILE_SCHEMA
from autogrd_kb.api.filters import DatasetFilter
from autogrd_kb.api.parsers import JSONParser, MultiPartParser
from autogrd_kb.datasets import changes
from autogrd_kb.datasets.corrections import correct_dataset
from autogrd_kb.datasets.details import DETAILS, Details
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import open_stored
from autogrd_kb.datasets.intake import add_profile, add_table
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.relatives import similar_datasets
from autogrd_kb.datasets.tables import options_from_json


class SimilarSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    group = serializers.CharField(allow_blank=True)
    distance = serializers.FloatField()


def _take_details(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given.pop(name) for name in DETAILS if name in given}


class BaseDatasetViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Datasets that you can see, newest first."""

    queryset = Dataset.objects.select_related("owner")
    filterset_class = DatasetFilter
    parser_classes = [JSONParser, MultiPartParser]

    def get_queryset(self) -> Any:
        queryset = super().get_queryset()
        return queryset.prefetch_related("tags") if self.action == "list" else queryset

    def get_serializer_class(self) -> type[shapes.DatasetSerializer]:
        return shapes.DatasetSerializer if self.action == "list" else shapes.DatasetDetailSerializer

    @extend_schema(
        request={
            "multipart/form-data": shapes.TableUploadSerializer,
            "application/json": shapes.ProfileUploadSerializer,
        },
        responses={202: shapes.DatasetDetailSerializer},
    )
    def create(self, request: Request) -> Response:
        """Add a table, or only its profile. The same again gives the same dataset."""
        if request.content_type.startswith("multipart/"):
            given = shapes.TableUploadSerializer.read(request.data)
            file, details = given.pop("file"), Details(**_take_details(given))
            added = add_table(self.user, file, options_from_json(given), details)
        else:
            given = shapes.ProfileUploadSerializer.read(request.data)
            added = add_profile(self.user, details=Details(**_take_details(given)), **given)
        context = {"request": request, "kept_private": added.kept_private}
        return Response(self.get_serializer(added.dataset, context=context).data, 202)

    @extend_schema(
        request={"application/json": shapes.DatasetChangeSerializer},
        responses={200: shapes.DatasetDetailSerializer, 201: shapes.DatasetDetailSerializer},
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its details, or how its file is read.

        Once it has results, another target or task makes a new dataset in its group: 201.
        """
        dataset = self.get_object()
        given = shapes.DatasetChangeSerializer.read(request.data)
        details = _take_details(given)
        if given:
            if given.get("target", dataset.target) != dataset.target:
                given = {"task": None, "positive_class": None} | given  # those were the old one's
            options = options_from_json(dataset.options | given)
            dataset = correct_dataset(self.user, dataset, options)
        dataset = changes.update_dataset(self.user, dataset, **details)
        return Response(self.get_serializer(dataset).data, 200 if dataset.pk == int(pk) else 201)

    def destroy(self, request: Request, pk: str) -> Response:
        """Remove it with its file and results. The models are retrained without it."""
        changes.delete_dataset(self.user, self.get_object())
        return Response(status=204)

    @extend_schema(responses={200: PROFILE_SCHEMA})
    @action(["GET"], detail=True)
    def profile(self, request: Request, pk: str) -> Response:
        """The numbers that stand for the table, in the form that `POST` takes."""
        dataset = self.get_object()
        require_ready(dataset)
        return Response(dataset.profile.data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(["POST"], detail=True)
    def reprofile(self, request: Request, pk: str) -> Response:
        """Compute the profile again from the stored file."""
        job = changes.reprofile(self.user, self.get_object())
        return Response(JobSerializer(job, context={"request": request}).data, 202)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The file as it was uploaded."""
        dataset = self.get_object()
        return FileResponse(
            open_stored(dataset),
            as_attachment=True,
            filename=dataset.file_name,
            content_type="application/octet-stream",
        )

    @extend_schema(responses=SimilarSerializer(many=True), filters=False)
    @action(["GET"], detail=True)
    def similar(self, request: Request, pk: str) -> Response:
        """Datasets of the same task, nearest first by the distance between embeddings."""
        page = self.paginate_queryset(similar_datasets(self.user, self.get_object()))
        return self.get_paginated_response([asdict(similar) for similar in page])
