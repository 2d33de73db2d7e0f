"""What to try next, given the scores so far, and when to stop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ranking.advice.search_prior import SearchPrior
from ranking.catalogue import configurations
from ranking.fitting.candidates import guessed_seconds, last_resorts, offered, whole_fits
from ranking.fitting.loss import Loss
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for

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


@dataclass(frozen=True)
class Plan:
    prospects: SearchPrior | None  # None: the candidates are simply tried in order
    candidates: Mapping[str, Candidate]
    last_resorts: Sequence[Candidate]
    usual_seconds: float  # what a booster costs on this table: the unit of effort
    leads: tuple[str, ...] = ()  # tried in full whatever the advice says
    is_informed: bool = False  # the leads begin with an earlier search's blend
    most: int | None = None
    blends: bool = True
    must_win: frozenset[str] = frozenset()  # need an extra library, and so must clearly win

    @classmethod
    def of(
        cls, training: TrainingData, known: PriorKnowledge, settings: FitSettings, loss: Loss
    ) -> Self:
        table, question, signs = training.table, settings.question, training.signs(settings)
        every = offered(training, known, loss, signs)
        included = [name for asked in settings.include for name in _named(asked, every)]
        own = [each.name for each in known.recipes]
        is_fixed = known.prospects is None
        invited = _known_as([*included, *own, *(known.members if is_fixed else ())], every)
        families = {family_for(table.task, name).name for name in question.families}
        readable = {entry.name for entry in configurations(table.task) if entry.interpretable}
        candidates = {
            name: each
            for name, each in every.items()
            if (not families or each.family in families)
            and (not question.interpretable or name in readable)
            and each.seconds / whole_fits(each) <= (question.max_fit_seconds or np.inf)
            and (name in invited or not each.recipe.extras)
        }
        if not candidates:
            hint = " Only LightGBM takes monotone constraints." * bool(signs)
            raise InputError(
                f"No known algorithm meets these filters on this table. Loosen them.{hint}"
            )
        if loss.name == "pinball" and loss.parameter != 0.5:  # a model of the mean is no match
            able = {
                n: c for n, c in candidates.items() if n in invited or c.recipe.abilities.losses
            }
            candidates = able if any(not c.is_teams for c in able.values()) else candidates
        return cls(
            known.prospects,
            {name: candidates[name] for name in invited if name in candidates}
            if is_fixed
            else candidates,
            last_resorts(table.task, loss, signs),
            every[_USUAL].seconds if _USUAL in every else guessed_seconds(table),
            _known_as([*known.members, *included, *own], candidates),
            bool(_known_as(known.members, candidates)),
            question.top,
            not question.interpretable,
            frozenset(n for n, c in candidates.items() if c.recipe.extras and n not in included),
        )

    def again(self, candidates: Sequence[Candidate]) -> Self:
        """Just these, in full and in this order."""
        by_name = {each.name: each for each in candidates}
        return replace(self, prospects=None, candidates=by_name, leads=tuple(by_name), most=None)

    def name_of(self, member: str) -> str | None:
        """An averaged booster is tried under the name of its single one."""
        return next(iter(_known_as([member], self.candidates)), None)

    def next(
        self, trials: Sequence[SearchTrial], is_affordable: Callable[[Candidate], bool] = bool
    ) -> Candidate | None:
        """The candidate that is worth most for its cost, or None if none is worth its cost."""
        tried = {trial.name for trial in trials}
        scored = [trial for trial in trials if trial.loss is not None]
        left = [c for name, c in self.candidates.items() if name not in tried and is_affordable(c)]
        if not left or len(scored) >= (self.most or np.inf):
            return None
        if self.prospects is None:
            return left[0]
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


def _known_as(names: Sequence[str], candidates: Mapping[str, Candidate]) -> tuple[str, ...]:
    own = {each.advised_as: name for name, each in candidates.items()} | {n: n for n in candidates}
    return tuple(dict.fromkeys(own[name] for name in names if name in own))


def _named(asked: str, candidates: Mapping[str, Candidate]) -> tuple[str, ...]:
    """An entry, or the first entry of a library."""
    of_library = [name for name, each in candidates.items() if asked in each.recipe.packages]
    if not (names := _known_as([asked, *of_library], candidates)[:1]):
        raise InputError(
            f"{asked!r} cannot be included: it is not in the catalogue, is not installed, or does "
            f"not suit this table or these options. Use one of: {', '.join(candidates)}."
        )
    return names
