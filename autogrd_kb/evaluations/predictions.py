"""Results that are computed from a user's out-of-fold predictions, which are not kept."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import require_file
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import read_whole
from autogrd_kb.evaluations.models import Source
from autogrd_kb.evaluations.receipts import SubmissionOutcome
from autogrd_kb.evaluations.store import store
from ranking.results.result import Result
from ranking.runner.folds import Splitter, splitter_for
from ranking.runner.submitted import results_of
from ranking.tables import Table
from ranking.vocabulary.errors import InputError


def dataset_folds(dataset: Dataset) -> Splitter:
    return splitter_for(_whole_table(dataset))


def submit_predictions(
    user: User | None, dataset: Dataset, run: Result, predictions: Any
) -> SubmissionOutcome:
    require_contributor(user)
    results = results_of(replace(run, dataset=dataset.pk), predictions, _whole_table(dataset))
    return store(user, results, source=Source.PREDICTIONS)


def submit_local_scores(
    user: User | None, dataset: Dataset, results: Sequence[Result]
) -> SubmissionOutcome:
    """What the client computed from predictions, for a table that only its owner has."""
    if dataset.has_file:
        raise InputError("The server has this table. Send the predictions, and it scores them.")
    results = [replace(result, dataset=dataset.pk) for result in results]
    return store(user, results, source=Source.PREDICTIONS)


def _whole_table(dataset: Dataset) -> Table:
    require_ready(dataset)
    require_file(dataset)
    return read_whole(dataset)
