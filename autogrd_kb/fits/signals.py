"""How models follow their datasets, and how a higher app may object to a deletion."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import Signal, receiver

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.signals import read_again
from autogrd_kb.evaluations.models import Algorithm
from autogrd_kb.evaluations.signals import recipe_copies_wanted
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


@receiver(recipe_copies_wanted)
def models_that_tried(algorithm: Algorithm, **signal: Any) -> list[list[Dataset]]:
    boards = FittedModel.objects.filter(dataset__task=algorithm.task)
    tried = [
        pk
        for pk, board in boards.values_list("pk", "report__leaderboard")
        if any(row["algorithm"] == algorithm.name for row in board or ())
    ]
    return [fitted.private_sources() for fitted in FittedModel.objects.filter(pk__in=tried)]
