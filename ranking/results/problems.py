"""What is wrong with results that someone sent, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass

from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import counted

PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Problem:
    row: int | None
    field: str | None
    message: str

    def __str__(self) -> str:
        parts = (None if self.row is None else f"row {self.row}", self.field)
        place = ", ".join(part for part in parts if part)
        return f"{place}: {self.message}" if place else self.message


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class RowsRefused(InputError):
    """Some rows are at fault, so none was stored. The message states each fault once."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = list(problems)
        alike: dict[tuple[str | None, str], list[Problem]] = {}
        for problem in problems:
            alike.setdefault((problem.field, problem.message), []).append(problem)
        sentences = [
            f"{first} The same goes for {counted(len(rest), 'more row')}." if rest else str(first)
            for first, *rest in alike.values()
        ]
        if hidden := len(sentences[PROBLEMS_SHOWN:]):
            sentences[PROBLEMS_SHOWN:] = [f"That leaves {counted(hidden, 'other problem')}."]
        super().__init__(" ".join(["Nothing was stored.", *sentences]))
