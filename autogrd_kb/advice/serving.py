"""Which version of each metric's model is served."""

import logging
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Max

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_admin
from autogrd_kb.advice.models import MetaRule, Split, TrainedModel
from autogrd_kb.datasets.revisions import retrain, retrain_everything
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.jobs.models import Job
from ranking.advice.model import RankingModel
from ranking.vocabulary.errors import InputError

_RULE_FIELDS = [f.name for f in MetaRule._meta.fields if f.name not in ("id", "split")]

logger = logging.getLogger(__name__)


def newest_sound(metric: Metric) -> TrainedModel | None:
    return TrainedModel.objects.filter(metric=metric, damaged=False).order_by("-version").first()


@transaction.atomic
def install(
    metric: Metric,
    model: RankingModel,
    *,
    revision: int,
    artefact: bytes | None = None,
    **facts: Any,
) -> TrainedModel | None:
    """Store a model and, unless another is pinned, serve it.

    A model that has seen less than a stored one is dropped: its worker was overtaken.
    `artefact` is the model's bytes, if they are at hand.
    """
    _lock(metric)
    newest = newest_sound(metric)
    if newest and newest.revision > revision:
        return None
    versions = TrainedModel.objects.filter(metric=metric)
    stored = TrainedModel.objects.create(
        metric=metric,
        version=(versions.aggregate(last=Max("version"))["last"] or 0) + 1,
        method=model.chosen,
        artefact=artefact or model.to_bytes(),
        revision=revision,
        datasets=model.datasets,
        groups=model.groups,
        results=model.results,
        borrowed_from=model.borrowed_from or "",
        contested=model.contested,
        reports={level: asdict(report) for level, report in model.reports.items()},
        **facts,
    )
    _store_hierarchy(stored, model)
    if not versions.filter(pinned=True).exists():
        _serve(metric, stored)
    return stored


@transaction.atomic
def pin(admin: User | None, model: TrainedModel) -> None:
    """Serve this version, older or not, until it is unpinned. Training goes on meanwhile."""
    require_admin(admin)
    _lock(model.metric)
    if not TrainedModel.objects.filter(pk=model.pk, damaged=False).exists():
        raise InputError(f"The model {model} is damaged. Pin another version.")
    _serve(model.metric, model, pinned=True)
    audit.record(admin, Action.MODEL_PINNED, str(model))


@transaction.atomic
def unpin(admin: User | None, metric: Metric) -> None:
    """Go back to serving the newest version."""
    require_admin(admin)
    _lock(metric)
    if pinned := TrainedModel.objects.filter(metric=metric, pinned=True).first():
        _serve(metric, newest_sound(metric))
        audit.record(admin, Action.MODEL_UNPINNED, str(pinned))


def retrain_models(admin: User | None, task: str | None = None) -> list[Job]:
    """Train every model afresh, or a task's, and compare all methods again."""
    require_admin(admin)
    return [retrain(task, force=True)] if task else retrain_everything(force=True)


@transaction.atomic
def set_aside(model: TrainedModel) -> None:
    """Replace a damaged model by the newest sound one, and have it rebuilt."""
    logger.error("The model %s is damaged. It is set aside and will be rebuilt.", model)
    _lock(model.metric)
    versions = TrainedModel.objects.filter(metric=model.metric)
    if versions.filter(pk=model.pk, damaged=False).update(damaged=True, served=False, pinned=False):
        if not versions.filter(served=True).exists():
            _serve(model.metric, newest_sound(model.metric))
        retrain(model.metric.task)


def _lock(metric: Metric) -> None:
    Metric.objects.select_for_update(no_key=True).get(pk=metric.pk)


def _serve(metric: Metric, model: TrainedModel | None, *, pinned: bool = False) -> None:
    TrainedModel.objects.filter(metric=metric, served=True).update(served=False, pinned=False)
    if model:
        model.served, model.pinned = True, pinned
        model.save(update_fields=["served", "pinned"])


def _store_hierarchy(stored: TrainedModel, model: RankingModel) -> None:
    splits = Split.objects.bulk_create(
        Split(model=stored, position=position, left=list(split.left), right=list(split.right))
        for position, split in enumerate(model.splits)
    )
    MetaRule.objects.bulk_create(
        MetaRule(split=row, **{name: getattr(rule, name) for name in _RULE_FIELDS})
        for row, split in zip(splits, model.splits, strict=True)
        for rule in split.rules
    )
