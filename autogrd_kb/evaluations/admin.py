from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html

from autogrd_kb.accounts.admin_base import RecordAdmin
from autogrd_kb.evaluations.models import (
    Evaluation,
    Family,
    Metric,
    RecipeVersion,
    Source,
)
from autogrd_kb.evaluations.names import check_metric, register_metric
from autogrd_kb.evaluations.retraction import restore, retract
from ranking.vocabulary import metrics
from ranking.vocabulary.errors import InputError


@admin.register(Family)
class FamilyAdmin(RecordAdmin):
    list_display = ["name", "title", "task", "aliases"]
    list_filter = ["task"]
    search_fields = ["name", "title"]


class AliasesForm(forms.ModelForm):
    def clean_aliases(self) -> list[str]:
        aliases = self.cleaned_data["aliases"] or []
        if not isinstance(aliases, list) or not all(isinstance(name, str) for name in aliases):
            raise forms.ValidationError('Give a list of names, such as ["one", "another"].')
        return aliases


class MetricForm(AliasesForm):
    def clean(self) -> None:
        if not self.errors:
            try:
                check_metric(self.definition())
            except InputError as error:
                raise forms.ValidationError(str(error)) from None

    def definition(self) -> metrics.Metric:
        return Metric(**self.cleaned_data).definition


@admin.register(Metric)
class MetricAdmin(RecordAdmin):
    """Stored results and models rest on a metric's meaning, so it cannot be edited."""

    form = MetricForm
    list_display = ["name", "task", "higher_is_better", "minimum", "maximum", "built_in"]
    list_filter = ["task", "built_in"]
    search_fields = ["name", "title"]
    readonly_fields = ["built_in", "common"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def save_model(self, request: Any, obj: Metric, form: MetricForm, change: bool) -> None:
        obj.pk = register_metric(request.user, form.definition()).pk


class AdminRetractionForm(ActionForm):
    reason = forms.CharField(required=False)
    starter = forms.BooleanField(required=False, label="Include the starter pack's")


@admin.register(Evaluation)
class EvaluationAdmin(RecordAdmin):
    list_display = [
        "dataset",
        "algorithm",
        "metric",
        "value",
        "status",
        "flag",
        "submitter",
        "retracted_at",
    ]
    list_select_related = ["dataset", "algorithm", "metric", "submitter"]
    list_filter = [
        "metric",
        "status",
        "source",
        "flag",
        ("retracted_at", admin.EmptyFieldListFilter),
    ]
    search_fields = ["dataset__name", "algorithm__name", "protocol", "submitter__username", "tags"]
    action_form = AdminRetractionForm
    actions = ["retract_with_reason", "restore_retracted"]

    @admin.action(description="Retract")
    def retract_with_reason(self, request: Any, evaluations: Any) -> None:
        live = evaluations.live()
        starters = live.filter(source=Source.STARTER).count()
        if starters and not request.POST.get("starter"):
            messages.warning(
                request,
                f"Nothing was retracted: {starters:,} of these {live.count():,} results are the "
                "starter pack's, from which all advice learns. Filter by source, or tick "
                '"Include the starter pack\'s".',
            )
            return
        started = timezone.now()
        try:
            count = retract(request.user, evaluations, request.POST.get("reason", ""))
        except InputError as error:
            messages.error(request, str(error))
            return
        just_now = urlencode({"retracted_at__gte": started, "retracted_at__lte": timezone.now()})
        undo = 'Retracted: {}. To undo it, <a href="?{}">list them</a> and choose "Restore".'
        messages.success(request, format_html(undo, f"{count:,}", just_now))

    @admin.action(description="Restore")
    def restore_retracted(self, request: Any, evaluations: Any) -> None:
        messages.success(request, f"Restored: {restore(request.user, evaluations):,}.")


@admin.register(RecipeVersion)
class RecipeVersionAdmin(RecordAdmin):
    list_display = ["__str__", "author", "packages", "created_at"]
    list_select_related = ["algorithm", "author"]
    search_fields = ["algorithm__name", "author__username"]
