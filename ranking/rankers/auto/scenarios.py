"""How the candidates may do on one dataset, as equally likely scenarios of their regrets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

Comparison = Mapping[str, float]  # the regrets of those measured under one protocol

COMPLEMENTS = 10

_OWN_VARIANCE = 1e-5  # no candidate follows wholly from others
_EXACT = 1e-5


@dataclass(frozen=True, eq=False)
class RegretScenarios:
    names: tuple[str, ...]
    scenarios: np.ndarray  # (scenarios, names): only differences within a scenario count
    credible: np.ndarray  # those known well enough here to set the best, or to serve as a hedge
    proven: np.ndarray  # those known well enough anywhere to tell what beating them means
    tried: np.ndarray
    roots: np.ndarray | None = None  # the prediction, for as long as nothing has been measured

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def regrets(self) -> np.ndarray:
        best = self.scenarios[:, self.credible].min(axis=1, keepdims=True, initial=1)
        return (self.scenarios - best).clip(0, 1)

    @cached_property
    def expected_regrets(self) -> np.ndarray:
        return self.regrets.mean(axis=0)

    def given(self, comparisons: Sequence[Comparison]) -> "RegretScenarios":
        """With scores measured on this dataset."""
        if not comparisons:
            return self
        informed = self.hinted(comparisons, _EXACT).with_newcomers(comparisons)
        measured = np.isin(informed.names, [name for each in comparisons for name in each])
        return replace(informed, credible=informed.credible | measured, tried=measured)

    def hinted(self, comparisons: Sequence[Comparison], noise: float) -> "RegretScenarios":
        """With the differences between proven candidates, each measured with this standard error.

        This is an ensemble Kalman update: every scenario moves to agree with the scores, and takes
        along the candidates whose errors go with theirs. Any number of protocols is one solve.
        """
        count = len(self.names)
        precision, pull = np.zeros((count, count)), np.zeros(count)
        for comparison in comparisons:
            columns, regrets = self._proven_part(comparison)
            if len(columns) > 1:
                precision[np.ix_(columns, columns)] += np.eye(len(columns)) - 1 / len(columns)
                pull[columns] += regrets - regrets.mean()
        if not len(seen := np.flatnonzero(precision.diagonal())):
            return self
        precision = precision[np.ix_(seen, seen)]
        spread = self.scenarios - self.scenarios.mean(axis=0)
        covariance = spread[:, seen].T @ spread / len(spread)
        covariance[np.arange(len(seen)), seen] += _OWN_VARIANCE
        gain = np.linalg.solve(
            noise**2 * np.eye(len(seen)) + covariance[:, seen] @ precision, covariance
        )
        shift = (pull[seen] - self.scenarios[:, seen] @ precision) @ gain
        return replace(self, scenarios=self.scenarios + shift, roots=None)

    def with_newcomers(self, comparisons: Sequence[Comparison]) -> "RegretScenarios":
        """Place each unproven name by its distance from the best rival that has a place.

        If there is none, the median one is taken for a middling algorithm, and the winner for no
        better than the best bet: beating unknowns says nothing against the others.
        """
        placed = {n: self.scenarios[:, c] for n, c in self.columns.items() if self.proven[c]}
        ranked = np.flatnonzero(self.proven)[self.expected_regrets[self.proven].argsort()]
        anchors = self.scenarios[:, ranked[[0, len(ranked) // 2]]].T if len(ranked) else None
        best_bet, middling = np.zeros((2, len(self.scenarios))) if anchors is None else anchors
        added: dict[str, np.ndarray] = {}
        for comparison in comparisons:
            ordered = sorted(comparison, key=comparison.__getitem__)
            rival = next((name for name in ordered if name in placed), None)
            if rival is None:
                rival, median = ordered[0], ordered[len(ordered) // 2]
                lead = comparison[median] - comparison[rival]
                added[rival] = placed[rival] = np.maximum(middling - lead, best_bet)
            for name in (name for name in ordered if name not in placed):
                added[name] = placed[name] = placed[rival] + comparison[name] - comparison[rival]
        if not added:
            return self
        everyone = dict(zip(self.names, self.scenarios.T, strict=True)) | added
        more = (0, len(everyone) - len(self.names))
        return RegretScenarios(
            tuple(everyone),
            np.column_stack(list(everyone.values())),
            np.pad(self.credible, more) | np.isin(list(everyone), list(added)),
            np.pad(self.proven, more),
            np.pad(self.tried, more),
        )

    def capped(self, name: str, room: float) -> "RegretScenarios":
        """Given that nothing can be more than `room` better than `name`."""
        floor = self.scenarios[:, [self.columns[name]]] - room
        return replace(self, scenarios=np.maximum(self.scenarios, floor))

    def gains(self, besides: Sequence[int] = ()) -> np.ndarray:
        """For each candidate, how far it is expected to lower the regret of the best so far."""
        best = self.regrets[:, [*np.flatnonzero(self.tried), *besides]].min(axis=1, initial=1)
        return (best[:, None] - self.regrets).clip(0).mean(axis=0) * self.credible

    def order(
        self, allowed: np.ndarray, families: Sequence[str] = (), first: int | None = None
    ) -> list[int]:
        """The allowed candidates, best first.

        The tried ones stand by their expected regret. The places between them go to those that
        best complement all before: a near-copy of an earlier pick fails when that one does, so it
        adds little. Never are the first three of one family while another is allowed.
        """
        merit = self.expected_regrets if self.roots is None else self.roots
        ranked = [int(c) for c in np.argsort(merit.round(9), kind="stable") if allowed[c]]
        ranked.sort(key=lambda column: column != first)
        picks, untried = ranked[:1], [c for c in ranked[1:] if not self.tried[c]]
        for place, column in enumerate(ranked[1:], 1):
            if self.tried[column]:
                picks.append(column)
            elif len(picks) - self.tried[picks].sum() >= COMPLEMENTS:
                picks.append(untried.pop(0))
            else:
                worth = self.gains(picks)[untried].round(6)
                if families and place == 2 and families[picks[0]] == families[picks[1]]:
                    differs = [families[c] != families[picks[0]] for c in untried]
                    worth += self.credible[untried] & differs
                picks.append(untried.pop(int(worth.argmax())))
        return picks

    def _proven_part(self, comparison: Comparison) -> tuple[list[int], np.ndarray]:
        names = [n for n in comparison if n in self.columns and self.proven[self.columns[n]]]
        return [self.columns[n] for n in names], np.array([comparison[n] for n in names])
