"""Models in this process's memory. The database says which is served, so no restart is needed."""

import threading
from dataclasses import replace
from datetime import datetime

from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.advice.serving import set_aside
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.evaluations.names import metric_named
from ranking.advice.model import DamagedModel, RankingModel

_lock = threading.Lock()
_loaded: dict[int, tuple[datetime, RankingModel]] = {}  # by metric: one version of each


def load(stored: TrainedModel) -> RankingModel | None:
    """The model itself, or None if it is gone or damaged."""
    artefact = TrainedModel.objects.filter(pk=stored.pk).values_list("artefact", flat=True).first()
    if artefact is None:
        return None
    try:
        return RankingModel.from_bytes(bytes(artefact))
    except DamagedModel:
        set_aside(stored)
        return None


def served_model(metric: Metric) -> tuple[TrainedModel, RankingModel] | None:
    served = TrainedModel.objects.filter(metric=metric, served=True).select_related("metric")
    while stored := served.defer("artefact", "reports").first():
        with _lock:  # so that a new version is loaded once, not by every thread
            made_at, model = _loaded.get(metric.pk, (None, None))
            if made_at != stored.created_at:
                model = load(stored)
            if model is not None:
                _loaded[metric.pk] = stored.created_at, model
                return stored, model
    return None


def advising_model(metric: Metric) -> tuple[TrainedModel, RankingModel] | None:
    """A common metric has no model until it has shared results. The default metric lends one."""
    if (own := served_model(metric)) or not metric.common:
        return own
    if not (lent := served_model(metric_named(metric.task, None))):
        return None
    stored, model = lent
    lender = model.borrowed_from or model.metric.name
    return stored, replace(
        model, metric=metric.definition, borrowed_from=lender, own_datasets=0, reports={}
    )
