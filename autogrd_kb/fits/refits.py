"""Ask the workers to train a model's members again on a newer table, with no search."""

from dataclasses import replace

from django.core.files import File
from django.db import transaction

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.details import Details
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import require_file
from autogrd_kb.datasets.groups import group_to_join
from autogrd_kb.datasets.intake import add_table
from autogrd_kb.datasets.models import Dataset, DatasetStatus, Visibility
from autogrd_kb.datasets.tables import options_of
from autogrd_kb.fits.builds import queue_fit, require_built
from autogrd_kb.fits.models import FitState, FittedModel
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

_ROLES = ("positive_class", "time_column", "group_column", "split", "column_types")


@transaction.atomic
def start_refit(user: User | None, fitted: FittedModel, dataset: Dataset) -> FittedModel:
    """The dataset need not have its profile yet, since nothing is planned from it."""
    _require_refittable(user, fitted)
    if dataset.status != DatasetStatus.PENDING:
        require_ready(dataset)
    require_file(dataset)
    if (dataset.target, dataset.task) != (fitted.dataset.target, fitted.dataset.task):
        raise InputError(
            f"The model predicts {fitted.dataset.target!r} by {fitted.dataset.task}, and {dataset} "
            "has another target or task. Choose a newer snapshot of the model's table."
        )
    if left_out := fitted.columns_left_out_of(dataset):
        raise InputError(f"The model uses {listed(left_out)}, which {dataset} leaves out.")
    if not FittedModel.objects.filter(pk=fitted.pk).within(Dataset.objects.seen_with(dataset)):
        raise InputError(
            f"The model is private, and all who see {dataset} would see its refit. Build a new "
            "model there, or share the datasets that this one learned from."
        )
    Dataset.objects.still_as(dataset)  # its lock makes two such requests take turns
    same = ("metric", "budget", "seed", "weight_column", "options")
    hidden = next((each for each in fitted.private_sources() if each != dataset), None)
    refitted, is_new = FittedModel.objects.get_or_create(
        {"recipe_source": hidden, **{name: getattr(fitted, name) for name in same}},
        dataset=dataset,
        owner=user,
        refit_of=fitted,
        state=FitState.PENDING,
    )
    if is_new:
        queue_fit(user, refitted, refit=True)
    return refitted


def refit_on_file(
    user: User | None, fitted: FittedModel, file: File, reading: ReadOptions
) -> FittedModel:
    """The file joins the group of the model's dataset, and is as private as the model."""
    _require_refittable(user, fitted)
    earlier, known = fitted.dataset, options_of(fitted.dataset)
    roles = {name: getattr(known, name) for name in _ROLES}
    options = replace(reading, target=earlier.target, task=Task(earlier.task), **roles)
    visibility = Visibility.PRIVATE if fitted.private_sources() else Visibility.TEAM
    details = Details(group=group_to_join(earlier), visibility=visibility)
    return start_refit(user, fitted, add_table(user, file, options, details).dataset)


def _require_refittable(user: User | None, fitted: FittedModel) -> None:
    require_contributor(user)
    require_built(fitted)
    if fitted.outdated:
        raise InputError(
            "The model's dataset has been corrected, and a refit would read rows in the old way. "
            "Build a new model."
        )
