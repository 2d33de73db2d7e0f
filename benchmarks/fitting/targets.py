"""Loss and time against AutoGluon and an earlier release, and what time and a relative add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.fitting.fits import Measured, advised, measure, stored
from benchmarks.quality.holdout import Case, Outcome, mean_ratio, run_rival
from benchmarks.quality.sources import header, line
from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.prior_knowledge import PriorKnowledge

Cases = dict[str, Sequence[Case]]  # by their kind

TEN_MINUTES = 600
MEDIUM_PRESET, BEST_PRESET = "autogluon@120", "autogluon-best@120"
_COLUMNS = ("Loss", "Median", "Worst", "Won", "CPU time")


def against_autogluon(drawn: Cases, rival: str = MEDIUM_PRESET) -> Iterator[str]:
    yield header("Tables", *_COLUMNS, "Accuracy, points")
    for kind, cases in _shuffled(drawn).items():
        run_rival(rival, cases)
        ours, theirs = [at_default(c) for c in cases], [c.rival(rival) for c in cases]
        pairs = [(a, c) for a, c in zip(ours, cases, strict=True) if a.accuracy is not None]
        leads = [100 * ((a.accuracy or 0) - c.rival_accuracy(rival)) for a, c in pairs]
        accuracy = f"{np.mean(leads):+.2f}, median {np.median(leads):+.2f}" if leads else ""
        yield line([f"{len(cases)} {kind}", *compared(ours, theirs), accuracy])


def against_its_best(drawn: Cases) -> Iterator[str]:
    return against_autogluon({"working": drawn["working"], "small": ()}, BEST_PRESET)


def against_a_release(drawn: Cases) -> Iterator[str]:
    """First run that release's `measure(case, "release")` on each case, in the same folder."""
    yield header("Tables", *_COLUMNS)
    for kind, cases in _shuffled(drawn).items():
        ours, theirs = [at_default(c) for c in cases], [stored(c, "release") for c in cases]
        yield line([f"{len(cases)} {kind}", *compared(ours, theirs)])


def with_ten_minutes(drawn: Cases) -> Iterator[str]:
    yield header("Tables", "Against", *_COLUMNS)
    for kind, cases in _shuffled(drawn).items():
        ours, tables = [at_length(case) for case in cases], f"{len(cases)} {kind}"
        yield line([tables, "The release", *compared(ours, [stored(c, "release") for c in cases])])
        yield line([tables, "The default budget", *compared(ours, [*map(at_default, cases)])])


def next_snapshot(drawn: Cases) -> Iterator[str]:
    """A table's odd rows stand for the month after its even ones, which had ten minutes."""
    cases, odd = drawn["working"], slice(1, None, 2)
    informed = [_after(c, at_length(c, "last-month", slice(0, None, 2)), odd) for c in cases]
    yield header("Tables", "Against", *_COLUMNS)
    for against, fits in (
        ("A ten-minute first fit", [at_length(case, "this-month", odd) for case in cases]),
        ("A default first fit", [measure(case, "this-month", rows=odd) for case in cases]),
    ):
        yield line([f"{len(cases)} working", against, *compared(informed, fits)])


def at_default(case: Case) -> Measured:
    return measure(case, "advised")


def at_length(case: Case, label: str = "advised", rows: slice = slice(None)) -> Measured:
    return measure(case, f"{label}@{TEN_MINUTES}", seconds=TEN_MINUTES, rows=rows)


def compared(ours: Sequence[Measured], theirs: Sequence[Measured | Outcome]) -> list[str]:
    pairs = list(zip(ours, theirs, strict=True))
    time = np.exp(np.mean([np.log(a.seconds / b.seconds) for a, b in pairs]))
    changes = np.array([a.loss / b.loss - 1 for a, b in pairs])
    loss = mean_ratio([a.loss for a in ours], [b.loss for b in theirs])
    spread = (f"{each:+.1%}" for each in (np.median(changes), changes.max()))
    return [loss, *spread, str(np.sum(changes < 0)), f"{time:.2f}"]


def _shuffled(drawn: Cases) -> Cases:
    return {kind: drawn[kind] for kind in ("working", "small") if drawn[kind]}


def _after(case: Case, last: Measured, rows: slice) -> Measured:
    def planning(*given: Any) -> PriorKnowledge:
        known, record = advised(*given), BlendRecord.from_json(last.record or {})
        blends = replace(known.blends, relative=record)
        return replace(known, members=tuple(last.members), blends=blends)

    return measure(case, "informed", planning, rows=rows)
