"""Which of a run's scores to keep: the test's before a validation's, and never the training's."""

from collections.abc import Callable, Iterable, Mapping

from ranking.results.importers.sheet import Sheet
from ranking.results.scores import ScoreDefinition, ScoredSplit, split_part
from ranking.vocabulary.words import listed

_MEANS, _SPREADS = {"mean", "avg", "average"}, {"std", "sd", "stdev", "stddev", "se", "sem", "var"}
_OTHER_STATISTICS = {"min", "max", "median", "count"}
_MAX_LABELS = 10


def choose_scores(
    found: Mapping[str, ScoreDefinition],
    names: Iterable[str],
    together: Callable[[str, str], bool],
    fallbacks: bool = False,
) -> tuple[list[str], list[str]]:
    """The names to read, the most telling first, and warnings about the rest.

    Keras writes `accuracy` beside `val_accuracy`, and `loss` beside `val_loss`. Where a run has
    such a pair, and no third name for the training score, every bare name is a training score.
    """
    parts = {name: (score.metric.name, score.part) for name, score in found.items()}
    losses = {name: split_part(name.removeprefix("metrics.")) for name in names}
    twins = parts | {name: split for name, split in losses.items() if split[0] == "loss"}
    rivals = {
        (metric, part)
        for bare, (metric, unnamed) in twins.items()
        if unnamed == ScoredSplit.UNNAMED and (metric, ScoredSplit.TRAINING) not in twins.values()
        for name, (other, part) in twins.items()
        if other == metric and part != ScoredSplit.UNNAMED and together(bare, name)
    }
    all_bare = any(part != ScoredSplit.CROSS_VALIDATION for _, part in rivals)
    training = [
        name
        for name, (metric, part) in parts.items()
        if part == ScoredSplit.TRAINING
        or (
            part == ScoredSplit.UNNAMED
            and (all_bare or (metric, ScoredSplit.CROSS_VALIDATION) in rivals)
        )
    ]
    warnings = [f"Left out {listed(training, 10)}: scored on training rows."] if training else []
    kept, first = [], dict[str, str]()
    for name in sorted(parts, key=lambda name: (parts[name][1], "best" in name.lower())):
        if name not in training:
            best = first.setdefault(parts[name][0], name)
            if best == name or fallbacks:
                kept.append(name)
            else:
                warnings.append(f"Left out {name!r}: {parts[name][0]} is taken from {best!r}.")
    return kept, warnings


def unwanted_rows(sheet: Sheet, names: Iterable[str]) -> tuple[list[str], dict[int, str]]:
    """The columns that give each row's part or statistic, and by line, why a row is not read."""
    columns: list[str] = []
    reasons: dict[int, str] = {}
    for name in names:
        labels = set(sheet.column(name)) - {""}
        if 0 < len(labels) <= _MAX_LABELS and (found := _reasons(name, labels)) is not None:
            columns.append(name)
            reasons |= {row.line: found[row[name]] for row in sheet.rows if row[name] in found}
    return columns, reasons


def _reasons(column: str, labels: set[str]) -> dict[str, str] | None:
    """By label. None if these name neither statistics nor parts."""
    lower = {label.lower() for label in labels}
    if lower & _MEANS and lower & _SPREADS and lower <= _MEANS | _SPREADS | _OTHER_STATISTICS:
        return {label: "summarising others" for label in labels if label.lower() not in _MEANS}
    splits = {label: split_part(label) for label in labels}
    if any(
        rest not in ("", "set") or part == ScoredSplit.UNNAMED for rest, part in splits.values()
    ):
        return None
    if len(labels) == 1 and "data" in column.lower():  # a dataset that is called "test"
        return None
    best = min(*(part for _, part in splits.values()), ScoredSplit.VALIDATION)
    return {
        label: f"scored on {label!r}, which is not the most telling part"
        for label, (_, part) in splits.items()
        if part > best
    }
