"""What to try next, given the scores so far, and when to stop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.advice.advice import Question
from ranking.advice.prospects import Prospects
from ranking.catalogue import Configuration, configurations, find_configuration
from ranking.catalogue.calls import Module, Name
from ranking.catalogue.columns import Columns
from ranking.catalogue.libraries import compose
from ranking.catalogue.recipe import Recipe
from ranking.fitting.loss import Loss
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.results.result import canonical_params
from ranking.runner.dealing import FOLDS
from ranking.tables import Table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for
from ranking.vocabulary.tasks import Task

# The terms of `worth`, set on development tables that the benchmark does not report.
_BASE_WORTH = 1.0
_REGRET_SCALE = 0.04  # a candidate this much further behind the best is worth e times less
_FAMILY_PENALTY = 0.5  # for each of its family that has been tried
_NO_GAIN_PENALTY = 0.7  # for each trial that did not help
_COST_EXPONENT = 0.5
_WORTH_AFTER_A_BLEND = 1.5  # what is asked of a candidate once an earlier blend has been tried
_LEAST_GAIN = 0.002

_USUAL = "lightgbm-single"
_FREE_SECONDS = 0.3
_OVERHEAD_SECONDS = 0.05
_SECONDS_A_CELL = 1e-5  # in five folds, where no time is on record
_LINEAR = {Task.CLASSIFICATION: "logistic-ridge", Task.REGRESSION: "ridge-tuned"}


@dataclass(frozen=True)
class Plan:
    prospects: Prospects
    candidates: Mapping[str, Candidate]
    usual_seconds: float  # what a booster costs on this table: the unit of effort
    leads: tuple[str, ...] = ()  # tried in full whatever the advice says
    is_informed: bool = False  # the leads begin with an earlier search's blend
    most: int | None = None
    blends: bool = True

    @classmethod
    def of(
        cls, training: TrainingData, known: PriorKnowledge, question: Question, loss: Loss
    ) -> Self:
        table, offered = training.table, _offered(training, known, loss)
        families = {family_for(table.task, name).name for name in question.families}
        readable = {entry.name for entry in configurations(table.task) if entry.interpretable}
        candidates = {
            name: each
            for name, each in offered.items()
            if (not families or each.family in families)
            and (not question.interpretable or name in readable)
            and each.seconds / _whole_fits(each) <= (question.max_fit_seconds or np.inf)
        }
        if not candidates:
            raise InputError("No known algorithm meets these filters on this table. Loosen them.")
        if loss.name == "pinball" and loss.parameter != 0.5:  # a model of the mean is no match
            able = {n: c for n, c in candidates.items() if c.is_teams or c.recipe.abilities.losses}
            candidates = able if any(not c.is_teams for c in able.values()) else candidates
        by_name = {each.advised_as: name for name, each in candidates.items()}
        by_name |= {name: name for name in candidates}
        wanted = [*known.members, *(own.name for own in known.recipes)]
        return cls(
            known.prospects,
            candidates,
            offered[_USUAL].seconds if _USUAL in offered else _guessed_seconds(table),
            tuple(dict.fromkeys(by_name[name] for name in wanted if name in by_name)),
            bool(by_name.keys() & known.members),
            question.top,
            blends=not question.interpretable,
        )

    def again(self, candidates: Sequence[Candidate]) -> Self:
        """Just these, in full and in this order."""
        by_name = {each.name: each for each in candidates}
        return replace(self, candidates=by_name, leads=tuple(by_name), is_informed=True, most=None)

    def next(
        self, trials: Sequence[SearchTrial], is_affordable: Callable[[Candidate], bool] = bool
    ) -> Candidate | None:
        """The candidate that is worth most for its cost, or None if none is worth its cost."""
        tried = {trial.name for trial in trials}
        scored = [trial for trial in trials if trial.loss is not None]
        left = [c for name, c in self.candidates.items() if name not in tried and is_affordable(c)]
        if not left or len(scored) >= (self.most or np.inf):
            return None
        for lead in (self.candidates[name] for name in self.leads):
            # A team's recipe is of unknown cost, so it is never first.
            if lead in left and (scored or (self.is_informed and not lead.is_teams)):
                return lead
        losses = {trial.candidate.advised_as: trial.loss or 0.0 for trial in scored}
        prospects = self.prospects.given(losses)
        regrets = {name: prospects.expected_regret(name) for name in prospects.names}
        unmet = float(np.quantile([*regrets.values()] or [0], 0.1))  # newer than the model
        best = min((regrets.get(name, unmet) for name in losses), default=0.0)
        families = [trial.candidate.family for trial in scored]
        without_gain = sum(trial.gain < _LEAST_GAIN for trial in scored)

        def worth(candidate: Candidate) -> float:
            """The logarithm of the gain expected, over the gain that would repay the effort."""
            effort = candidate.seconds / (self.usual_seconds + _FREE_SECONDS)
            return (
                _BASE_WORTH
                - (regrets.get(candidate.advised_as, unmet) - best) / _REGRET_SCALE
                - _FAMILY_PENALTY * families.count(candidate.family)
                - _NO_GAIN_PENALTY * without_gain
                - _COST_EXPONENT * np.log(effort)
            )

        choice = max(left, key=lambda each: (bool(scored) or not each.is_teams, worth(each)))
        fewest, needed = (1, _WORTH_AFTER_A_BLEND) if self.is_informed else (2, 0)
        return choice if len(scored) < fewest or worth(choice) > needed else None


def _offered(training: TrainingData, known: PriorKnowledge, loss: Loss) -> dict[str, Candidate]:
    """All that can run here, by name."""
    table, entries = training.table, configurations(training.table.task)
    shape = (table.rows, table.features.shape[1], len(table.classes))
    averages = {entry.averaged_as for entry in entries}
    offered = {
        e.name: _trained_on(loss, e)
        for e in entries
        if not (e.name in averages or e.obstacle(*shape) or e.recipe.install_command)
        and (e.abilities.weights or training.weights is None)
    }
    for own in known.recipes:
        entry = find_configuration(own.name, table.task)
        is_ours = own.name in offered and offered[own.name].recipe == own.recipe
        if not (is_ours or (entry and entry.recipe == own.recipe)):
            offered[own.name] = Candidate(
                own.name, own.family, own.recipe, own.params, is_teams=True, advised_as=own.name
            )

    def priced(each: Candidate) -> Candidate:
        one = known.prospects.seconds(each.advised_as)
        seconds = _whole_fits(each) * one if one else _guessed_seconds(table)
        return replace(each, seconds=_OVERHEAD_SECONDS + seconds)

    return {name: priced(each) for name, each in offered.items()}


def _trained_on(loss: Loss, entry: Configuration) -> Candidate:
    """An entry that cannot take the loss estimates the mean, which a deviance asks for too."""
    model, advised_as = entry.model, entry.averaged_as or entry.name
    plain = Candidate(entry.name, entry.family, entry.recipe, advised_as=advised_as)
    if loss.name in entry.abilities.losses:
        params = {"loss": loss.name, "loss_parameter": loss.parameter}
        model = replace(model, keywords={**model.keywords, **params})
        return replace(
            plain, recipe=replace(entry.recipe, model=model), params=canonical_params(params)
        )
    if loss.name == "squared_log":
        logs = {"func": Name("numpy", "log1p"), "inverse_func": Name("numpy", "expm1")}
        model = compose.TransformedTargetRegressor(model, **logs, check_inverse=False)
        return replace(plain, recipe=replace(entry.recipe, model=model), params=None)
    return plain


def _whole_fits(candidate: Candidate) -> int:
    """How many of the advice's fits its folds come to. A booster's folds are one averaged fit."""
    return 1 if candidate.stops_early else FOLDS - 1


def _guessed_seconds(table: Table) -> float:
    trees = len(table.classes) if len(table.classes) > 2 else 1
    return _SECONDS_A_CELL * table.rows * table.features.shape[1] * trees


def last_resorts(task: Task) -> list[Candidate]:
    linear = find_configuration(_LINEAR[task], task)
    dummy = Module("sklearn.dummy")
    constant = dummy.DummyClassifier() if task == Task.CLASSIFICATION else dummy.DummyRegressor()
    assert linear
    return [
        Candidate(linear.name, linear.family, linear.recipe),
        Candidate("constant", "other", Recipe(constant, Columns.RAW)),
    ]
