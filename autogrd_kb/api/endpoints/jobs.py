from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.access import user_of
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.filters import JobFilter
from autogrd_kb.api.references import NamesField
from autogrd_kb.jobs.control import cancel_job, retry_job
from autogrd_kb.jobs.models import LISTED_KINDS, Job


class JobSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField(LISTED_KINDS)
    owner = serializers.CharField(source="owner.username", allow_null=True)
    algorithms = NamesField(read_only=True)

    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "state",
            "stage",
            "progress",
            "attempts",
            "error",
            "dataset",
            "algorithms",
            "owner",
            "created_at",
            "started_at",
            "finished_at",
        ]

    def to_representation(self, job: Job) -> dict[str, Any]:
        error = job.error_for(user_of(self.context["request"]))
        return super().to_representation(job) | {"error": error}


class JobViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Work for the workers, newest first."""

    queryset = Job.objects.select_related("owner")
    serializer_class = JobSerializer
    filterset_class = JobFilter

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job. The results that it has stored are kept."""
        return Response(self.get_serializer(cancel_job(self.user, self.get_object())).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(["POST"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job's work as a new job."""
        return Response(self.get_serializer(retry_job(self.user, self.get_object())).data, 202)
