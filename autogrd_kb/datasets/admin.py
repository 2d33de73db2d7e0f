from dataclasses import fields
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to
from autogrd_kb.datasets import changing
from autogrd_kb.datasets.adding import Details
from autogrd_kb.datasets.models import Dataset, DatasetProfile, Revision
from autogrd_kb.datasets.revisions import retrain

EDITABLE = [field.name for field in fields(Details)]
# The stored file has no address of its own: the API serves it to those who may see it.
SHOWN = [f.name for f in Dataset._meta.fields if f.name not in (*EDITABLE, "file")]


@admin.register(Dataset)
class DatasetAdmin(admin.ModelAdmin):
    list_display = ["name", "task", "status", "rows", "group", "owner", "visibility", "origin"]
    list_select_related = ["owner"]
    list_filter = ["task", "status", "visibility", "origin"]
    search_fields = ["name", "group", "owner__username"]
    fields = [*EDITABLE, *SHOWN]
    readonly_fields = SHOWN
    actions = ["reembed", "retrain_models"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: Any, obj: Dataset, form: forms.ModelForm, change: bool) -> None:
        details = {name: form.cleaned_data[name] for name in form.changed_data}
        apply_to(request, [obj], lambda *who: changing.update_dataset(*who, **details), "Changed")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django's summary would list every result, and refuse: results have no delete page.
        names = [f"{dataset}, with its file, results and jobs" for dataset in objs]
        return names, {"datasets": len(names)}, set(), []

    def delete_model(self, request: Any, obj: Dataset) -> None:
        changing.delete_dataset(request.user, obj)

    def delete_queryset(self, request: Any, queryset: Any) -> None:
        for dataset in queryset:
            self.delete_model(request, dataset)

    @admin.action(description="Re-embed: compute the profile again")
    def reembed(self, request: HttpRequest, datasets: Any) -> None:
        apply_to(request, datasets, changing.reprofile, "Queued")

    @admin.action(description="Retrain the models of their tasks")
    def retrain_models(self, request: HttpRequest, datasets: Any) -> None:
        tasks = sorted({dataset.task for dataset in datasets if dataset.task})
        apply_to(request, tasks, lambda user, task: retrain(task, force=True), "Queued")


@admin.register(DatasetProfile)
class ProfileAdmin(RecordAdmin):
    list_display = ["dataset", "embedding_version", "computed_at"]
    list_filter = ["dataset__task", "embedding_version"]
    search_fields = ["dataset__name"]
    actions = ["reembed"]

    @admin.action(description="Re-embed: compute the profile again")
    def reembed(self, request: HttpRequest, profiles: Any) -> None:
        apply_to(request, (stored.dataset for stored in profiles), changing.reprofile, "Queued")


@admin.register(Revision)
class RevisionAdmin(RecordAdmin):
    list_display = ["task", "number"]
