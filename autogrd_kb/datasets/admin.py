from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to, use_case_action
from autogrd_kb.datasets import changes
from autogrd_kb.datasets.details import DETAILS, Details
from autogrd_kb.datasets.models import Dataset, DatasetProfile, Revision, Tag
from autogrd_kb.datasets.revisions import retrain
from ranking.vocabulary.errors import InputError

EDITABLE = list(Details().columns)
# The stored file has no address of its own: the API serves it to those who may see it.
SHOWN = [f.name for f in Dataset._meta.fields if f.name not in (*EDITABLE, "file")]


class DatasetForm(forms.ModelForm):
    """Refuses on the form what the use case would refuse."""

    tag_names = forms.CharField(label="Tags", required=False, help_text="Separated by commas.")
    stamp = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        shown = Details.of(self.instance)
        self.initial.update(tag_names=", ".join(shown.tags), stamp=shown.stamp)

    def clean(self) -> None:
        given = self.cleaned_data | {"tags": self.cleaned_data.get("tag_names", "")}
        self.details = {name: given[name] for name in DETAILS if name in given}
        try:
            changes.check_edit(self.instance, given.get("stamp", ""), self.details)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Dataset)
class DatasetAdmin(admin.ModelAdmin):
    list_display = ["name", "task", "status", "rows", "group", "owner", "visibility", "origin"]
    list_select_related = ["owner"]
    list_filter = ["task", "status", "visibility", "origin", "tags__name"]
    search_fields = ["name", "group", "owner__username", "notes", "tags__name"]
    form = DatasetForm
    fields = [*EDITABLE, "tag_names", "stamp", *SHOWN]
    readonly_fields = SHOWN
    actions = ["reembed", "retrain_models"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: Any, obj: Dataset, form: Any, change: bool) -> None:
        # Only what this admin changed, in case another edit lands after the form was checked.
        typed = {"tags" if name == "tag_names" else name for name in form.changed_data}
        details = {name: value for name, value in form.details.items() if name in typed}
        changes.update_dataset(request.user, obj, **details)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django's summary would list every result, and refuse: results have no delete page.
        names = [f"{dataset}, with its file, results and jobs" for dataset in objs]
        return names, {"datasets": len(names)}, set(), []

    def delete_model(self, request: Any, obj: Dataset) -> None:
        changes.delete_dataset(request.user, obj)

    def delete_queryset(self, request: Any, queryset: Any) -> None:
        for dataset in queryset:
            self.delete_model(request, dataset)

    reembed = use_case_action("Re-embed: compute the profile again", changes.reprofile, "Queued")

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
        apply_to(request, (stored.dataset for stored in profiles), changes.reprofile, "Queued")


@admin.register(Tag)
class TagAdmin(RecordAdmin):
    list_display = ["name", "dataset"]
    search_fields = ["name", "dataset__name"]


@admin.register(Revision)
class RevisionAdmin(RecordAdmin):
    list_display = ["task", "number"]
