"""Every candidate's regret on one dataset as a joint normal, to be updated by results."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

_SCENARIOS = 256
_MEASUREMENT_NOISE = 1e-7
_UNKNOWN = 1.0  # a variance that says nothing: regrets lie between 0 and 1


@dataclass(frozen=True, eq=False)
class Belief:
    mean: np.ndarray  # (candidates,)
    factors: np.ndarray  # (candidates, k): the covariance is factors @ factors.T

    def with_strangers(self, count: int) -> "Belief":
        """Make room for candidates of which nothing is known."""
        factors = np.pad(self.factors, ((0, count), (0, count)))
        factors[len(self.mean) :, self.factors.shape[1] :] = np.sqrt(_UNKNOWN) * np.eye(count)
        centre = np.median(self.mean) if len(self.mean) else 0
        return Belief(np.append(self.mean, np.full(count, centre)), factors)

    def given(self, measured: np.ndarray, regrets: np.ndarray) -> "Belief":
        """Take in one protocol's results. Only their differences count: the best may be untried."""
        known = self.factors[measured]
        covariance = known @ known.T + _UNKNOWN + _MEASUREMENT_NOISE * np.eye(len(measured))
        gain = self.factors @ np.linalg.solve(covariance, known).T
        # Joseph's form of the update keeps the covariance as a product of factors.
        noise = np.column_stack(
            [np.sqrt(_UNKNOWN) * gain.sum(axis=1), np.sqrt(_MEASUREMENT_NOISE) * gain]
        )
        mean = self.mean + gain @ (regrets - self.mean[measured])
        return Belief(mean, np.hstack([self.factors - gain @ known, noise]))

    def expected_regrets(self) -> np.ndarray:
        scenarios = self.mean[:, None] + self.factors @ draws(self.factors.shape[1])
        return (scenarios - scenarios.min(axis=0)).mean(axis=1).clip(0, 1)


@lru_cache(maxsize=64)
def draws(dimensions: int) -> np.ndarray:
    """(dimensions, scenarios): fixed standard normal numbers, so that advice is repeatable."""
    half = np.random.default_rng(0).standard_normal((dimensions, _SCENARIOS // 2))
    return np.hstack([half, -half])
