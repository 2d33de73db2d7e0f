"""Admin pages change records only through use cases, which keep the audit trail and retrain."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest

from ranking.vocabulary.errors import InputError


class RecordAdmin(admin.ModelAdmin):
    """A record that can be read and acted on, but not edited."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def apply_to(
    request: Any, records: Iterable[Any], use_case: Callable[[Any, Any], object], done: str
) -> None:
    """Call `use_case(user, record)` for each, and tell the admin how it went."""
    count = 0
    for record in records:
        try:
            use_case(request.user, record)
            count += 1
        except InputError as error:
            messages.error(request, str(error))
    if count:
        messages.success(request, f"{done}: {count:,}.")


def use_case_action(
    label: str, use_case: Callable[[Any, Any], object], done: str = "Changed"
) -> Any:
    """An action that applies the use case to each selected record."""
    return admin.action(description=label)(
        lambda page, request, records: apply_to(request, records, use_case, done)
    )
