from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from autogrd_kb.jobs import queue
from autogrd_kb.jobs.models import Job, Process
from ranking.errors import InputError


class WrittenByWorkers(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Job)
class JobAdmin(WrittenByWorkers):
    list_display = ["id", "kind", "state", "stage", "dataset", "owner", "attempts", "created_at"]
    list_filter = ["kind", "state"]
    list_select_related = ["dataset", "owner"]
    search_fields = ["dataset__name", "owner__username", "error", "request_id"]
    actions = ["retry", "cancel"]

    @admin.action(description="Retry the selected jobs")
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            try:
                self.message_user(request, f"Queued {queue.retry(job)} in place of {job}.")
            except InputError as error:
                self.message_user(request, f"{job}: {error}", messages.WARNING)

    @admin.action(description="Cancel the selected jobs")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            self.message_user(request, f"The {job} is {queue.cancel(job).state}.")


@admin.register(Process)
class ProcessAdmin(WrittenByWorkers):
    list_display = ["name", "duty", "seen_at"]
    list_filter = ["duty"]
    search_fields = ["name"]
