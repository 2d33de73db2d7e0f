"""Settle a finished search's mixture, and get the predictions that its score stands on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.fitting.mixture import HeldOut, Mixture, mix, nested_predictions, tuned, weigh
from ranking.fitting.objective import Objective, decide
from ranking.fitting.plan import Plan
from ranking.fitting.scores import Estimate, estimate
from ranking.fitting.search import Search
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError

_CLEAR_WIN = 0.01  # of the loss, for a member that makes the model's file need another library


@dataclass(frozen=True, eq=False)
class Validated:
    """The whole model's predictions for the rows that one search held out."""

    search: Search
    out_of_fold: OutOfFold  # in the target's own unit
    decided: np.ndarray
    weights: np.ndarray | None
    estimate: Estimate

    @classmethod
    def of(cls, search: Search, outputs: np.ndarray, decided: np.ndarray) -> Self:
        held = search.held_out()
        amounts, predictions = held.as_amounts(outputs)
        found = OutOfFold.of(search.data.splitter, search.table.target, predictions)
        score = estimate(held, outputs, decided, search.objective)
        return cls(search, found, decided, amounts.weights, score)


def to_learn_from(table: Table) -> Table:
    """Under a cautious split the model is still chosen for the entities and dates that it knows."""
    if (split := table.layout.split) and split.is_cautious:
        return replace(table, layout=replace(table.layout, split=SplitRule(copies=split.copies)))
    return table


def select(search: Search, plan: Plan, approved: Mixture | None) -> tuple[Mixture, Validated]:
    held, objective = search.held_out(), search.objective
    if approved:
        mixture = _again(approved, search, plan)
        outputs = mixture.output(held)
        return mixture, Validated.of(search, outputs, decide(outputs, mixture.scales))
    held = _without_narrow_wins(held, plan, objective)
    outputs, decided = nested_predictions(held, objective, plan.blends)
    return mix(held, objective, plan.blends), Validated.of(search, outputs, decided)


def on_harder_folds(harder: Search, search: Search, plan: Plan, mixture: Mixture) -> Validated:
    """Try the same algorithms there, the members first, and mix them as the model does."""
    finished = sorted(search.finished.values(), key=lambda t: -mixture.shares.get(t.name, 0))
    with harder.executor:
        harder.run(plan.again([trial.candidate for trial in finished]))
    tried = {trial.name for trial in harder.trials}
    for trial in (each for each in search.trials if each.name not in tried):
        note = trial.note or "There was no time to score it on the harder folds."
        harder.trials.append(replace(trial, out_of_fold=None, note=note))
    shares = {name: share for name, share in mixture.shares.items() if name in harder.finished}
    shares = shares or dict.fromkeys(harder.finished, 1.0)
    shares = {name: share / sum(shares.values()) for name, share in shares.items()}
    outputs = replace(mixture, shares=shares).output(harder.held_out())
    return Validated.of(harder, outputs, decide(outputs, mixture.scales))


def _again(approved: Mixture, search: Search, plan: Plan) -> Mixture:
    shares, notes = {}, {trial.name: trial.note for trial in search.trials}
    for member, share in approved.shares.items():
        if (name := plan.name_of(member)) is None or name not in search.finished:
            why = notes.get(name or "") or "It cannot be built here, or on these rows."
            raise InputError(f"The member {member} could not be refitted. {why} Use `fit`.")
        shares[name] = share
    if search.table.classes:
        return replace(approved, shares=shares)
    return tuned(shares, search.held_out(), search.objective)  # a quantile's shift, and a bound


def _without_narrow_wins(held: HeldOut, plan: Plan, objective: Objective) -> HeldOut:
    plain = {name: output for name, output in held.outputs.items() if name not in plan.must_win}
    if len(plain) in (0, len(held.outputs)):
        return held
    without = replace(held, outputs=plain)
    ours, theirs = (
        objective.loss.on_advice_scale(weigh(each, objective)[1]) for each in (held, without)
    )
    return held if ours < (1 - _CLEAR_WIN) * theirs else without
