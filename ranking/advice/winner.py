"""What clearly won on a dataset or on its relatives. It leads the advice, with no retraining."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mean

import numpy as np

from ranking.advice.measured import MeasuredStandings
from ranking.rankers.auto.scenarios import RegretScenarios
from ranking.results.comparison import compare

_CLEAR_LEAD = 2  # standard errors
_MAX_LEAD = 6  # no one dataset counts for more, so that later ones can outweigh it
_PROTOCOLS = 5  # of each dataset, the fullest


@dataclass(frozen=True)
class WinMargin:
    """How an algorithm did on one dataset against the best proven other, or else the best other."""

    dataset: str | None  # a relative's name; None for the dataset itself
    rival: str
    lead: float  # in regret; negative if it lost
    errors: float  # the same in standard errors
    others: Collection[str]  # all that it was compared with


@dataclass(frozen=True)
class Winner:
    name: str
    duels: Sequence[WinMargin]  # the newest first

    @property
    def lead(self) -> float:
        return mean(duel.lead for duel in self.duels)

    @property
    def errors(self) -> float:
        """Stouffer's sum: small leads on many snapshots add up."""
        return sum(duel.errors for duel in self.duels) / math.sqrt(len(self.duels))

    def met(self, other: str) -> bool:
        return any(other in duel.others for duel in self.duels)


def find_winner(
    own: MeasuredStandings,
    relatives: Sequence[tuple[str, MeasuredStandings]],
    prior: RegretScenarios,
) -> Winner | None:
    """What won on the relatives, unless the dataset's own results say otherwise."""
    here, there = _clearest([(None, own)], prior), _clearest([(None, own), *relatives], prior)
    if there is None or own.failed(there.name):
        return here
    return there if here is None or there.name == here.name or there.met(here.name) else here


def noise_on(measured: MeasuredStandings, value: float | None = None) -> float:
    """A rough standard error of the gap between two good scores, as a regret, from the rows."""
    metric, rows = measured.metric, measured.profile.rows
    if value and metric.higher_is_better and (metric.minimum, metric.maximum) == (0, 1):
        # Two models disagree on about as many rows as one of them gets wrong.
        return math.sqrt(max(1 - value, 1 / rows) / rows) / value
    return 0.5 / math.sqrt(rows)


def _clearest(
    datasets: Sequence[tuple[str | None, MeasuredStandings]], prior: RegretScenarios
) -> Winner | None:
    expected = {n: prior.expected_regrets[c] for n, c in prior.columns.items() if prior.proven[c]}
    middling = np.median(list(expected.values()) or 0)
    weak = {name for name, regret in expected.items() if regret > middling}
    leaders = {
        next(iter(comparison))
        for _, measured in datasets
        for comparison in islice(measured.comparisons.values(), _PROTOCOLS)
    }
    found = []
    for name in sorted(leaders):
        duels = [duel for each in datasets if (duel := _duel(name, *each, expected))]
        winner = Winner(name, duels)
        beat_the_strong = any(not weak.issuperset(duel.others) for duel in duels)
        if duels[0].lead > 0 and winner.errors >= _CLEAR_LEAD and beat_the_strong:
            found.append(winner)
    # Of two clear winners, one that has beaten the other is ahead.
    return max(found, key=lambda w: (sum(w.met(o.name) for o in found), w.errors), default=None)


def _duel(
    name: str, dataset: str | None, measured: MeasuredStandings, proven: Mapping[str, float]
) -> WinMargin | None:
    """Under the fullest protocol that compares it."""
    protocol = next((p for p, each in measured.comparisons.items() if name in each), None)
    if protocol is None:
        return None
    comparison = measured.comparisons[protocol]
    others = [other for other in comparison if other != name]
    rival = next((other for other in others if other in proven), others[0])
    lead = comparison[rival] - comparison[name]
    own, theirs = (measured.by_algorithm[each][protocol] for each in (name, rival))
    test = compare(own, theirs, measured.metric)
    if test.low is None or test.high is None:
        errors = lead / noise_on(measured, theirs.value)
    else:  # scaled so that the paired test's verdict falls at `_CLEAR_LEAD`
        sign = 1 if measured.metric.higher_is_better else -1
        errors = sign * _CLEAR_LEAD * (test.high + test.low) / max(test.high - test.low, 1e-300)
    return WinMargin(dataset, rival, lead, min(max(errors, -_MAX_LEAD), _MAX_LEAD), others)
