"""What to try next, given the scores so far, and when to stop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ranking.advice.search_prior import SearchPrior
from ranking.catalogue import configurations
from ranking.fitting.blend_prior import BlendPrior
from ranking.fitting.candidates import last_resorts, offered, usual_seconds, whole_fits
from ranking.fitting.loss import Loss
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.record_table import USUAL
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.fitting.variants import entry_name, variants_of
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for

# The share of the loss that a member is expected to save, to be worth the time of one booster.
# It falls in proportion to a budget above the default, but no more than to the rows above a few:
# on a small table, the folds cannot tell a small gain from luck.
PRICE = 0.003
_FEW_ROWS = 300
_FREE_SECONDS = 0.3  # nobody waits for these
_LEAST_EFFORT = 0.5  # even a quick member slows predictions, and is one more chance to overfit
# Replayed on the pack, the second pick gains this share of what the ranker expects of it, the
# third half of that, and so on: its scenarios count noise as a chance of winning.
_REALISED = 0.35
_MOST_LEADS = 3  # of an earlier blend. Its record says which of the others to try
_GAIN_OF_A_VARIANT = 0.002  # expected, until some have been tried here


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
    records: BlendPrior = field(default_factory=BlendPrior)
    price: float = PRICE

    @classmethod
    def of(
        cls,
        training: TrainingData,
        known: PriorKnowledge,
        settings: FitSettings,
        loss: Loss,
        seconds: float,
    ) -> Self:
        table, question, signs = training.table, settings.question, training.signs(settings)
        every = offered(training, known, loss, signs)
        included = [name for asked in settings.include for name in _named(asked, every)]
        own = [each.name for each in known.recipes]
        is_fixed = known.prospects is None
        members = known.members[: None if is_fixed else _MOST_LEADS]
        tunable = filter(_can_be_tuned, every.values())
        every |= {each.name: each for booster in list(tunable) for each in variants_of(booster)}
        invited = _known_as([*included, *own, *(members if is_fixed else ())], every)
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
            usual_seconds(every, table),
            _known_as([*members, *included, *own], candidates),
            bool(_known_as(members, candidates)),
            question.top,
            not question.interpretable,
            frozenset(n for n, c in candidates.items() if c.recipe.extras and n not in included),
            known.blends,
            PRICE * min(1, max(DEFAULT_BUDGET / seconds, _FEW_ROWS / table.rows)),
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
        """The candidate whose gain most exceeds its cost, or None if none is worth its cost."""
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
        gains = self._gains(self.prospects, scored)

        def effort(candidate: Candidate) -> float:
            return max(candidate.seconds / (self.usual_seconds + _FREE_SECONDS), _LEAST_EFFORT)

        if len(scored) >= (1 if self.is_informed else 2):
            left = [each for each in left if gains[each.name] > self.price * effort(each)]
        # In the same order at any budget, so that a longer search only goes on from a shorter one.
        return max(
            left, key=lambda c: (not c.is_teams, gains[c.name] - PRICE * effort(c)), default=None
        )

    def _gains(self, prospects: SearchPrior, scored: Sequence[SearchTrial]) -> dict[str, float]:
        """The share of the loss that each candidate is expected to save, in any of three ways."""
        losses = {trial.name: trial.loss or 0.0 for trial in scored}
        advised = {trial.candidate.advised_as: losses[trial.name] for trial in scored}
        by_winning, by_blending = prospects.given(advised).gains(), self._by_blending(losses)
        by_tuning = _by_tuning(scored) if self.price < PRICE else {}
        return {
            name: max(
                by_winning.get(each.advised_as, 0.0) * (_REALISED / len(scored) if scored else 1),
                by_blending.get(name, 0.0),
                by_tuning.get(each.variant_of, 0.0),
            )
            for name, each in self.candidates.items()
        }

    def _by_blending(self, losses: Mapping[str, float]) -> dict[str, float]:
        """A member that the records know must first catch up with any that they do not."""
        if not (self.blends and (best := min(losses.values(), default=0.0))):
            return {}
        recorded = self.records.table.places
        known = [loss for name, loss in losses.items() if entry_name(name) in recorded]
        gains = self.records.gains(losses if known else {USUAL: best})
        behind = min(known, default=best) / best - 1
        return {name: gain - behind for name, gain in gains.items()}


def _by_tuning(scored: Sequence[SearchTrial]) -> dict[str, float]:
    """Of a booster's variants: what variants have gained here so far, and most for the best."""
    gains = [max(trial.gain, 0) for trial in scored if trial.candidate.variant_of]
    expected = (_GAIN_OF_A_VARIANT + sum(gains)) / (1 + len(gains))
    boosters = (t for t in scored if t.out_of_fold and _can_be_tuned(t.candidate))
    ranked = sorted(boosters, key=lambda trial: trial.loss or 0)
    return {trial.name: expected / rank**2 for rank, trial in enumerate(ranked, start=1)}


def _can_be_tuned(candidate: Candidate) -> bool:
    is_ours = not (candidate.is_teams or candidate.variant_of or candidate.recipe.extras)
    return is_ours and candidate.stops_early


def _known_as(names: Sequence[str], candidates: Mapping[str, Candidate]) -> tuple[str, ...]:
    own = {each.advised_as: name for name, each in candidates.items()} | {n: n for n in candidates}
    return tuple(dict.fromkeys(own[name] for name in names if name in own))


def _named(asked: str, candidates: Mapping[str, Candidate]) -> tuple[str, ...]:
    """An entry, or the first entry of a library."""
    of_library = [name for name, each in candidates.items() if asked in each.recipe.packages]
    if not (names := _known_as([asked, *of_library], candidates)[:1]):
        entries = (name for name, each in candidates.items() if not each.variant_of)
        raise InputError(
            f"{asked!r} cannot be included: it is not in the catalogue, is not installed, or does "
            f"not suit this table or these options. Use one of: {', '.join(entries)}."
        )
    return names
