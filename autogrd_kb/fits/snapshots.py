"""The stored snapshots that a model is offered, and the record of those that it learned from."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from autogrd_kb.datasets.files import stored_copy
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import options_of
from autogrd_kb.fits.models import EarlierSource, FittedModel
from autogrd_kb.jobs.attempt import RetryableError
from ranking.fitting.budget import Budget
from ranking.fitting.settings import FitSettings
from ranking.fitting.snapshots.reading import Snapshot
from ranking.fitting.snapshots.training import read_snapshots
from ranking.fitting.training_data import TrainingData
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task


@contextmanager
def opened(dataset: Dataset) -> Iterator[Snapshot]:
    with stored_copy(dataset) as path:
        yield Snapshot(path, options_of(dataset), dataset.file_name)


def offered_snapshots(fitted: FittedModel) -> list[Dataset]:
    """Less those that have since been deleted, or hidden from anyone who sees its own dataset."""
    dataset = fitted.dataset
    found = Dataset.objects.seen_with(dataset).in_bulk(fitted.snapshots[:-1])
    earlier = [found[pk] for pk in fitted.snapshots if pk in found]
    return [*earlier, dataset] if fitted.snapshots else []


def read_history(
    fitted: FittedModel, offered: Sequence[Dataset], settings: FitSettings, budget: Budget
) -> TrainingData:
    newest = fitted.dataset
    with ExitStack() as copies, opened(newest) as last:
        earlier = [
            Snapshot(_EarlierFile(each, newest, copies), options_of(each), each.file_name)
            for each in offered[:-1]
        ]
        last = replace(last, options=replace(last.options, task=Task(newest.task)))
        return read_snapshots([*earlier, last], settings, budget, fitted.withheld_rows)


def record_sources(fitted: FittedModel, offered: Sequence[Dataset]) -> None:
    """Call this in the transaction that saves the model. It locks what the model learned from."""
    rows = fitted.report["history"]["rows"]
    learned = [each for each, count in zip(offered[:-1], rows, strict=False) if count]
    readings = {each.pk: each.reading for each in (*learned, fitted.dataset)}
    allowed = Dataset.objects.seen_with(fitted.dataset).filter(pk__in=readings).order_by("pk")
    if dict(allowed.select_for_update(no_key=True).values_list("pk", "reading")) != readings:
        raise RetryableError("A snapshot was changed or deleted while the model was built.")
    fitted.snapshots = [each.pk for each in offered]
    EarlierSource.objects.bulk_create(EarlierSource(model=fitted, dataset=each) for each in learned)


class _EarlierFile:
    """A path to a file that is fetched only if the budget reaches it.

    A refusal becomes the reason why the snapshot was left out, so it names nothing of it.
    """

    def __init__(self, dataset: Dataset, newest: Dataset, copies: ExitStack) -> None:
        self.dataset, self.newest, self.copies = dataset, newest, copies

    def __fspath__(self) -> str:
        return str(self._path)

    @cached_property
    def _path(self) -> Path:
        if not self.dataset.is_ready:
            unlabelled = self.dataset.is_unlabelled
            raise InputError("It has no labels." if unlabelled else "It could not be read.")
        if not self.dataset.has_file:
            raise InputError("The server has only its profile.")
        if not self.dataset.asks_the_same_as(self.newest):
            raise InputError("It has another target, or another task.")
        return self.copies.enter_context(stored_copy(self.dataset))
