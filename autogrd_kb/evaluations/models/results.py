import json
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from typing import Any

from django.db import models
from django.db.models import Case, F, Q, When
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.details import clean_tags
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset, visibility_filter
from autogrd_kb.evaluations.models.vocabulary import Algorithm, Metric
from ranking.results.result import (
    Status,
    canonical_params,
    parameters_of,
    trial_params,
    untyped_params,
)
from ranking.results.standings import protocol_key, protocol_label

STATUS_CHOICES = [(status.value, status.value) for status in Status]
LARGEST_VALUE = 1e300  # as a constraint, it also keeps out NaN and the infinities
SUPERSEDED = "Superseded by a correction."
_ENTRY = ["dataset", "metric", "algorithm", "board"]
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}
# The database still guards such a link. Django would load every row before it deleted a dataset.
_WITH_ITS_DATASET = models.DO_NOTHING


class Source(models.TextChoices):
    SUBMITTED = "submitted"
    PREDICTIONS = "predictions", "Computed from predictions"
    IMPORTED = "imported"
    RUNNER = "runner", "Run by a worker"
    FIT = "fit", "Measured while a model was built"
    STARTER = "starter", "Starter pack"


MEASURED = (Source.RUNNER, Source.FIT, Source.STARTER)  # by our own cross-validation
SENT = (Source.SUBMITTED, Source.PREDICTIONS)  # by a user, under a key of their own choice
# With IN, SQLite would not use the constraints' partial indexes.
_IS_SENT = Q(source=SENT[0]) | Q(source=SENT[1])
OWN_KEYS = _IS_SENT & ~Q(key="")
DERIVED_KEYS = ~_IS_SENT & ~Q(key="")


class Flag(models.TextChoices):
    DISAGREES = "disagrees", "Disagrees with a repeat of the same run"
    TOO_GOOD = "too-good", "Looks too good"


def board_of(label: str) -> int:
    """Results are compared where this is equal. `label` is from `protocol_label`."""
    return _digest(protocol_key(label))


def trial_of(params: str) -> int | None:
    return _digest(trial_params(params)) if params else None


def _digest(text: str) -> int:
    """Stands for the text in an index, which could not hold a long one."""
    encoded = text.encode(errors="surrogatepass")
    return int.from_bytes(blake2b(encoded, digest_size=8).digest(), signed=True)


def joined_tags(tags: Iterable[str]) -> str:
    """Between commas, so that a search for one finds no part of another."""
    text = ",".join(tags)
    return text and f",{text},"


class EvaluationQuerySet(models.QuerySet["Evaluation"]):
    def visible_to(self, user: User | None) -> "EvaluationQuerySet":
        return self.filter(visibility_filter(user, "dataset__"))

    def live(self) -> "EvaluationQuerySet":
        return self.filter(retracted_at=None)

    def imported_in(self, record: int) -> "EvaluationQuerySet":
        """Those that this import added, without those that were here already."""
        return self.filter(events__record=record, events__kind="added")

    def tagged(self, tag: str) -> "EvaluationQuerySet":
        return self.filter(*(Q(tags__contains=joined_tags([name])) for name in clean_tags(tag)))

    def with_param(self, wanted: str) -> "EvaluationQuerySet":
        """Those that set `max_depth`, or that set `max_depth=4`."""
        name, has_value, text = (part.strip() for part in wanted.partition("="))
        if not has_value:
            return self.filter(params__regex=f"[{{,]{re.escape(json.dumps(name))}:")
        values = [text]
        with suppress(ValueError, RecursionError):
            values.append(json.loads(_PYTHON_WORDS.get(text, text)))
        texts = (untyped_params(canonical_params({name: value}))[1:-1] for value in values)
        # A whole number is found whether it was stored as 4 or as 4.0.
        pairs = (re.sub(r"\d(?=$|,|\\[]}])", r"\g<0>(\\.0)?", re.escape(text)) for text in texts)
        return self.filter(params__regex=f"[{{,]({'|'.join(pairs)})[,}}]")

    def best_first(self) -> "EvaluationQuerySet":
        """By score within each metric, with the failed runs last."""
        loss = Case(When(metric__higher_is_better=True, then=-F("value")), default=F("value"))
        return self.order_by("metric_id", loss.asc(nulls_last=True), "-pk")


class Evaluation(models.Model):
    """One version of a run of one algorithm on one dataset, in one metric.

    Only its story (link, tags and note) can be edited. A correction is the run's next version.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="evaluations", db_index=False)
    algorithm = models.ForeignKey(Algorithm, _WITH_ITS_DATASET, related_name="evaluations")
    metric = models.ForeignKey(Metric, models.PROTECT, related_name="evaluations", db_index=False)
    value = models.FloatField(null=True, blank=True)
    folds = models.JSONField(default=list, blank=True)
    status = models.CharField(max_length=16, choices=STATUS_CHOICES, default=Status.OK.value)
    error = models.TextField(blank=True)
    params = models.TextField(blank=True, help_text="Canonical JSON: equal text marks a repeat.")
    protocol = models.CharField(max_length=NAME_LENGTH, blank=True)
    fit_seconds = models.FloatField(null=True, blank=True)
    rows = models.BigIntegerField(null=True, blank=True, help_text="The rows that one fit used.")
    seed = models.BigIntegerField(null=True, blank=True, help_text="It is rebuilt with this seed.")
    raw_columns = models.BooleanField(default=False, help_text="No scaling came before it.")
    flag = models.CharField(max_length=16, choices=Flag, blank=True)
    board = models.BigIntegerField(default=0, editable=False)  # `board_of` its protocol
    trial = models.BigIntegerField(null=True, editable=False)  # `trial_of` its parameters

    url = models.TextField(blank=True, help_text="A link to the run.")
    tags = models.TextField(blank=True)
    note = models.TextField(blank=True)
    supersedes = models.ForeignKey(
        "self", _WITH_ITS_DATASET, null=True, blank=True, related_name="corrections", db_index=False
    )
    # The run's identity: the id of its first version, which itself has none here.
    first_version = models.BigIntegerField(null=True, editable=False)

    source = models.CharField(max_length=16, choices=Source, default=Source.SUBMITTED)
    submitter = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="evaluations"
    )
    key = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Makes a retry harmless.")
    created_at = models.DateTimeField(default=timezone.now)

    # Why it does not count, if so. Only `versions.settle` writes these, from the run's events.
    retracted_at = models.DateTimeField(null=True, blank=True)
    retracted_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    retraction_reason = models.TextField(blank=True)

    objects = EvaluationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(name="evaluation_repeats", fields=[*_ENTRY, "trial"]),
            models.Index(
                name="evaluation_sweeps",
                fields=[*_ENTRY, "value"],
                condition=Q(trial__isnull=False),
            ),
            models.Index(
                name="evaluation_corrections",
                fields=["supersedes"],
                condition=Q(supersedes__isnull=False),
            ),
            models.Index(
                name="evaluation_versions",
                fields=["first_version"],
                condition=Q(first_version__isnull=False),
            ),
        ]
        constraints = [
            # People choose their own keys, so each has a space of their own. A file's keys come
            # from its content, so that it adds nothing whoever imports it again.
            models.UniqueConstraint(
                name="submitted_key_unique",
                fields=["key", "dataset", "metric", "algorithm", "submitter"],
                condition=OWN_KEYS,
            ),
            models.UniqueConstraint(
                name="derived_key_unique",
                fields=["key", "dataset", "metric", "algorithm"],
                condition=DERIVED_KEYS,
            ),
            models.CheckConstraint(
                name="only_a_finished_run_has_a_value",
                condition=Q(
                    status=Status.OK.value,
                    value__isnull=False,
                    value__range=(-LARGEST_VALUE, LARGEST_VALUE),
                )
                | Q(status__in=[s.value for s in Status if s != Status.OK], value=None),
            ),
            models.CheckConstraint(
                name="fit_seconds_not_negative",
                condition=Q(fit_seconds=None) | Q(fit_seconds__gte=0),
            ),
            models.CheckConstraint(
                name="retraction_has_reason",
                condition=Q(retracted_at=None) | ~Q(retraction_reason=""),
            ),
        ]

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    @property
    def parameters(self) -> dict[str, Any]:
        return parameters_of(self.params)

    @property
    def tag_list(self) -> list[str]:
        return self.tags.split(",")[1:-1]

    @property
    def protocol_label(self) -> str:
        return protocol_label(self.protocol, self.submitter.username if self.submitter else None)

    @property
    def versions(self) -> EvaluationQuerySet:
        """All of its run's, itself among them."""
        first = self.first_version or self.pk
        return Evaluation.objects.filter(Q(pk=first) | Q(first_version=first))

    @property
    def is_superseded(self) -> bool:
        return self.retraction_reason == SUPERSEDED

    def can_be_retracted_by(self, user: User | None) -> bool:
        return (
            user is None or user.is_admin or (user.can_contribute and self.submitter_id == user.pk)
        )


class StoredStanding(models.Model):
    """An algorithm's best trial on one board. The module `derived` keeps it up to date."""

    archived = False

    evaluation = models.OneToOneField(
        Evaluation, _WITH_ITS_DATASET, primary_key=True, related_name="standing"
    )
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="standings", db_index=False)
    metric = models.ForeignKey(Metric, _WITH_ITS_DATASET, related_name="standings", db_index=False)
    algorithm = models.ForeignKey(
        Algorithm, _WITH_ITS_DATASET, related_name="standings", db_index=False
    )
    board = models.BigIntegerField()
    value = models.FloatField(null=True)
    adjusted = models.FloatField(null=True)
    repeats = models.PositiveIntegerField()
    trials = models.PositiveIntegerField()

    class Meta:
        verbose_name = "standing"
        constraints = [models.UniqueConstraint(name="standing_unique", fields=_ENTRY)]

    def __str__(self) -> str:
        return f"Standing of evaluation {self.pk}"
