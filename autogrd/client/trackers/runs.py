"""What trackers share: their runs are read as their own exports are, and then sent."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ranking.results.importers import ImportOptions, ResultsFile, Skipped, read_sheet
from ranking.results.importers.sheet import Sheet
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.metrics import Metric

_UNLIMITED = Limits(evaluations=sys.maxsize)  # they are sent in batches


def read_runs(
    runs: Iterable[Mapping[str, str]], options: ImportOptions, metrics: Sequence[Metric], name: str
) -> ResultsFile:
    """A faulty run is skipped with its reason: it would otherwise stop a scheduler for good."""
    if not (sheet := Sheet.of(runs)).rows:
        return ResultsFile(name, {}, [], [], [f"{name} is empty."], [])
    read = read_sheet(sheet, options, metrics, name, _UNLIMITED)
    if read.problems and not read.results:
        raise InputError(f"Nothing in {name} can be imported. {read.problems[0].message}")
    faults = Counter(message for _, message in {(p.row, p.message) for p in read.problems})
    skipped = [Skipped(each.reason, each.count) for each in read.skipped]
    skipped += [Skipped.at_fault(message, count) for message, count in faults.most_common()]
    return replace(read, skipped=skipped, problems=[])
