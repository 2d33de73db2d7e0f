"""How a table's rows are kept apart in folds, where no time or group column is named."""

from typing import Literal, NamedTuple

from ranking.vocabulary.errors import InputError

SPLITS = ("auto", "random")


class SplitRule(NamedTuple):
    """`ranking.runner.split_choice` finds it. A stored dataset keeps its own, as its results do.

    "time": the rows are in the order of `column`, and folds go forward.
    "later", "entity": a date or a repeated identifier makes random folds clearly too easy. Scores
    are those of later rows, or of new entities, but a model learns as it would on random folds.
    "snapshot": the table is of several snapshots, and each of the last is a fold.
    """

    kind: Literal["random", "time", "later", "entity", "snapshot"] = "random"
    column: str = ""
    copies: bool = False  # rows are repeated more than by chance, so copies share a fold

    @property
    def is_cautious(self) -> bool:
        return self.kind in ("later", "entity")

    @property
    def goes_forward(self) -> bool:
        return self.kind in ("time", "later", "snapshot")

    def __str__(self) -> str:
        """Empty for plainly shuffled folds."""
        why = {
            "random": "",
            "snapshot": "",
            "time": f"The rows are in the order of {self.column!r}, so scores are of later rows.",
            "later": f"Later rows by {self.column!r} are clearly harder, so scores are of those.",
            "entity": f"Rows of a new {self.column!r} are clearly harder, so scores are of those.",
        }[self.kind]
        return f"{why} {'Copies of a row share a fold.' * self.copies}".strip()


def asked_split(asked: str | None, named_column: str | None) -> SplitRule | None:
    """None leaves the choice open."""
    if asked not in (None, *SPLITS):
        raise InputError(f"split is 'auto' or 'random', not {asked!r}.")
    if asked == "random" and named_column:
        raise InputError(f"A random split cannot go by {named_column!r}. Leave out one of the two.")
    return SplitRule() if asked == "random" else None
