from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from autogrd_kb.accounts.audit import lines_for
from autogrd_kb.accounts.models import Action, AuditEvent, Role, Scope, Token
from autogrd_kb.accounts.rights import require_admin
from autogrd_kb.api.access import user_of
from autogrd_kb.api.endpoints.base import Endpoint
from autogrd_kb.api.fields import IdFilter


class MeSerializer(serializers.Serializer):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    scope = serializers.ChoiceField(Scope.values)


class MeView(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is, and what it may do."""
        user = user_of(request)
        scope = request.auth.scope if isinstance(request.auth, Token) else Scope.WRITE
        return Response({"username": user.username, "role": user.role, "scope": scope})


class AuditEventSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    actor = serializers.CharField(allow_null=True)
    action = serializers.ChoiceField(Action.choices)
    subject = serializers.CharField(max_length=200, help_text="The name of what was acted on.")
    detail = serializers.CharField(required=False, allow_blank=True)
    dataset = serializers.IntegerField(source="dataset_id", allow_null=True)
    created_at = serializers.DateTimeField(required=False)


class AuditFilter(django_filters.FilterSet):
    actor = django_filters.CharFilter("actor__username")
    action = django_filters.ChoiceFilter(choices=Action.choices)
    dataset = IdFilter("dataset_id")


class AuditViewSet(mixins.ListModelMixin, Endpoint):
    """Who changed what, newest first. For admins."""

    queryset = AuditEvent.objects.select_related("actor")
    serializer_class = AuditEventSerializer
    filterset_class = AuditFilter

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_admin(self.user)

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return list(lines_for(self.user, super().paginate_queryset(queryset)))
