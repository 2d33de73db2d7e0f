"""Run every probe on a sample of a table, and score it in every built-in metric."""

import logging
from collections.abc import Callable

import numpy as np

from ranking.compiled import map_on_threads
from ranking.profiles.encoding import Encoded, by_frequency
from ranking.profiles.probes import learners
from ranking.profiles.probes.sample import Sample
from ranking.profiles.profile import Probe
from ranking.profiles.vocabulary import CONSTANT_PROBE
from ranking.runner.folds import make_folds
from ranking.scoring import classification_scores, regression_scores
from ranking.tables.table import Table
from ranking.tasks import Task

logger = logging.getLogger(__name__)

# These bound the probes' cost on any table.
_MAX_CLASSES = 10
_MAX_NUMBERS = 150
_MAX_LEVELS = 30

_BLENDED = ("boosting-deep", "extra-trees", "kernel-sharp")


def run_probes(table: Table, rows: np.ndarray, encoded: Encoded, seed: int) -> dict[str, Probe]:
    """A probe that fails is left out."""
    sample = _sample(table, rows, encoded, seed)
    chosen = _learners(sample)
    outcomes = zip(chosen, map_on_threads(_attempt, list(chosen.values())), strict=True)
    predictions = {name: found for name, found in outcomes if found is not None}
    if predictions.keys() >= set(_BLENDED):
        predictions["blend"] = np.mean([predictions[name] for name in _BLENDED], axis=0)
    return {name: Probe(_score(sample, p), len(sample.target)) for name, p in predictions.items()}


def _attempt(learner: Callable[[], np.ndarray]) -> np.ndarray | None:
    try:
        with np.errstate(all="ignore"):
            predictions = learner()
    except (ValueError, ArithmeticError):
        logger.info("A probe failed", exc_info=True)
        return None
    return predictions if np.isfinite(predictions).all() else None


def _learners(sample: Sample) -> dict[str, Callable[[], np.ndarray]]:
    plain, ranked = sample.encoded.standardised, sample.encoded.ranked
    distances = learners.squared_distances(plain)
    chosen = {
        CONSTANT_PROBE: lambda: learners.constant(sample),
        "linear": lambda: learners.linear(sample, plain, 0.5),
        "linear-ranked": lambda: learners.linear(sample, ranked, 0.08),
        "additive": lambda: learners.additive(sample),
        "quadratic": lambda: learners.quadratic(sample),
        "neighbours": lambda: learners.neighbours(sample, distances),
        "kernel-smooth": lambda: learners.kernel_ridge(sample, distances, 0.4, 0.5),
        "kernel-sharp": lambda: learners.kernel_ridge(sample, distances, 1.0, 0.04),
        "kernel-ranked": lambda: learners.kernel_ridge(
            sample, learners.squared_distances(ranked), 0.8, 0.3
        ),
        "network": lambda: learners.network(sample),
        "tree": lambda: learners.forest(sample, 1, 1, 5),
        "forest": lambda: learners.forest(sample, 32, 0.3, 1 if sample.classify else 2),
        "extra-trees": lambda: learners.forest(sample, 32, 0.6, 2, random_cuts=True),
        "boosting-shallow": lambda: learners.boosting(sample, 50, 0.18, 2),
        "boosting-deep": lambda: learners.boosting(sample, 50, 0.14, 5),
    }
    if sample.classify:
        chosen["discriminant"] = lambda: learners.discriminant(sample)
        chosen["naive-bayes"] = lambda: learners.naive_bayes(sample)
    return chosen


def _sample(table: Table, rows: np.ndarray, encoded: Encoded, seed: int) -> Sample:
    classify = table.task == Task.CLASSIFICATION
    target, kept = table.target[rows], np.arange(len(rows))
    if classify and len(table.classes) > 2:
        # The commonest classes, each with all its rows, pose the same kind of problem.
        codes = by_frequency(target)
        kept = np.flatnonzero(codes < _MAX_CLASSES)
        target = codes[kept]
    numbers = _spread(encoded.numbers[kept], _MAX_NUMBERS)
    codes = _spread(encoded.codes[kept], _MAX_LEVELS)
    folds = make_folds(table, rows[kept], 5 if len(kept) <= 700 else 3, seed)
    local = [
        (rows[kept].searchsorted(train), rows[kept].searchsorted(test)) for train, test in folds
    ]
    return Sample(Encoded(numbers, codes), target, classify, local)


def _spread(columns: np.ndarray, most: int) -> np.ndarray:
    count = columns.shape[1]
    return columns[:, np.linspace(0, count - 1, min(count, most)).round().astype(int)]


def _score(sample: Sample, predictions: np.ndarray) -> dict[str, float]:
    truth = sample.target[sample.scored]
    if not sample.classify:
        return regression_scores(
            truth, predictions[:, 0] * sample.target.std() + sample.target.mean()
        )
    # A class that one fold never saw would otherwise swamp the log loss.
    floor = 0.1 / predictions.size
    probabilities = (predictions + floor) / (1 + floor * predictions.shape[1])
    return classification_scores(truth, predictions.argmax(axis=1), probabilities)
