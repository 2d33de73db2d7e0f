"""How much of its history a model should learn from, found by forward validation with a booster.

The choices are all of it, recent periods weighing more, and only what follows a break.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from ranking.catalogue import find_configuration
from ranking.fitting.budget import Budget
from ranking.fitting.candidates import trained_on
from ranking.fitting.mixture import HeldOut
from ranking.fitting.objective import Objective
from ranking.runner.cross_fit import FoldData, FoldTask
from ranking.runner.dealing import sample_of
from ranking.runner.folds import Splitter

_SHARE = 0.25  # of the budget
_MOST_TRAINING_ROWS, _MOST_HELD_ROWS = 15_000, 3000
_FEWEST_ROWS = 30
# By how many standard errors, and what share of the loss, a choice must beat the best before it.
# To lose history is the graver error: last year's season may be about to come back.
_MILD, _GRAVE = (1.0, 0.0), (2.5, 0.1)
_DECAYS = {0.7: _MILD, 0.4: _GRAVE}  # what a period weighs against the next


@dataclass(frozen=True)
class HistoryChoice:
    start: int = 0  # the first period to learn from
    decay: float = 1.0
    gain: float | None = None  # the share of loss saved, against learning from one period alone

    def weights(self, period: np.ndarray) -> np.ndarray:
        # Of very many periods, the oldest still count for a little.
        return np.maximum(self.decay ** (period.max() - period), 0.01) * (period >= self.start)


def choose_history(
    data: FoldData, period: np.ndarray, objective: Objective, budget: Budget
) -> HistoryChoice:
    """`period` counts from 0, and the rows of the last are in time order or shuffled."""
    until, last = budget.spent + _SHARE * budget.left, int(period.max())
    probe, best = _Probe(data, period, objective), HistoryChoice()
    if not probe.folds or budget.left < 1:
        return best
    losses = of_all = probe.losses(best)
    choices = {HistoryChoice(decay=decay): needed for decay, needed in _DECAYS.items()}
    choices[HistoryChoice(start=probe.likeliest_break())] = _GRAVE
    for choice, (errors, share) in choices.items():
        if budget.spent < until or choice.start:
            own = probe.losses(choice, of_all)
            # A fold that comes before a break can say nothing of it.
            if not (telling := [n for n in range(len(own)) if own[n] is not of_all[n]]):
                continue
            before, after = (np.concatenate([each[n] for n in telling]) for each in (losses, own))
            saved = before - after
            if saved.mean() > max(errors * saved.std() / len(saved) ** 0.5, share * before.mean()):
                best, losses = choice, own
    if best.start == last:
        return replace(best, gain=0.0)
    return replace(best, gain=probe.gain(losses, best) if budget.spent < 2 * until else None)


class _Probe:
    """Its folds hold out the last two periods, and the later half of the last.

    Only that half can show a break which came with the last period.
    """

    def __init__(self, data: FoldData, period: np.ndarray, objective: Objective) -> None:
        self.data, self.period, self.objective = data, period, objective
        last, every = period.max(), np.arange(len(period))
        late = every >= np.median(every[period == last])
        folds = [(period < held, period == held) for held in (last - 1, last)] + [(~late, late)]
        self.folds = [
            (np.flatnonzero(train), _at_most(np.flatnonzero(held), _MOST_HELD_ROWS))
            for train, held in folds
            if min(train.sum(), 3 * held.sum()) >= _FEWEST_ROWS
        ]
        entry = find_configuration("lightgbm-single", data.table.task)
        assert entry
        recipe = trained_on(objective.loss, entry).recipe
        quick = {**recipe.model.keywords, "learning_rate": 0.15, "rounds": 200, "patience": 12}
        self.recipe = replace(recipe, model=replace(recipe.model, keywords=quick))

    def losses(
        self, choice: HistoryChoice, of_all: list[np.ndarray] | None = None
    ) -> list[np.ndarray]:
        """Of each fold's rows. A fold that comes before the break learns from all that it has."""
        weights, found = choice.weights(self.period), []
        for place, (train, held) in enumerate(self.folds):
            train = train[weights[train] > 0]
            is_before = of_all is not None and len(train) < _FEWEST_ROWS
            found.append(of_all[place] if of_all and is_before else self._fit(train, held, weights))
        return found

    def gain(self, losses: list[np.ndarray], choice: HistoryChoice) -> float | None:
        """On whole periods after the first that is learned from, against the one before alone."""
        chosen, alone = [], []
        for own, (train, held) in zip(losses, self.folds, strict=True):
            period = self.period[held[0]]
            if choice.start < period and self.period[train].max() < period:
                chosen.append(own)
                alone.append(self._fit(train[self.period[train] == period - 1], held))
        if not chosen:
            return None
        ours, theirs = (
            self.objective.loss.on_advice_scale(np.concatenate(each).mean())
            for each in (chosen, alone)
        )
        return 1 - ours / theirs if theirs else None

    def likeliest_break(self) -> int:
        """Where a booster of the last period stops doing badly on the earlier ones."""
        last = self.period.max()
        newest = np.random.default_rng(0).permutation(np.flatnonzero(self.period == last))
        train = newest[len(newest) // 4 :]
        held = _at_most(np.setdiff1d(np.arange(len(self.period)), train), 4 * _MOST_HELD_ROWS)
        if len(train) < _FEWEST_ROWS / 2:
            return int(last)
        losses, period = self._fit(train, held), self.period[held]

        def contrast(start: int) -> float:
            before, after = losses[period < start], losses[period >= start]
            if not (len(before) and len(after)):
                return -np.inf
            return (before.mean() - after.mean()) / np.sqrt(1 / len(before) + 1 / len(after))

        return max(range(1, last + 1), key=contrast)

    def _fit(
        self, train: np.ndarray, held: np.ndarray, recency: np.ndarray | None = None
    ) -> np.ndarray:
        splitter = Splitter("history", ((_at_most(train, _MOST_TRAINING_ROWS), held),))
        data = replace(self.data, splitter=splitter, recency=recency)
        with warnings.catch_warnings(action="ignore"):
            output = data.fit(FoldTask(self.recipe, 0)).output
        rows = HeldOut.of(data, {})
        return rows.row_losses(rows.essence(output, self.objective), self.objective)


def _at_most(rows: np.ndarray, size: int) -> np.ndarray:
    return rows[sample_of(len(rows), size)]
