"""Which rows of a batch are stored already, and which run each correction belongs to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autogrd_kb.accounts.models import User
from autogrd_kb.evaluations.checks import LARGEST_COUNT
from autogrd_kb.evaluations.models import Evaluation, Source
from autogrd_kb.evaluations.models.results import DERIVED_KEYS, OWN_KEYS, SENT, board_of
from autogrd_kb.evaluations.rows import EvaluationRow, select
from autogrd_kb.evaluations.versions import histories
from ranking.results.problems import FieldError, Problem
from ranking.results.result import Result
from ranking.results.standings import protocol_label

_KEYED = ("dataset_id", "metric_id", "algorithm_id", "key")
_CONTENT = ("metric_id", "algorithm_id", "board", "trial", "value", "status")
_STORED = ("id", "dataset_id", *_CONTENT, "key", "submitter_id", "supersedes_id", "retracted_at")
_STORY = ("url", "tags", "note")

Stored = Any  # a named tuple of an evaluation's columns


@dataclass
class DeduplicatedBatch:
    fresh: list[EvaluationRow] = field(default_factory=list)
    # For each row of the batch: the stored evaluation that it repeats, or its place in `fresh`.
    outcomes: list[Stored | int] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def sort_out(
    user: User | None, source: str, results: Sequence[Result], rows: Mapping[int, EvaluationRow]
) -> DeduplicatedBatch:
    """`rows` are the checked `results`, by position."""
    known, batch = _Known(user, source, list(rows.values())), DeduplicatedBatch()
    for place, row in rows.items():
        try:
            batch.outcomes.append(known.place(row, batch.fresh))
        except FieldError as error:
            batch.problems.append(Problem(results[place].row, error.field, str(error)))
    return batch


class _Known:
    def __init__(self, user: User | None, source: str, rows: Sequence[EvaluationRow]) -> None:
        self._user, self._source = user, source
        own = source in SENT
        stored = Evaluation.objects.values_list(*_STORED, named=True)
        keys = {row.key for row in rows} - {""}
        # The sender is not in the query: SQLite would then read all that they have ever sent.
        self._by_key: dict[tuple, Stored | int] = {
            _values(row, _KEYED): row
            for row in select(stored.filter(OWN_KEYS if own else DERIVED_KEYS), "key", keys)
            if not own or row.submitter_id == (user and user.pk)
        }
        ids = {pk for row in rows if 0 < (pk := row.supersedes_id or 0) < LARGEST_COUNT}
        corrected = Evaluation.objects.select_related("submitter").defer("params", "folds")
        self._old = {old.pk: old for old in select(corrected, "pk", ids)}
        self._runs = histories(ids)
        self._corrections: dict[int, list[Stored]] = defaultdict(list)
        for correction in select(stored, "supersedes", ids):
            self._corrections[correction.supersedes_id].append(correction)
        self._corrected_here: dict[int, int] = {}  # by a run's first version, a place in `fresh`

    def place(self, row: EvaluationRow, fresh: list[EvaluationRow]) -> Stored | int:
        """What the row repeats, or else its place in `fresh`, to which it is added."""
        old = row.supersedes_id
        if old is not None:
            row = self._as_version(row, old)
        if row.key and (same := self._by_key.get(_values(row, _KEYED))) is not None:
            if old is not None and getattr(same, "id", None) == old:
                row = row._replace(key="")  # a correction, sent under the key of what it corrects
            elif self._source not in SENT or _agree(row, same, fresh):
                return same
            else:
                raise FieldError(
                    "key",
                    f"The key {row.key!r} already stands for another result of this algorithm, "
                    "dataset and metric. Give a new result a new key, or say which it supersedes.",
                )
        if old is not None and row.first_version is not None:
            if (same := self._same_correction(row, old, fresh)) is not None:
                return same
            self._corrected_here[row.first_version] = len(fresh)
        if row.key:
            self._by_key[_values(row, _KEYED)] = len(fresh)
        fresh.append(row)
        return len(fresh) - 1

    def _as_version(self, row: EvaluationRow, pk: int) -> EvaluationRow:
        """The row as the next version of the run that it corrects."""
        old = self._old.get(pk)
        if old is None or old.dataset_id != row.dataset_id:
            raise FieldError("supersedes", f"This dataset has no evaluation with the id {pk}.")
        row = row._replace(first_version=old.first_version or pk)
        if self._source == Source.IMPORTED:  # a file is the team's, whoever imported it first
            return row._replace(**{n: getattr(row, n) or getattr(old, n) for n in _STORY})
        if not old.can_be_retracted_by(self._user):
            raise FieldError(
                "supersedes", "Only the person who sent a result, or an admin, can correct it."
            )
        if self._runs[pk].withdrawal(pk):
            raise FieldError(
                "supersedes", f"Evaluation {pk} was retracted with its import. Restore it first."
            )
        if old.submitter_id == row.submitter_id:
            return row
        # An admin's correction stays its author's, and so on the author's board.
        label = protocol_label(row.protocol, old.submitter.username if old.submitter else None)
        return row._replace(submitter_id=old.submitter_id, board=board_of(label), key="")

    def _same_correction(
        self, row: EvaluationRow, old: int, fresh: Sequence[EvaluationRow]
    ) -> Stored | int | None:
        """A correction can be sent again, but a score cannot be replaced by two others."""
        earlier: Sequence[Stored | int]
        if (place := self._corrected_here.get(row.first_version or old)) is not None:
            earlier, by = [place], "another row"
        elif (latest := self._runs[old].counted or old) > old:
            earlier, by = self._corrections[old][::-1], f"{latest}. Correct that one"
        else:
            return None
        for same in earlier:
            if _agree(row, same, fresh):
                return same
        raise FieldError("supersedes", f"Evaluation {old} is already superseded by {by}.")


def _agree(row: EvaluationRow, other: Stored | int, fresh: Sequence[EvaluationRow]) -> bool:
    earlier = fresh[other] if isinstance(other, int) else other
    return _values(row, _CONTENT) == _values(earlier, _CONTENT)


def _values(row: Stored, columns: Sequence[str]) -> tuple:
    return tuple(getattr(row, column) for column in columns)
