"""The rows that the probes work on, in each form that one of them needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from ranking.profiles.encoding import Encoded, standardise
from ranking.profiles.probes.trees import binned
from ranking.runner.dealing import Fold

Predictor = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (train, test) -> (test, outputs)


@dataclass(frozen=True, eq=False)
class Sample:
    encoded: Encoded
    target: np.ndarray  # class codes from 0, or values
    classify: bool
    folds: list[Fold]
    frame: pd.DataFrame  # the same rows, typed

    @cached_property
    def outputs(self) -> np.ndarray:
        """One-hot classes, or the standardised target as one column."""
        if self.classify:
            return np.eye(self.target.max() + 1)[self.target]
        return standardise(self.target[:, None])

    @cached_property
    def scored(self) -> np.ndarray:
        """The rows that get a prediction, in the order of the predictions."""
        return np.concatenate([test for _, test in self.folds])

    @cached_property
    def bins(self) -> np.ndarray:
        return binned(self.encoded.standardised)

    def held_out(self, predict: Predictor) -> np.ndarray:
        return np.vstack([predict(train, test) for train, test in self.folds])

    def calibrated(self, logits: np.ndarray) -> np.ndarray:
        """Probabilities by temperature scaling, as the catalogue's `Calibrated` gives them."""
        if not self.classify:
            return logits
        logits = logits - logits.max(axis=1, keepdims=True)
        wanted = self.outputs[self.scored] + 0.5 / logits.size
        of_truth, weight = np.sum(wanted * logits), wanted.sum(axis=1)

        def loss(sharpness: float) -> float:
            scale = np.exp(sharpness)
            return float(weight @ np.log(np.exp(scale * logits).sum(axis=1)) - scale * of_truth)

        best = minimize_scalar(loss, bounds=(-7, 4), options={"xatol": 0.03})
        return softmax(np.exp(best.x) * logits, axis=1)

    def from_votes(self, votes: np.ndarray) -> np.ndarray:
        return self.calibrated(np.log(votes + 0.01)) if self.classify else votes
