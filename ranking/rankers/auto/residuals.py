"""How predictions have erred on known datasets. Each error is one way that a new one may go.

Real errors are used rather than a normal law, since what makes a good second pick is how it does
on the few tables where the first fails.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranking.rankers.evidence import Evidence

_SCENARIOS = 512
_PRIOR_WEIGHT = 2  # in groups: a candidate with few results is taken to err as the others do
_MIN_ERROR = 0.05
_SCALE_FACTORS = (1, 1.5, 2.5)
_CALIBRATED = 100  # datasets


@dataclass(frozen=True, eq=False)
class Residuals:
    errors: np.ndarray  # (scenarios, candidates): in roots, as a share of the dataset's spread

    @classmethod
    def fit(
        cls, evidence: Evidence, roots: np.ndarray, proven: np.ndarray, regret: float | None = None
    ) -> Self:
        """From the `roots` predicted for the evidence itself.

        Those errors are smaller than on a new dataset. They are widened until the first pick is
        expected to have the `regret` that it had on held-out groups.
        """
        spread = _spread(roots, proven)
        errors = (np.sqrt(evidence.regrets) - roots) / spread
        # A whole number of turns, so that rows of equal weight are drawn equally often.
        count = len(errors) * (_SCENARIOS // len(errors)) or _SCENARIOS
        shares = np.cumsum(evidence.weights) / evidence.weights.sum()
        rows = np.searchsorted(shares, (np.arange(count) + 0.5) / count)

        typical = max(np.sqrt(np.nanmean(errors**2)), _MIN_ERROR / spread.mean())
        noise = typical * np.random.default_rng(0).standard_normal((count, len(proven)))
        doubt = _PRIOR_WEIGHT / (evidence.weights @ evidence.seen + _PRIOR_WEIGHT)
        mixed = np.sqrt(1 - doubt) * _completed(errors[rows]) + doubt * noise
        mixed -= mixed.mean(axis=0)
        if regret is not None:
            some = roots[rows[:: 1 + count // _CALIBRATED]]
            expected = [cls(wider * mixed)._first_regret(some, proven) for wider in _SCALE_FACTORS]
            mixed *= np.interp(regret, np.maximum.accumulate(expected), _SCALE_FACTORS)
        return cls(mixed.astype("f2"))

    def scenarios(self, roots: np.ndarray, proven: np.ndarray) -> np.ndarray:
        """(scenarios, candidates): the regrets that one dataset may turn out to have.

        The odd square keeps the order of roots that fall below zero.
        """
        possible = (roots + _spread(roots[None], proven) * self.errors).clip(max=1)
        return possible * np.abs(possible)

    def _first_regret(self, roots: np.ndarray, proven: np.ndarray) -> float:
        """What is expected of the first pick, on average over these datasets."""
        regrets = []
        for own in roots:
            scenarios = self.scenarios(own, proven)[:, proven]
            regrets.append(scenarios[:, own[proven].argmin()] - scenarios.min(axis=1))
        return float(np.mean(regrets))


def _spread(roots: np.ndarray, proven: np.ndarray) -> np.ndarray:
    """Where the candidates lie far apart, errors are larger too."""
    return np.median(roots[:, proven], axis=1, keepdims=True).clip(0) + _MIN_ERROR


def _completed(errors: np.ndarray) -> np.ndarray:
    """A gap takes the error of the most similar row, so that like candidates still err alike."""
    known, values = ~np.isnan(errors) * 1.0, np.nan_to_num(errors)
    squares = values**2 @ known.T
    distances = (squares + squares.T - 2 * values @ values.T + 1) / (known @ known.T + 1e-3)
    for column, seen in enumerate(known.T > 0):
        if seen.any():
            values[~seen, column] = values[seen, column][distances[~seen][:, seen].argmin(axis=1)]
    return values
