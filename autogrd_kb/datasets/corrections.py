"""Read a dataset's stored file another way."""

from dataclasses import replace

from django.core.files import File
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.datasets import signals, tables
from autogrd_kb.datasets.changes import lock, require_owner
from autogrd_kb.datasets.details import Details
from autogrd_kb.datasets.files import is_quick, require_file, stored_copy
from autogrd_kb.datasets.groups import group_to_join
from autogrd_kb.datasets.intake import add_table
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset, DatasetProfile, DatasetStatus
from autogrd_kb.datasets.profiles import queue_profile
from autogrd_kb.datasets.revisions import note_change
from autogrd_kb.jobs.control import require_room
from ranking.tables import ColumnType, ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

_TASK_OF_TYPE: dict[str | None, Task] = {
    ColumnType.NUMERIC: Task.REGRESSION,
    ColumnType.CATEGORICAL: Task.CLASSIFICATION,
    ColumnType.BOOLEAN: Task.CLASSIFICATION,
}


def correct_dataset(user: User | None, dataset: Dataset, options: ReadOptions) -> Dataset:
    """Results belong to one target and task.

    Once there are some, another target or task makes a new dataset in the same group, which is
    returned.
    """
    require_owner(user, dataset)
    require_file(dataset)
    options = _completed(dataset, options)
    if tables.options_to_json(options) == dataset.options and not dataset.error:
        return dataset
    require_room(user)
    # Results describe the rows, classes and folds that one version of the reader found.
    version = tables.options_of(dataset).reader_version if _has_results(dataset) else None
    options = replace(options, reader_version=version)
    table = tables.read_dataset(dataset, options) if is_quick(dataset.file) else None
    task = table.task if table else options.task or _task_by_type(options)
    same_target = _folded(options.target) in map(
        _folded, (dataset.target, dataset.options["target"])
    )
    same_question = same_target and task in (None, dataset.task)
    if not same_question and _has_results(dataset):
        anew = replace(options, reader_version=None)
        return _branch(user, dataset, anew, task if same_target else options.target)

    with transaction.atomic():
        lock(dataset)
        has_results = _has_results(dataset)
        if has_results and not same_question:
            raise InputError("Results have just arrived for this dataset. Send the change again.")
        before = Dataset(task=dataset.task, visibility=dataset.visibility)
        tables.note_options(dataset, options)
        if table:
            tables.note_table(dataset, table)
        elif has_results:
            dataset.task = before.task  # the worker then holds the reader to it
        dataset.reading += 1
        dataset.status, dataset.error = DatasetStatus.PENDING, ""
        dataset.save()
        DatasetProfile.objects.filter(dataset=dataset).delete()
        audit.record(
            user, Action.DATASET_CHANGED, dataset, "Read another way", dataset_id=dataset.pk
        )
        queue_profile(user, dataset)
        signals.read_again.send(Dataset, dataset=dataset, user=user)
        note_change(before)
    return dataset


def _completed(dataset: Dataset, options: ReadOptions) -> ReadOptions:
    """A new type for the target outranks a task that was only carried over."""
    before, options = (
        tables.options_of(dataset),
        replace(options, target=options.target or dataset.target),
    )
    by_type = _task_by_type(options)
    if by_type not in (None, _task_by_type(before), options.task) and options.task == before.task:
        return replace(options, task=None, positive_class=None)
    return options


def _task_by_type(options: ReadOptions) -> Task | None:
    types = {_folded(name): stated for name, stated in options.column_types.items()}
    return _TASK_OF_TYPE.get(types.get(_folded(options.target)))


def _folded(name: str | None) -> str:
    return (name or "").strip().casefold()


def _has_results(dataset: Dataset) -> bool:
    return dataset.evaluations.filter(retracted_at=None).exists()


def _branch(user: User | None, dataset: Dataset, options: ReadOptions, new: str | None) -> Dataset:
    half = NAME_LENGTH // 2
    name = dataset.name[:half] + f" ({new})"[:half]
    dataset.refresh_from_db()  # it may have been made private while its file was read
    details = replace(Details.of(dataset), name=name, group=group_to_join(dataset))
    with stored_copy(dataset) as path, path.open("rb") as stream:
        copy = File(stream, dataset.file_name)
        copy.size = path.stat().st_size
        return add_table(dataset.owner or user, copy, options, details).dataset
