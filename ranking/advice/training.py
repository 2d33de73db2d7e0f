"""From a knowledge base to a model."""

import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from ranking.advice.model import ENOUGH_GROUPS, RankingModel
from ranking.advice.splits import learn_splits
from ranking.rankers.auto import AutoRanker
from ranking.rankers.evidence import Evidence, gather
from ranking.rankers.fit_times import FitTimes
from ranking.rankers.knowledge import Knowledge
from ranking.rankers.methods import BASELINES, LEVELS
from ranking.rankers.ranker import Ranker
from ranking.rankers.registry import RANKERS
from ranking.rankers.validation.comparison import MIN_GROUPS, run_contest
from ranking.rankers.validation.report import ValidationReport
from ranking.vocabulary.metrics import Metric, find_metric
from ranking.vocabulary.tasks import Task

_STORED_METHODS = ("average", "autogrd")  # besides `auto`
_COMPARED_METHODS = ("auto", "average", *BASELINES)
_PAPER_METHODS = (
    "autogrd",
    "knn+hmr",
    "art+hmr",
)  # slower: they enter once there is enough to learn from
_VALIDATION_FOLDS = 4
_CHANGE_TO_REVALIDATE = 0.15  # of the comparisons, since the last contest

_RELATED = {
    "accuracy": ("balanced_accuracy", "f1_macro"),
    "balanced_accuracy": ("f1_macro", "accuracy"),
    "f1_macro": ("balanced_accuracy", "accuracy"),
    "roc_auc": ("average_precision", "accuracy"),
    "average_precision": ("roc_auc", "accuracy"),
    "log_loss": ("roc_auc", "accuracy"),
    "mse": ("rmse", "r2"),
    "rmse": ("mse", "r2"),
    "mae": ("rmse", "mse"),
    "r2": ("mse", "rmse"),
}
_RELATED_TO_OTHERS = {
    Task.CLASSIFICATION: ("f1_macro", "accuracy"),
    Task.REGRESSION: ("rmse", "mse"),
}


def related_metrics(metric: Metric) -> tuple[str, ...]:
    """The metrics that this one may borrow evidence from, the closest first."""
    return _RELATED.get(metric.name) or _RELATED_TO_OTHERS[metric.task]


def train(
    knowledge: Knowledge,
    metric: Metric,
    previous: RankingModel | None = None,
    *,
    contest: bool | None = None,
) -> RankingModel:
    """Refit on `knowledge`, and run the contest of methods if they have changed enough.

    A quick refit keeps the blend's weights and the report of `previous`.
    """
    own = gather(knowledge, metric)
    evidence, lender = _with_borrowed(own, knowledge, metric)
    empty = RankingModel(metric, evidence, {}, FitTimes.fit(knowledge))
    if not len(evidence):
        return empty
    marks = _marks(evidence)
    if contest is None:
        contest = previous is None or _changed_enough(previous, marks)
    carried = None if contest else previous
    levels = {level: part for level in LEVELS if len(part := evidence.at(level))}
    with threadpool_limits(1, "blas"):  # the matrices are small: threads only get in the way
        return replace(
            empty,
            rankers={level: _rankers(part, level, carried) for level, part in levels.items()},
            splits=learn_splits(evidence),
            reports=_reports(levels, metric) if contest else carried.reports if carried else {},
            borrowed_from=lender,
            own_datasets=own.dataset_count,
            contested=contest,
            contest_marks=marks if contest else (carried or empty).contest_marks,
        )


def _with_borrowed(
    own: Evidence, knowledge: Knowledge, metric: Metric
) -> tuple[Evidence, str | None]:
    """Thin evidence, filled out by a related metric on the datasets that lack this one."""
    if own.group_count >= ENOUGH_GROUPS:
        return own, None
    lenders = [lender for name in related_metrics(metric) if (lender := find_metric(name))]
    filled = [(gather(knowledge, metric, lender), lender.name) for lender in lenders]
    # The closest that gives enough, or else the one that gives most.
    best, name = max(filled, key=lambda pair: min(pair[0].group_count, ENOUGH_GROUPS))
    return (best, name) if best.group_count > own.group_count else (own, None)


def _rankers(evidence: Evidence, level: str, carried: RankingModel | None) -> dict[str, Ranker]:
    earlier = carried.auto(level) if carried else None
    auto = AutoRanker.fit(evidence, earlier.tuning if earlier else None)
    return {"auto": auto, **{name: RANKERS[name](evidence) for name in _STORED_METHODS}}


def _reports(levels: dict[str, Evidence], metric: Metric) -> dict[str, ValidationReport]:
    enough = levels["algorithm"].group_count >= ENOUGH_GROUPS
    methods = {
        name: RANKERS[name] for name in (*_COMPARED_METHODS, *(_PAPER_METHODS if enough else ()))
    }
    return {
        level: run_contest(evidence, methods, metric.name, level, _VALIDATION_FOLDS)
        for level, evidence in levels.items()
        if evidence.group_count >= MIN_GROUPS
    }


def _marks(evidence: Evidence) -> np.ndarray:
    """A checksum of each comparison."""
    rows = zip(evidence.names, evidence.scores, evidence.seen, strict=True)
    sums = [zlib.crc32(name.encode() + scores[seen].tobytes()) for name, scores, seen in rows]
    return np.array(sums, np.uint32)


def _changed_enough(previous: RankingModel, marks: np.ndarray) -> bool:
    before, now = Counter(previous.contest_marks.tolist()), Counter(marks.tolist())
    changed = max((now - before).total(), (before - now).total())
    return changed >= _CHANGE_TO_REVALIDATE * before.total()
