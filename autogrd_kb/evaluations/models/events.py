from django.db import models
from django.db.models import Q
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset
from autogrd_kb.evaluations.models.results import Evaluation


class EventKind(models.TextChoices):
    ADDED = "added", "Imported"
    REPEATED = "repeated", "Imported again"
    OUTDATED = "outdated", "Imported from an outdated copy"
    CORRECTED = "corrected", "Corrected"
    RETRACTED = "retracted", "Retracted"
    RESTORED = "restored", "Restored"


# By each of these, an import gives a version as its run's score.
IMPORT_KINDS = (EventKind.ADDED, EventKind.REPEATED, EventKind.OUTDATED)


class Event(models.Model):
    """Something that was done to one version of a run. Events are added, and never changed.

    A retraction or restoration that has a `record` applies only to what that import gave.
    """

    # It is deleted with its dataset. A cascade from the evaluation would load every row first.
    evaluation = models.ForeignKey(Evaluation, models.DO_NOTHING, related_name="events")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=EventKind)
    record = models.ForeignKey(
        "imports.Import",
        models.PROTECT,
        null=True,  # also for what release 1.0 imported: it kept no record
        blank=True,
        related_name="events",
        db_index=False,
    )
    label = models.CharField(
        max_length=NAME_LENGTH, blank=True, help_text="The run's id or seed in the imported file."
    )
    user = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(name="event_label", fields=["dataset", "kind", "label"]),
            models.Index(name="event_import", fields=["record", "kind", "dataset"]),
        ]
        constraints = [
            models.CheckConstraint(
                name="event_retraction_has_reason",
                condition=~Q(kind=EventKind.RETRACTED) | ~Q(reason=""),
            )
        ]

    def __str__(self) -> str:
        return f"Evaluation {self.evaluation_id} {self.kind}"
