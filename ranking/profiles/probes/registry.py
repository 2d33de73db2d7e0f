"""Every probe, with its settings. Each is a cheap likeness of some entries of the catalogue.

A probe gives held-out probabilities, or values of the standardised target.
"""

from collections.abc import Callable, Mapping

import numpy as np

from ranking.profiles.probes import descent, ensembles, gaussian, kernels, linear, rich
from ranking.profiles.probes.sample import Sample
from ranking.profiles.vocabulary import CONSTANT_PROBE

Learners = dict[str, Callable[[], np.ndarray]]

_GAUSSIAN_PROCESS_ROWS = 800  # as for the catalogue's
_PLAIN_VERSIONS = {"boosting-rich": "boosting-deep", "additive-rich": "additive"}
_BLENDED = ("boosting-deep", "extra-trees", "kernel-sharp")
_STACKED_CLASSIFIERS = ("linear", "neighbours", "extra-trees")
_STACKED_REGRESSORS = ("linear", "kernel-approximate", "boosting-deep", "extra-trees")


def learners(sample: Sample) -> Learners:
    plain, ranked = sample.encoded.standardised, sample.encoded.ranked
    distances = kernels.squared_distances(plain)
    chosen: Learners = {
        # Compiled trees and factorisations release the GIL, and the others mostly hold it. They
        # alternate, so that two threads seldom wait for each other.
        "extra-trees": lambda: ensembles.forest(sample, 32, 0.6, 2, random_cuts=True),
        "network": lambda: _network(sample),
        "quadratic": lambda: linear.quadratic(sample),
        "kernel-ranked": lambda: kernels.kernel_ridge(
            sample, kernels.squared_distances(ranked), 0.8, 0.3
        ),
        "additive": lambda: linear.additive(sample),
        "boosting-deep": lambda: _deep_boosting(sample),
        "kernel-approximate": lambda: kernels.approximate_kernel(sample),
        "kernel-smooth": lambda: kernels.kernel_ridge(sample, distances, 0.4, 0.5),
        "linear": lambda: linear.linear(sample, plain, 0.5),
        "forest": lambda: ensembles.forest(sample, 32, 0.3, 1 if sample.classify else 2),
        "linear-ranked": lambda: linear.linear(sample, ranked, 0.08),
        "kernel-sharp": lambda: kernels.kernel_ridge(sample, distances, 1.0, 0.04),
        "boosting-shallow": lambda: ensembles.boosting(sample, 50, 0.18, 2),
        "neighbours": lambda: kernels.neighbours(sample, distances),
        "tree": lambda: ensembles.forest(sample, 1, 1, 5),
        CONSTANT_PROBE: lambda: _constant(sample),
    }
    if enriched := rich.enriched(sample):
        chosen["boosting-rich"] = lambda: _deep_boosting(enriched)
        chosen["additive-rich"] = lambda: linear.additive(enriched)
    if sample.classify:
        chosen["linear-loose"] = lambda: linear.linear(sample, plain, 30)
        chosen["least-squares"] = lambda: linear.least_squares(sample)
        chosen["discriminant"] = lambda: gaussian.discriminant(sample)
        chosen["naive-bayes"] = lambda: gaussian.naive_bayes(sample)
    else:
        chosen["robust"] = lambda: linear.robust(sample)
        if len(sample.target) <= _GAUSSIAN_PROCESS_ROWS:
            chosen["gaussian-process"] = lambda: kernels.gaussian_process(sample)
    return chosen


def mixtures(sample: Sample, predictions: Mapping[str, np.ndarray]) -> Learners:
    """The probes that are made from the others' predictions, if those are there."""
    # A table with no text and no column of many levels has nothing more to show.
    chosen: Learners = {
        name: predictions[plain].copy
        for name, plain in _PLAIN_VERSIONS.items()
        if plain in predictions and name not in predictions
    }
    if predictions.keys() >= set(_BLENDED):
        chosen["blend"] = lambda: np.mean([predictions[name] for name in _BLENDED], axis=0)
    stacked = _STACKED_CLASSIFIERS if sample.classify else _STACKED_REGRESSORS
    if predictions.keys() >= set(stacked):
        chosen["stack"] = lambda: ensembles.stack(sample, [predictions[name] for name in stacked])
    return chosen


def _deep_boosting(sample: Sample) -> np.ndarray:
    return ensembles.boosting(sample, 50, 0.14, 5)


def _constant(sample: Sample) -> np.ndarray:
    outputs = sample.outputs
    return sample.held_out(lambda train, test: np.tile(outputs[train].mean(axis=0), (len(test), 1)))


def _network(sample: Sample) -> np.ndarray:
    features, outputs = sample.encoded.standardised, sample.outputs
    return sample.held_out(
        lambda train, test: descent.network(
            features[train], outputs[train], features[test], sample.classify
        )
    )
