from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.endpoints.dataset_serializers import DatasetSerializer
from autogrd_kb.api.endpoints.fits import (
    FitJobSerializer,
    HoldoutSerializer,
    NewFitSerializer,
    fit_request,
)
from autogrd_kb.api.endpoints.jobs import JobSerializer
from autogrd_kb.api.endpoints.predictions import RowsSerializer, predict_rows_schema
from autogrd_kb.api.fields import StrictSerializer, described
from autogrd_kb.api.parsers import JSONParser, MultiPartParser
from autogrd_kb.fits.serving import predict_rows
from autogrd_kb.groups.builds import start_group_fit
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.models import (
    REASON_LENGTH,
    Challenger,
    ChallengerMode,
    Promotion,
    SnapshotCheck,
)
from autogrd_kb.groups.notices import concerns
from autogrd_kb.groups.predictions import open_predictions
from autogrd_kb.groups.promotions import promote
from autogrd_kb.groups.watch import set_challenger_mode


class GroupNameQuery(StrictSerializer):
    group = serializers.CharField()


class NewGroupFitSerializer(NewFitSerializer):
    target = serializers.CharField(
        required=False, allow_null=True, help_text="By default, the newest snapshot's."
    )


class NewPromotionSerializer(StrictSerializer):
    reason = serializers.CharField(max_length=REASON_LENGTH, required=False, allow_blank=True)


class GroupChangeSerializer(StrictSerializer):
    challengers = serializers.ChoiceField(ChallengerMode.choices)


class PromotionSerializer(serializers.ModelSerializer):
    author = serializers.CharField(
        source="author.username", allow_null=True, help_text="Null if it went in by itself."
    )

    class Meta:
        model = Promotion
        fields = ["id", "model", "author", "reason", "created_at"]


class ChallengerSerializer(serializers.ModelSerializer):
    state = serializers.CharField(source="model.state")
    verdict = serializers.CharField(allow_null=True, help_text="better, worse or tied.")
    summary = serializers.CharField()
    comparison = described(dict[str, Any] | None, help_text="The challenger is `first`.")

    class Meta:
        model = Challenger
        fields = ["model", "incumbent", "state", "verdict", "summary", "comparison"]


class GroupSerializer(serializers.Serializer):
    name = serializers.CharField()
    # Read before the rest, which is therefore final if there are none.
    jobs = JobSerializer(many=True, help_text="Those that will change its record or challenger.")
    model = serializers.IntegerField(source="in_use.pk", allow_null=True, help_text="In use.")
    previous_model = serializers.IntegerField(
        source="previous.pk", allow_null=True, help_text="Promote it to go back."
    )
    challenger = ChallengerSerializer(allow_null=True)
    challengers = serializers.ChoiceField(ChallengerMode.choices, source="challenger_mode")
    concerns = serializers.SerializerMethodField(help_text="Why it needs attention.")
    promotions = PromotionSerializer(many=True, help_text="Newest first.")
    snapshots = DatasetSerializer(source="members", many=True, help_text="Oldest first.")

    def get_concerns(self, group: Group) -> list[str]:
        return concerns(group)


def _of_score(field: str) -> serializers.FloatField:
    return serializers.FloatField(source=f"seen.{field}", allow_null=True)


class SnapshotCheckSerializer(serializers.ModelSerializer):
    snapshot = serializers.CharField(source="snapshot.name")
    dataset = serializers.IntegerField(source="snapshot.pk")
    as_of = serializers.DateField(source="snapshot.date")
    metric = serializers.CharField(source="model.metric.name")
    score, low, high = _of_score("score"), _of_score("low"), _of_score("high")
    promised, baseline = _of_score("promised"), _of_score("baseline")
    promised_low, promised_high = _of_score("promised_low"), _of_score("promised_high")
    holds = serializers.BooleanField(allow_null=True, help_text="False if worse than promised.")
    drifted = described(list[str])
    drift = described(list[dict[str, Any]])
    notes = described(list[str])

    class Meta:
        model = SnapshotCheck
        fields = [
            *("snapshot", "model", "score", "low", "high", "holds", "drifted", "dataset", "as_of"),
            *("metric", "rows", "promised", "promised_low", "promised_high", "baseline", "drift"),
            *("problem", "notes"),
        ]


@extend_schema(parameters=[GroupNameQuery])
class GroupViewSet(Endpoint):
    """Groups of snapshots. `group` names one."""

    queryset = SnapshotCheck.objects.none()
    query_parameters = {"track_record": ["group"]}
    only_reads = False

    @property
    def group(self) -> Group:
        given = GroupNameQuery.read({"group": self.request.query_params.get("group", "")})
        return Group.named(self.user, given["group"])

    @extend_schema(responses=GroupSerializer)
    @action(["GET"], detail=False)
    def status(self, request: Request) -> Response:
        """Its snapshots, the model in use and who promoted it, and the challenger."""
        return Response(GroupSerializer(self.group, context={"request": request}).data)

    @extend_schema(request={"application/json": GroupChangeSerializer}, responses=GroupSerializer)
    @status.mapping.patch
    def change(self, request: Request) -> Response:
        """Say what the workers should do when a snapshot arrives, beside scoring the model."""
        mode = GroupChangeSerializer.read(request.data)["challengers"]
        set_challenger_mode(self.user, self.group, mode)
        return self.status(request)

    @extend_schema(
        request={
            "application/json": NewGroupFitSerializer,
            "multipart/form-data": HoldoutSerializer,
        },
        responses={202: FitJobSerializer},
    )
    @action(["POST"], detail=False, parser_classes=[JSONParser, MultiPartParser])
    def fit(self, request: Request) -> Response:
        """Have a worker build one model from the group's snapshots."""
        fitted = start_group_fit(
            self.user, self.group, **fit_request(request, NewGroupFitSerializer)
        )
        return Response(FitJobSerializer(fitted.job, context={"request": request}).data, 202)

    @extend_schema(responses=SnapshotCheckSerializer(many=True))
    @action(["GET"], detail=False, url_path="track-record")
    def track_record(self, request: Request) -> Response:
        """How the model in use did on each snapshot's new rows, oldest first."""
        page = self.paginate_queryset(self.group.track_record)
        return self.get_paginated_response(SnapshotCheckSerializer(page, many=True).data)

    @predict_rows_schema
    @action(["POST"], detail=False, only_reads=True)
    def predict(self, request: Request) -> Response:
        """Predict with the model in use."""
        group = self.group
        if group.in_use is None:
            raise exceptions.NotFound(f"{group.name!r} has no model in use. Promote one first.")
        return Response(asdict(predict_rows(group.in_use, **RowsSerializer.read(request.data))))


class FitPromotionActions(Endpoint):
    @extend_schema(
        request={"application/json": NewPromotionSerializer}, responses=PromotionSerializer
    )
    @action(["POST"], detail=True)
    def promote(self, request: Request, pk: str) -> Response:
        """Make it its group's model in use. To go back, promote the group's `previous_model`."""
        given = NewPromotionSerializer.read(request.data)
        return Response(PromotionSerializer(promote(self.user, self.get_object(), **given)).data)


class SnapshotActions(Endpoint):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(["GET"], detail=True)
    def predictions(self, request: Request, pk: str) -> FileResponse:
        """What the group's model in use predicted for a snapshot without labels."""
        file, name = open_predictions(self.user, self.get_object())
        return FileResponse(file, as_attachment=True, filename=name)
