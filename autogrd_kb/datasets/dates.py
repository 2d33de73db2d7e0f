"""The date that a snapshot's rows give it."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from django.utils import timezone

from autogrd_kb.datasets.files import stored_copy
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import options_of, read_dataset
from autogrd_kb.jobs.attempt import Attempt
from ranking.fitting.snapshots.reading import Snapshot, latest_date
from ranking.tables import Table
from ranking.vocabulary.errors import InputError


def date_of(dataset: Dataset, table: Table) -> date:
    """That of its latest row, or else of its upload."""
    with suppress(InputError), stored_copy(dataset) as path:
        if found := latest_date(Snapshot(path, options_of(dataset)), table):
            return found
    return timezone.localdate(dataset.created_at)


def date_old_snapshots(attempt: Attempt, datasets: Iterable[Dataset]) -> None:
    """Release 1.1 noted no dates. Beside dated snapshots, its own would be out of order."""
    for dataset in (each for each in datasets if each.lacks_date):
        attempt.report("dating earlier snapshots", 0)
        with suppress(InputError):  # a damaged file, which keeps the date of its upload
            found = date_of(dataset, read_dataset(dataset))
            with attempt.writing():
                Dataset.objects.filter(pk=dataset.pk, date_found=None).update(date_found=found)
