from django.db import models
from django.utils import timezone

from autogrd_kb.datasets.models import Dataset


class CachedFit(models.Model):
    """One recipe's folds on a dataset. Only the workers read it, and only for that dataset."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64, help_text="A digest of the recipe, rows and folds.")
    file = models.FileField(upload_to="fit-cache")
    size = models.BigIntegerField()
    used_at = models.DateTimeField(default=timezone.now)

    archived = False

    class Meta:
        indexes = [models.Index(fields=["dataset", "key"])]

    def __str__(self) -> str:
        return f"Cached fit {self.pk}"
