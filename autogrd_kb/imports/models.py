from django.db import models
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, visibility_filter
from autogrd_kb.evaluations.models import Evaluation, EvaluationQuerySet, Event, EventKind
from autogrd_kb.evaluations.models.events import IMPORT_KINDS
from autogrd_kb.evaluations.retraction import may_undo


class ImportQuerySet(models.QuerySet["Import"]):
    def visible_to(self, user: User | None) -> "ImportQuerySet":
        """A file's name can be as private as its dataset."""
        return self.filter(Exists(_events_seen_by(user)))

    def with_counts(self, user: User | None = None) -> "ImportQuerySet":
        """Adds `results`: of those that it added, how many `user` can see."""
        added = _events_seen_by(user).filter(kind=EventKind.ADDED).values("record")
        count = Subquery(added.annotate(count=Count("pk")).values("count"))
        return self.annotate(results=Coalesce(count, 0)).order_by("-pk")


def _events_seen_by(user: User | None) -> models.QuerySet[Event]:
    return Event.objects.filter(visibility_filter(user, "dataset__"), record=OuterRef("pk"))


class Import(models.Model):
    """One version of a file. A study or an experiment has one, which grows with it."""

    name = models.CharField(max_length=NAME_LENGTH)
    format = models.CharField(max_length=NAME_LENGTH)
    series = models.TextField(editable=False, help_text="Shared by the versions of one file.")
    submitter = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="imports"
    )
    created_at = models.DateTimeField(default=timezone.now)

    retracted_at = models.DateTimeField(null=True, blank=True)
    retracted_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    retraction_reason = models.TextField(blank=True)

    objects = ImportQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="import_retraction_has_reason",
                condition=Q(retracted_at=None) | ~Q(retraction_reason=""),
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def evaluations(self) -> EvaluationQuerySet:
        """All that it gave, also those that were here already."""
        given = self.events.filter(kind__in=IMPORT_KINDS)
        return Evaluation.objects.filter(pk__in=given.values("evaluation"))

    def can_be_retracted_by(self, user: User | None) -> bool:
        return (
            user is None or user.is_admin or (user.can_contribute and self.submitter_id == user.pk)
        )

    def can_be_restored_by(self, user: User | None) -> bool:
        return self.can_be_retracted_by(user) and may_undo(user, self.retracted_by_id)
