from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to, use_case_action
from autogrd_kb.accounts.models import Action
from autogrd_kb.advice.models import MetaRule, Recommendation, Split, StarterPack, TrainedModel
from autogrd_kb.advice.serving import pin, retrain_models, unpin
from autogrd_kb.advice.verification import fill_in
from autogrd_kb.datasets.revisions import retrain
from autogrd_kb.evaluations.admin import AliasesForm
from autogrd_kb.evaluations.algorithms import AlgorithmIndex
from autogrd_kb.evaluations.models import Algorithm, Family
from ranking.vocabulary.tasks import Task


class AlgorithmForm(AliasesForm):
    def clean_family(self) -> Family:
        family = self.cleaned_data["family"]
        if family.task != self.instance.task:
            raise forms.ValidationError(f"Choose a {self.instance.task} family.")
        return family

    def clean_aliases(self) -> list[str]:
        aliases, known = super().clean_aliases(), AlgorithmIndex(Task(self.instance.task))
        for alias in aliases:
            if (other := known.find(alias, self.instance.dataset_id)) and other != self.instance:
                raise forms.ValidationError(f"{alias!r} already stands for {other}.")
        return aliases


@admin.register(Algorithm)
class AlgorithmAdmin(admin.ModelAdmin):
    form = AlgorithmForm
    list_display = ["name", "task", "family", "library", "runnable"]
    list_select_related = ["family", "library"]
    list_filter = ["task", "runnable", "built_in", "family"]
    search_fields = ["name", "description"]
    actions = ["run_everywhere"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fixed = [
            "name",
            "task",
            "library",
            "dataset",
            "built_in",
            "runnable",
            "interpretable",
            "fast_to_predict",
        ]
        return [*fixed, "family", "description"] if obj and obj.built_in else fixed

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # an algorithm arrives with its first result

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is not None and not obj.built_in and not obj.evaluations.exists()

    def save_model(self, request: Any, obj: Algorithm, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.changed_data:
            detail = f"Its {', '.join(form.changed_data)}"
            audit.record(
                request.user, Action.ALGORITHM_CHANGED, obj, detail, dataset_id=obj.dataset_id
            )
        if "family" in form.changed_data:
            retrain(obj.task)

    @admin.action(description="Run on every stored dataset")
    def run_everywhere(self, request: HttpRequest, algorithms: Any) -> None:
        apply_to(request, sorted({a.name for a in algorithms}), fill_in, "Algorithms queued")


class OfModelAdmin(RecordAdmin):
    """A list of records that name their model, without each bringing its megabytes along."""

    model_path = "model"

    def get_queryset(self, request: HttpRequest) -> Any:
        path = self.model_path
        records = super().get_queryset(request).select_related(f"{path}__metric")
        return records.defer(f"{path}__artefact", f"{path}__reports")


@admin.register(TrainedModel)
class TrainedModelAdmin(RecordAdmin):
    list_display = [
        "__str__",
        "served",
        "pinned",
        "damaged",
        "method",
        "datasets",
        "results",
        "created_at",
    ]
    list_select_related = ["metric"]
    list_filter = ["metric", "served", "pinned", "damaged"]
    search_fields = ["metric__name", "method"]
    actions = ["pin_version", "unpin_version", "retrain_models"]
    pin_version = use_case_action("Pin: serve this version, or roll back to it", pin, "Pinned")

    @admin.action(description="Unpin: serve the newest version")
    def unpin_version(self, request: HttpRequest, models: Any) -> None:
        apply_to(request, {model.metric for model in models}, unpin, "Unpinned")

    @admin.action(description="Retrain")
    def retrain_models(self, request: HttpRequest, models: Any) -> None:
        apply_to(request, sorted({model.metric.task for model in models}), retrain_models, "Queued")


@admin.register(Split)
class SplitAdmin(OfModelAdmin):
    list_display = ["model", "position", "left", "right"]
    list_filter = ["model__served", "model__metric"]
    search_fields = ["left", "right"]


@admin.register(MetaRule)
class MetaRuleAdmin(OfModelAdmin):
    model_path = "split__model"
    list_display = [
        "text",
        "of_model",
        "favours",
        "over",
        "held_out_precision",
        "base_rate",
        "passed",
    ]
    list_filter = ["split__model__served", "split__model__metric", "passed"]
    search_fields = ["text", "split__left", "split__right", "split__model__metric__name"]

    @admin.display(description="Metric and model", ordering="split__model")
    def of_model(self, rule: MetaRule) -> TrainedModel:
        return rule.split.model


@admin.register(Recommendation)
class RecommendationAdmin(RecordAdmin):
    list_display = ["created_at", "user", "dataset", "metric", "method", "model_version"]
    list_select_related = ["user", "dataset", "metric"]
    list_filter = ["metric", "method"]
    search_fields = ["dataset__name", "user__username"]


def _starter() -> Any:
    # It brings in the training code, and every process imports this module as it starts.
    from autogrd_kb.advice import starter

    return starter


@admin.register(StarterPack)
class StarterPackAdmin(RecordAdmin):
    list_display = ["__str__", "changed_at"]
    actions = ["leave_out", "load"]
    leave_out = use_case_action(
        "Leave it out: remove its datasets and results",
        lambda user, pack: _starter().leave_out_starter(user),
        "Left out",
    )
    load = use_case_action("Load it", lambda user, pack: _starter().include_starter(user), "Loaded")
