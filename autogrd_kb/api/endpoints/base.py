from typing import Any

from rest_framework import viewsets

from autogrd_kb.accounts.models import User
from autogrd_kb.api.access import user_of


class Endpoint(viewsets.GenericViewSet):
    lookup_value_regex = "[0-9]+"

    @property
    def user(self) -> User:
        return user_of(self.request)

    def get_queryset(self) -> Any:
        """Whatever can be private is filtered here, so that no view can forget to."""
        queryset = super().get_queryset()
        if hasattr(queryset, "visible_to") and not getattr(self, "swagger_fake_view", False):
            return queryset.visible_to(self.user)
        return queryset

    def filter_queryset(self, queryset: Any) -> Any:
        return super().filter_queryset(queryset) if self.action == "list" else queryset
