"""How models follow their datasets, and how a higher app may object to a deletion."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import Signal, receiver

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.signals import read_again
from autogrd_kb.fits.models import FitState, FittedModel

# With `fitted`, before someone deletes it. A receiver refuses by raising an `InputError`.
deletion_requested = Signal()


@receiver(pre_delete, sender=Dataset)
def delete_models_that_learned_from(instance: Dataset, **signal: Any) -> None:
    """A model holds predictions of its training rows, so it goes when they do."""
    FittedModel.objects.filter(earlier_sources__dataset=instance).delete()


@receiver(read_again)
def mark_models_outdated(dataset: Dataset, **signal: Any) -> None:
    FittedModel.objects.learned_from(dataset).filter(state=FitState.READY).update(outdated=True)
