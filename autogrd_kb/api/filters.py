"""The filters of the lists that both the API and the portal show."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F, Q
from django_filters import BooleanFilter, CharFilter, ChoiceFilter, FilterSet

from autogrd_kb.api.fields import IdFilter, TimeFilter
from autogrd_kb.datasets.details import clean_tags
from autogrd_kb.datasets.models import Dataset, Origin, Visibility
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.evaluations.models.results import board_of
from autogrd_kb.jobs.models import LISTED_KINDS, Job
from ranking.vocabulary.errors import InputError

_MAX_REPEATS = 20
_REPEATABLE = "Repeat it to ask for several."


class ConditionFilter(ChoiceFilter):
    """Each choice has a label and a condition, which may be a function of the user."""

    def __init__(self, label: str, **choices: tuple[str, Any]) -> None:
        super().__init__(label=label, choices=[(name, each[0]) for name, each in choices.items()])
        self.conditions = {name: each[1] for name, each in choices.items()}

    def filter(self, queryset: Any, choice: str) -> Any:
        condition = self.conditions.get(choice, Q())
        user = self.parent.request.user
        return queryset.filter(condition(user) if callable(condition) else condition)


def _validate_tags(text: str) -> None:
    try:
        clean_tags(text)
    except InputError as error:
        raise ValidationError(str(error)) from None


class DatasetFilter(FilterSet):
    search = CharFilter(
        label="Search", method="by_words", help_text="Words in the name, group, notes or tags."
    )
    tag = CharFilter(
        label="Tag", method="by_tags", validators=[_validate_tags], help_text=_REPEATABLE
    )
    group = CharFilter("group", "iexact", label="Group")
    owner = CharFilter("owner__username", "iexact", label="Owner")
    mine = BooleanFilter(method="by_ownership")
    whose = ConditionFilter(
        "Whose",
        mine=("Mine", lambda user: Q(owner=user)),
        private=("Private", Q(visibility=Visibility.PRIVATE)),
        team=("The team's", Q(visibility=Visibility.TEAM) & ~Q(origin=Origin.STARTER)),
        starter=("Starter", Q(origin=Origin.STARTER)),
    )
    ordering = ChoiceFilter(
        label="Order",
        choices=[("name", "By name"), ("rows", "Largest first")],
        empty_label="Newest first",
        method="sort",
    )

    class Meta:
        model = Dataset
        fields = ["name", "task", "status", "group", "visibility", "origin"]

    def by_words(self, queryset: Any, name: str, text: str) -> Any:
        return queryset.search(text)

    def by_tags(self, queryset: Any, name: str, last: str) -> Any:
        return queryset.tagged(*clean_tags(self.data.getlist(name)))

    def by_ownership(self, queryset: Any, name: str, mine: bool) -> Any:
        own = Q(owner=self.request.user)
        return queryset.filter(own if mine else ~own)

    def sort(self, queryset: Any, name: str, order: str) -> Any:
        return queryset.order_by(
            F(order).desc(nulls_last=True) if order == "rows" else order, "-pk"
        )


class EvaluationFilter(FilterSet):
    search = CharFilter(
        label="Search", method="by_text", help_text="Part of a dataset, algorithm or protocol."
    )
    dataset = IdFilter()
    algorithm = CharFilter("algorithm__name", "iexact")
    family = CharFilter("algorithm__family__name")
    metric = CharFilter("metric__name")
    protocol = CharFilter(method="by_protocol")
    submitter = CharFilter("submitter__username", "iexact")
    author = CharFilter(
        "submitter__username", "iexact", label="Author", help_text="The same as `submitter`."
    )
    whose = ConditionFilter(
        "Whose",
        mine=("Mine", lambda user: Q(submitter=user)),
        team=("The team's", ~Q(source=Source.STARTER)),
        starter=("Starter", Q(source=Source.STARTER)),
    )
    state = ConditionFilter(
        "State",
        live=("Counted", Q(retracted_at=None)),
        flagged=("Flagged", ~Q(flag="")),
        failed=("Failed", Q(value=None)),
        retracted=("Retracted", ~Q(retracted_at=None)),
    )
    supersedes = IdFilter()
    tag = CharFilter(
        label="Tag", method="by_each", validators=[_validate_tags], help_text=_REPEATABLE
    )
    param = CharFilter(
        label="Parameter",
        method="by_each",
        help_text=f"`max_depth` or `max_depth=4`. {_REPEATABLE}",
    )
    since = TimeFilter("created_at", "gte", label="From", help_text="A date or a time.")
    until = TimeFilter(
        label="To", method="by_end", help_text="A time, or a date, which is included."
    )
    retracted = BooleanFilter(
        "retracted_at", "isnull", exclude=True, help_text="List the retracted ones instead."
    )
    ordering = ChoiceFilter(
        label="Order",
        choices=[("score", "Best score first")],
        empty_label="Newest first",
        method="sort",
        help_text="Best first, metric by metric.",
    )
    imported_in = IdFilter(method="by_import", help_text="The id of an import.")

    class Meta:
        model = Evaluation
        fields = ["status", "source", "flag", "key"]

    def filter_queryset(self, queryset: Any) -> Any:
        """The API lists retracted results only when it is asked to."""
        asked = self.form.cleaned_data["retracted"] or self.data.get("state") == "retracted"
        return super().filter_queryset(queryset if asked else queryset.live())

    def by_text(self, queryset: Any, name: str, text: str) -> Any:
        named = Q(dataset__name__icontains=text) | Q(algorithm__name__icontains=text)
        return queryset.filter(named | Q(protocol__icontains=text))

    def by_protocol(self, queryset: Any, name: str, protocol: str) -> Any:
        return queryset.filter(board=board_of(protocol))

    def by_import(self, queryset: Any, name: str, record: int) -> Any:
        return queryset.imported_in(record)

    def by_each(self, queryset: Any, name: str, last: str) -> Any:
        for text in self.data.getlist(name)[:_MAX_REPEATS]:
            queryset = queryset.tagged(text) if name == "tag" else queryset.with_param(text)
        return queryset

    def by_end(self, queryset: Any, name: str, moment: datetime) -> Any:
        if ":" in self.data[name]:
            return queryset.filter(created_at__lte=moment)
        return queryset.filter(created_at__date__lte=moment.date())

    def sort(self, queryset: Any, name: str, order: str) -> Any:
        return queryset.best_first()


class JobFilter(FilterSet):
    kind = ChoiceFilter(choices=LISTED_KINDS)
    dataset = IdFilter()

    class Meta:
        model = Job
        fields = ["state"]
