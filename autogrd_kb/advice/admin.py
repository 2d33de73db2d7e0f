from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from autogrd_kb.accounts.admin_base import RecordAdmin, apply_to
from autogrd_kb.advice.models import MetaRule, Recommendation, Split, StarterPack, TrainedModel
from autogrd_kb.advice.serving import pin, unpin
from autogrd_kb.datasets.revisions import retrain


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

    @admin.action(description="Pin: serve this version, or roll back to it")
    def pin_version(self, request: HttpRequest, models: Any) -> None:
        apply_to(request, models, pin, "Pinned")

    @admin.action(description="Unpin: serve the newest version")
    def unpin_version(self, request: HttpRequest, models: Any) -> None:
        apply_to(request, {model.metric for model in models}, unpin, "Unpinned")

    @admin.action(description="Retrain")
    def retrain_models(self, request: HttpRequest, models: Any) -> None:
        tasks = sorted({model.metric.task for model in models})
        apply_to(request, tasks, lambda user, task: retrain(task, force=True), "Queued")


@admin.register(Split)
class SplitAdmin(OfModelAdmin):
    list_display = ["model", "position", "left", "right"]
    list_filter = ["model__served", "model__metric"]
    search_fields = ["left", "right"]


@admin.register(MetaRule)
class MetaRuleAdmin(OfModelAdmin):
    model_path = "split__model"
    list_display = ["text", "favours", "over", "support", "held_out_precision", "passed"]
    list_filter = ["split__model__served", "split__model__metric", "passed"]
    search_fields = ["text"]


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

    @admin.action(description="Leave it out: remove its datasets and results")
    def leave_out(self, request: HttpRequest, packs: Any) -> None:
        apply_to(request, packs, lambda user, pack: _starter().leave_out_starter(user), "Left out")

    @admin.action(description="Load it")
    def load(self, request: HttpRequest, packs: Any) -> None:
        apply_to(request, packs, lambda user, pack: _starter().include_starter(user), "Loaded")
