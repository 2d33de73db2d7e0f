from django.db import models
from django.utils import timezone

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.jobs.models import Job


class CachedFit(models.Model):
    """One recipe's folds, or what a fit shares with its helpers. Only the workers read it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    # No constraint: checking it would lock the fit's job after a member's, and could deadlock.
    job = models.ForeignKey(
        Job,
        models.CASCADE,
        null=True,
        db_constraint=False,
        related_name="+",
        help_text="Set if it serves only this job, and goes when that ends.",
    )
    key = models.CharField(max_length=64, help_text="A digest of the recipe, rows and folds.")
    file = models.FileField(upload_to="fit-cache")
    size = models.BigIntegerField()
    used_at = models.DateTimeField(default=timezone.now)

    archived = False

    class Meta:
        indexes = [models.Index(fields=["dataset", "key"])]

    def __str__(self) -> str:
        return f"Cached fit {self.pk}"
