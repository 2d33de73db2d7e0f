"""Ask the workers for a model of a dataset, open its file, or delete it."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.db.models import Q

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import hash_of, require_file
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.names import metric_named
from autogrd_kb.fits.models import FitState, FittedModel, JobOutput, Prediction, keep
from autogrd_kb.fits.signals import deletion_requested
from autogrd_kb.jobs.control import require_room
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.queue import cancel, enqueue
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.fitting.settings import FitSettings
from ranking.tables import ColumnType
from ranking.tables.columns.names import find_column
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task

MAX_BUDGET = 3600
_NOT_NUMBERS = (ColumnType.CATEGORICAL, ColumnType.TEXT, ColumnType.DATE)


@transaction.atomic
def start_fit(
    user: User | None,
    dataset: Dataset,
    metric: str | None = None,
    budget: float = DEFAULT_BUDGET,
    seed: int = 0,
    weight_column: str | None = None,
    *,
    earlier: Sequence[Dataset] = (),
    withheld_rows: Sequence[int] = (),
    holdout: File | None = None,
    **options: Any,
) -> FittedModel:
    """A second click, or a client's retry, gets the model that is already being built.

    It learns from the `earlier` snapshots too, which come oldest first. `options` are any of
    `FitSettings`' exposure, monotone, quantile and include.
    """
    require_contributor(user)
    require_ready(dataset)
    require_file(dataset)
    if not 0 < budget <= MAX_BUDGET:
        raise InputError(f"The budget is from above 0 to {MAX_BUDGET:,} seconds, not {budget:g}.")
    options = {name: value for name, value in options.items() if value or value == 0}
    _check_settings(dataset, FitSettings(sample_weight=weight_column or None, **options))
    chosen = metric_named(dataset.task, metric)
    if not chosen.built_in:
        from ranking.fitting.objective import objective_for  # it loads scikit-learn

        objective_for(chosen.definition.task, chosen.definition, range(dataset.classes or 0))
    if holdout:
        Limits.from_environment().check_bytes(holdout.size)
    digest = hash_of(holdout)[:32] if holdout else ""  # it ends the stored file's name
    Dataset.objects.still_as(dataset)  # its lock makes two such requests take turns
    alike = FittedModel.objects.filter(Q(holdout__endswith=digest) if holdout else Q(holdout=""))
    fitted, is_new = alike.get_or_create(
        dataset=dataset,
        owner=user,
        metric=chosen,
        budget=budget,
        seed=seed,
        weight_column=weight_column or "",
        snapshots=[each.pk for each in (*earlier, dataset)] if earlier or withheld_rows else [],
        withheld_rows=list(withheld_rows),
        options=options,
        refit_of=None,
        state=FitState.PENDING,
    )
    if is_new:
        if holdout:
            keep(fitted.holdout, holdout, digest)
            fitted.save(update_fields=["holdout"])
        # Which metric suits a table is known only once its classes have been counted.
        queue_fit(user, fitted, default_metric=not metric)
    return fitted


def queue_fit(user: User | None, fitted: FittedModel, **payload: bool) -> None:
    require_room(user)
    fitted.job = enqueue(
        JobKind.FIT, dataset=fitted.dataset, owner=user, payload={"id": fitted.pk, **payload}
    )
    fitted.save(update_fields=["job"])


def _check_settings(dataset: Dataset, settings: FitSettings) -> None:
    """What can be told without reading the table."""
    if settings.needs_a_quantity and dataset.task != Task.REGRESSION:
        raise InputError(
            "An exposure or a quantile needs a regression dataset. If the target is a count or an "
            "amount, correct the dataset's task."
        )
    types = {column["name"]: column["type"] for column in dataset.columns}
    named = [("weight column", settings.sample_weight), ("exposure", settings.exposure)]
    for role, asked in [*named, *(("monotone column", name) for name in settings.monotone)]:
        if asked is None:
            continue
        name = find_column(asked, list(types), role)
        if name == dataset.target or types[name] in _NOT_NUMBERS:
            found = "the target" if name == dataset.target else f"a {types[name]} column"
            raise InputError(f"The {role} {name!r} is {found}. Name a numeric feature.")


def require_built(output: JobOutput) -> None:
    if output.state == FitState.FAILED:
        raise InputError(f"{output} has failed: {output.error}")
    if output.state == FitState.PENDING:
        raise InputError(f"{output} is not ready. Ask again when its job is done.")


def open_file(output: JobOutput) -> File:
    require_built(output)
    if not output.file.storage.exists(output.file.name or ""):
        raise InputError(f"The file of {output} is gone. Restore it from a backup, or start again.")
    return output.file.open("rb")


@transaction.atomic
def delete_fit(user: User | None, fitted: FittedModel) -> None:
    """Remove it with its file and its predictions. The scores that it stored stay."""
    if not fitted.can_be_changed_by(user):
        raise PermissionDenied(
            "Only the person who built a model, its dataset's owner or an admin can delete it."
        )
    deletion_requested.send(FittedModel, fitted=fitted)
    jobs = [fitted.job_id, *Prediction.objects.filter(model=fitted).values_list("job", flat=True)]
    for job in Job.objects.unfinished().filter(pk__in=[job for job in jobs if job]):
        cancel(job)
    audit.record(user, Action.MODEL_DELETED, fitted, dataset_id=fitted.dataset_id)
    fitted.delete()
