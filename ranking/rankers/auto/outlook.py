"""What is expected of every candidate on one dataset, before any has been run there."""

from dataclasses import dataclass

import numpy as np

from ranking.rankers.auto.belief import Belief, draws

_VARIED_PICKS = 3


@dataclass(frozen=True, eq=False)
class Outlook:
    roots: np.ndarray  # (candidates,): predicted square roots of the regrets
    errors: np.ndarray  # (candidates, k): the covariance of their errors is errors @ errors.T
    families: tuple[str, ...] = ()  # of each candidate

    @property
    def expected_regrets(self) -> np.ndarray:
        """The odd square keeps the order of roots that were predicted below zero."""
        return self.roots * np.abs(self.roots) + self._typical_error**2

    def order(self, allowed: np.ndarray) -> np.ndarray:
        """The allowed candidates, best first.

        The second and third are those that most improve the best of the picks so far. A near-copy
        of an earlier pick fails when that one does, so it adds little. Never are all three of one
        family while another is allowed.
        """
        ranked = [int(c) for c in np.argsort(self.roots, kind="stable") if allowed[c]]
        picks, rest = ranked[:1], ranked[1:]
        noise = self._contrasts @ draws(self.errors.shape[1])
        scenarios = (self.roots[:, None] + noise).clip(0) ** 2
        while rest and len(picks) < _VARIED_PICKS:
            with_each = np.minimum(scenarios[rest], scenarios[picks].min(axis=0)).mean(axis=1)
            if self.families and len(picks) > 1:
                with_each += [len({self.families[c] for c in (*picks, r)}) == 1 for r in rest]
            picks.append(rest.pop(int(with_each.round(7).argmin())))
        return np.array(picks + rest, int)

    def belief(self) -> Belief:
        """The same in terms of regrets, in which measured results can be taken in."""
        slopes = 2 * np.hypot(self.roots.clip(0, np.median(self.roots)), self._typical_error)
        return Belief(self.expected_regrets, slopes[:, None] * self._contrasts)

    @property
    def _typical_error(self) -> float:
        return float(np.median(np.linalg.norm(self.errors, axis=1)))

    @property
    def _contrasts(self) -> np.ndarray:
        """The errors, all of one size and less what they have in common.

        Otherwise a poor and erratic candidate would look like the best hedge.
        """
        even = self.errors * self._typical_error / np.linalg.norm(self.errors, axis=1)[:, None]
        return even - even.mean(axis=0)
