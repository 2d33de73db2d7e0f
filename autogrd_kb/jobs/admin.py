from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to, use_case_action
from autogrd_kb.jobs.control import cancel_job, retry_job
from autogrd_kb.jobs.models import UNFINISHED, Job, Process


@admin.register(Job)
class JobAdmin(RecordAdmin):
    list_display = ["id", "kind", "state", "stage", "dataset", "owner", "attempts", "created_at"]
    list_filter = ["kind", "state"]
    list_select_related = ["dataset", "owner"]
    search_fields = ["dataset__name", "owner__username", "error", "exception", "request_id"]
    actions = ["retry", "cancel"]
    retry = use_case_action("Retry the selected jobs", retry_job, "Queued again")

    @admin.action(description="Cancel the selected jobs")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        apply_to(request, jobs.filter(state__in=UNFINISHED), cancel_job, "Cancelled")


@admin.register(Process)
class ProcessAdmin(RecordAdmin):
    list_display = ["name", "duty", "seen_at"]
    list_filter = ["duty"]
    search_fields = ["name"]
