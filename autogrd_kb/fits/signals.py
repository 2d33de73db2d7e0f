"""The deletion of models: what causes it, and how a higher app may object."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import Signal, receiver

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel

# With `fitted`, before someone deletes it. A receiver refuses by raising an `InputError`.
deletion_requested = Signal()


@receiver(pre_delete, sender=Dataset)
def delete_models_that_learned_from(instance: Dataset, **signal: Any) -> None:
    """A model holds predictions of its training rows, so it goes when they do."""
    FittedModel.objects.filter(earlier_sources__dataset=instance).delete()
