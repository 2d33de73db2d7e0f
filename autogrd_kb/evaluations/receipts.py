"""The answer to results that were sent, with what their sender should know of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count

from autogrd_kb.evaluations.models import Evaluation, Flag, StoredStanding
from autogrd_kb.evaluations.rows import EvaluationRow, select
from ranking.vocabulary.words import counted, listed

_FLAG_NOTES = {
    Flag.TOO_GOOD: "far better than any other algorithm's. Check for a leak of the target",
    Flag.DISAGREES: "far from a repeat with the same parameters and protocol",
}
# `run-7`, a hash or a UUID, a timestamp, and a tracker's `bold-owl-312`.
_RUN_ID = re.compile(
    r"^(run|trial|exp|experiment|job|sweep|iter|iteration|seed)[\W_]*\d+$"
    r"|(?=[a-f]*\d)[\da-f]{8}|^[a-z]+-[a-z]+-\d{3}$",
    re.IGNORECASE,
)
_SERIES = 5  # this many new names that differ only in their digits


@dataclass(frozen=True)
class SubmissionOutcome:
    ids: tuple[int, ...]  # one for each result; none in a dry run
    created: int
    repeated: int  # were there already, under the same key
    superseded: int = 0
    new_algorithms: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    new_ids: tuple[int, ...] = ()  # those of `ids` that were created


def notes_on(
    added: Mapping[int, EvaluationRow], outcomes: Sequence[object], new: Sequence[str]
) -> list[str]:
    notes = []
    if alone := _uncompared(list(added.values())):
        notes.append(
            f"Nothing to be compared with yet: {counted(alone, 'result')}. A result counts once "
            "another algorithm has one on the same dataset, metric and protocol."
        )
    if retracted := sum(bool(getattr(row, "retracted_at", None)) for row in outcomes):
        notes.append(f"Sent before, and still retracted: {counted(retracted, 'result')}.")
    flags = Evaluation.objects.exclude(flag="").values_list("flag", flat=True)
    flagged = Counter(select(flags, "pk", added))
    notes += [
        f"Flagged: {counted(flagged[flag], 'result')} {text}."
        for flag, text in _FLAG_NOTES.items()
        if flagged[flag]
    ]
    if suspects := _run_ids(new):
        notes.append(
            f"These new names look like run ids, not algorithms: {listed(suspects)}. Each is "
            "ranked on its own, and teaches little. Name the algorithm, and put the run's "
            "settings in params and its id in key or url."
        )
    return notes


def shown(value: float | None) -> str:
    return "no score" if value is None else f"{value:g}"


def _uncompared(rows: Sequence[EvaluationRow]) -> int:
    boards = StoredStanding.objects.values_list("dataset", "metric", "board").annotate(Count("pk"))
    sizes = {row[:3]: row[3] for row in select(boards, "dataset", {r.dataset_id for r in rows})}
    return sum(sizes.get((row.dataset_id, row.metric_id, row.board)) == 1 for row in rows)


def _run_ids(names: Sequence[str]) -> list[str]:
    stems = [re.sub(r"\d+", "0", name) for name in names]
    series = Counter(stems)
    return [
        name
        for name, stem in zip(names, stems, strict=True)
        if series[stem] >= _SERIES or _RUN_ID.search(name)
    ]
