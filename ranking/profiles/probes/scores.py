"""Run every probe on a sample of a table, and score it in every built-in metric."""

import logging
from collections.abc import Callable

import numpy as np

from ranking.profiles.compiled import map_on_threads
from ranking.profiles.encoding import Encoded, by_frequency
from ranking.profiles.probes import registry
from ranking.profiles.probes.sample import Sample
from ranking.profiles.profile import Probe
from ranking.profiles.vocabulary import CONSTANT_PROBE, PROBES
from ranking.runner.folds import make_folds
from ranking.runner.scoring import classification_scores, regression_scores
from ranking.tables.table import Table
from ranking.vocabulary.tasks import Task

logger = logging.getLogger(__name__)

# These bound the probes' cost on any table.
_MAX_CLASSES = 10
_MAX_NUMBERS = 150
_MAX_LEVELS = 30

_FIVE_FOLD_ROWS = 700
_REPEATED_ROWS = 400  # on so few rows, one split is much a matter of luck, and another is cheap


def run_probes(table: Table, rows: np.ndarray, encoded: Encoded, seed: int) -> dict[str, Probe]:
    """A probe that fails is left out."""
    sample = _sample(table, rows, encoded, seed)
    predictions = _predictions(registry.learners(sample))
    predictions |= _predictions(registry.mixtures(sample, predictions))
    names = [name for name in (CONSTANT_PROBE, *PROBES) if name in predictions]
    return {name: Probe(_score(sample, predictions[name]), len(sample.target)) for name in names}


def _predictions(learners: registry.Learners) -> dict[str, np.ndarray]:
    outcomes = zip(learners, map_on_threads(_attempt, list(learners.values())), strict=True)
    return {name: found for name, found in outcomes if found is not None}


def _attempt(learner: Callable[[], np.ndarray]) -> np.ndarray | None:
    try:
        with np.errstate(all="ignore"):
            predictions = learner()
    except (ValueError, ArithmeticError, RuntimeError):
        logger.info("A probe failed", exc_info=True)
        return None
    return predictions if np.isfinite(predictions).all() else None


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
    count = 5 if len(kept) <= _FIVE_FOLD_ROWS else 3
    folds = make_folds(table, rows[kept], count, seed)
    if len(kept) <= _REPEATED_ROWS:
        folds += make_folds(table, rows[kept], count, seed ^ 1)
    local = [
        (rows[kept].searchsorted(train), rows[kept].searchsorted(test)) for train, test in folds
    ]
    return Sample(Encoded(numbers, codes), target, classify, local, table.features.iloc[rows[kept]])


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
