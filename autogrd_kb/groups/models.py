"""No record here holds a group's name, which changes when the dataset that lent it goes private.

Each belongs to a snapshot or to its model, and so to whichever group that snapshot is in.
"""

from django.db import models
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel
from ranking.fitting.model_score import ModelScore

REASON_LENGTH = 1_000
MIN_ROWS_FOR_A_VERDICT = 30


class Promotion(models.Model):
    """Promotions are only added. Which model is in use is derived from them: see `Group`."""

    model = models.ForeignKey(FittedModel, models.CASCADE, related_name="promotions")
    author = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", help_text="Or a worker."
    )
    reason = models.CharField(max_length=REASON_LENGTH, blank=True)
    in_private = models.BooleanField(default=False, help_text="The group was private then.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Promotion {self.pk} of model {self.model_id}"


class SnapshotCheck(models.Model):
    """How the model in use did on the new rows of a later snapshot."""

    snapshot = models.ForeignKey(Dataset, models.CASCADE, related_name="checks")
    model = models.ForeignKey(FittedModel, models.CASCADE, related_name="checks")
    reading = models.PositiveIntegerField(help_text="The snapshot's, when it was checked.")
    rows = models.BigIntegerField(default=0)
    score = models.JSONField(null=True, blank=True, help_text="A `ModelScore`.")
    drift = models.JSONField(default=list, blank=True, help_text="Each flagged `ColumnDrift`.")
    notes = models.JSONField(default=list, blank=True)
    problem = models.TextField(blank=True, help_text="Why the model cannot read such rows.")
    predictions = models.FileField(upload_to="fits", blank=True, help_text="If it has no labels.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="check_once", fields=["snapshot", "model"])]

    def __str__(self) -> str:
        return f"Model {self.model_id} on dataset {self.snapshot_id}"

    @property
    def seen(self) -> ModelScore | None:
        return ModelScore.from_json(self.score) if self.score else None

    @property
    def holds(self) -> bool | None:
        return self.score["holds"] if self.score else None

    @property
    def is_degraded(self) -> bool:
        return self.holds is False or bool(self.problem)

    @property
    def drifted(self) -> list[str]:
        return [each["column"] for each in self.drift]


class Challenger(models.Model):
    """A model of a newer snapshot, built without some of its rows, on which the two compete."""

    model = models.OneToOneField(FittedModel, models.CASCADE, related_name="challenge")
    incumbent = models.ForeignKey(FittedModel, models.CASCADE, related_name="+")
    comparison = models.JSONField(
        null=True, blank=True, help_text="A `ModelComparison`, with the challenger first."
    )

    def __str__(self) -> str:
        return f"Model {self.model_id} against model {self.incumbent_id}"

    @property
    def verdict(self) -> str | None:
        """The challenger is "better", "worse" or "tied". None until they have been compared."""
        if not (found := self.comparison):
            return None
        if found["low"] is None or found["rows"] < MIN_ROWS_FOR_A_VERDICT:
            return "tied"
        return "better" if found["low"] > 0 else "worse" if found["high"] < 0 else "tied"

    @property
    def summary(self) -> str:
        found, new, old = self.comparison, f"Model {self.model_id}", f"model {self.incumbent_id}"
        if not found:
            return f"{new} has not yet been compared with {old}."
        if found["gain"] is None:
            return f"{new} could not be compared with {old} on the held-out rows."
        link = "is tied with" if self.verdict == "tied" else f"is clearly {self.verdict} than"
        return (
            f"{new} {link} {old}: {found['metric']} is {found['first']:.4g} against "
            f"{found['second']:.4g}, on {found['rows']:,} rows that neither learned from."
        )


class ChallengerMode(models.TextChoices):
    OFF = "off", "Build no challenger"
    BUILD = "build", "Build one, for a person to promote"
    PROMOTE = "promote", "Build one, and promote a clear winner"


class ChallengerPolicy(models.Model):
    """What a group wants when a snapshot arrives. Each snapshot has a copy, so any may leave."""

    snapshot = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="+")
    mode = models.CharField(max_length=8, choices=ChallengerMode)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "challenger policies"

    def __str__(self) -> str:
        return f"{self.mode} for dataset {self.snapshot_id}"
