"""Loss and time against AutoGluon and an earlier release, and what the advice adds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from benchmarks.fitting.fits import Measured, advised, measure, stored
from benchmarks.quality.holdout import Case, Outcome, mean_ratio, run_rival
from benchmarks.quality.holdout_models import model_without
from benchmarks.quality.sources import header, line
from ranking.advice.search_prior import SearchPrior
from ranking.fitting.budget import Budget
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.profiles.profile import Profile
from ranking.tables import Table

Cases = dict[str, Sequence[Case]]  # by their kind


def against_autogluon(drawn: Cases) -> Iterator[str]:
    yield header("Tables", "Loss against AutoGluon", "Won", "CPU time against it")
    for kind, cases in _shuffled(drawn).items():
        run_rival("autogluon", cases)
        ours, theirs = [measure(c, "advised") for c in cases], [c.rival("autogluon") for c in cases]
        yield line([f"{len(cases)} {kind}", *compared(ours, theirs)])


def against_a_release(drawn: Cases) -> Iterator[str]:
    """First run that release's `measure(case, "release")` on each case, in the same folder."""
    yield header("Tables", "Loss against the release", "Won", "CPU time against it")
    for kind, cases in _shuffled(drawn).items():
        theirs = [stored(case, "release") for case in cases]
        yield line(
            [f"{len(cases)} {kind}", *compared([measure(c, "advised") for c in cases], theirs)]
        )


def against_its_best(drawn: Cases) -> Iterator[str]:
    yield header("Tables", "Loss against its best preset", "Won", "CPU time against it")
    cases, rival = drawn["working"][: -(-len(drawn["working"]) // 3)], "autogluon-best@120"
    run_rival(rival, cases)
    ours, theirs = [measure(c, "advised") for c in cases], [c.rival(rival) for c in cases]
    yield line([f"{len(cases)} working", *compared(ours, theirs)])


def against_a_fixed_order(drawn: Cases) -> Iterator[str]:
    yield header("Tables", "Loss against a fixed order", "Won", "CPU time against it")
    for kind, cases in _shuffled(drawn).items():
        ours = [measure(case, "advised") for case in cases]
        fixed = [measure(case, "fixed", _in_fixed_order) for case in cases]
        yield line([f"{len(cases)} {kind}", *compared(ours, fixed)])


def next_snapshot(drawn: Cases) -> Iterator[str]:
    """A table's odd rows stand for the month after its even ones. A server has the profile."""
    cases, informed, first = drawn["working"], [], []
    for case in cases:
        members = tuple(measure(case, "last-month", rows=slice(0, None, 2)).members)
        for label, known, fits in (("first", (), first), ("informed", members, informed)):
            fits.append(_this_month(case, label, known))
    yield header("Tables", "Loss against a first fit", "Won", "CPU time against it")
    yield line([f"{len(cases)} working", *compared(informed, first)])


def _shuffled(drawn: Cases) -> Cases:
    return {kind: drawn[kind] for kind in ("working", "small") if drawn[kind]}


def compared(ours: Sequence[Measured], theirs: Sequence[Measured | Outcome]) -> list[str]:
    pairs = list(zip(ours, theirs, strict=True))
    time = np.exp(np.mean([np.log(a.seconds / b.seconds) for a, b in pairs]))
    loss = mean_ratio([a.loss for a in ours], [b.loss for b in theirs])
    return [loss, str(sum(a.loss < b.loss for a, b in pairs)), f"{time:.2f}"]


def _this_month(case: Case, label: str, members: tuple[str, ...]) -> Measured:
    def planning(*given: Any) -> PriorKnowledge:
        return replace(advised(*given), members=members)

    return measure(case, f"{label}-this-month", planning, rows=slice(1, None, 2))


@dataclass(frozen=True)
class _FixedOrder:
    """The same expectations for every table of a task, whatever is scored. Only costs vary."""

    usual: SearchPrior
    sized: SearchPrior

    @property
    def names(self) -> tuple[str, ...]:
        return self.sized.names

    def expected_regret(self, name: str) -> float:
        return self.usual.expected_regret(name)

    def seconds(self, name: str) -> float | None:
        return self.sized.seconds(name)

    def given(self, scores: Any) -> Self:
        return self


def _in_fixed_order(case: Case, table: Table, budget: Budget) -> PriorKnowledge:
    model, classes = model_without(case), len(table.classes)
    usual = SearchPrior.of(model, Profile(case.task, 3000, 15, min(classes, 2)))
    sized = SearchPrior.of(model, Profile(case.task, table.rows, table.features.shape[1], classes))
    return PriorKnowledge(_FixedOrder(usual, sized))  # type: ignore[arg-type]
