"""The protocol of imported results that name none."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count

from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.evaluations.models.results import board_of
from autogrd_kb.evaluations.rows import select
from ranking.results.importers.mlflow import EXPERIMENT_PROTOCOL
from ranking.results.importers.openml import TASK_PROTOCOL
from ranking.results.standings import protocol_key

FILE_PROTOCOL = "file: "  # before the file's name
FILE_SERIES = "file-"  # before a digest of its contents, which until 1.2 was also its protocol
_NAME_LENGTH = 150
_OF_A_SERIES = re.compile(
    rf"({FILE_PROTOCOL}.+|{FILE_SERIES}[0-9a-f]{{12}}|{EXPERIMENT_PROTOCOL}\d+|unnamed, by .+)?"
)
_NOT_NAMED = re.compile(rf"({_OF_A_SERIES.pattern}|{TASK_PROTOCOL}\d+|halving)(, on \d+ rows)?")


@lru_cache(maxsize=4096)
def named_key(protocol: str) -> str:
    """Its key if a person named it, and nothing if an import gave it."""
    return "" if _NOT_NAMED.fullmatch(protocol) else protocol_key(protocol)


def is_default(protocol: str) -> bool:
    """Whether it is blank, or stands for a whole file or experiment."""
    return bool(_OF_A_SERIES.fullmatch(protocol))


def file_protocols(
    name: str, metrics: Mapping[int, Collection[str]], preferred: Iterable[str] = ()
) -> dict[int, str]:
    """For each dataset, a protocol named after the file, and not yet used in its `metrics`."""
    chosen: dict[int, str] = {}
    candidates = _candidates(name, preferred)
    while left := metrics.keys() - chosen.keys():
        protocol = next(candidates)
        used = Evaluation.objects.filter(board=board_of(protocol))
        pairs = select(used.values_list("dataset", "metric__name").distinct(), "dataset", left)
        taken = {dataset for dataset, metric in pairs if metric in metrics[dataset]}
        chosen |= dict.fromkeys(left - taken, protocol)
    return chosen


def _candidates(name: str, preferred: Iterable[str]) -> Iterator[str]:
    yield from preferred
    yield (first := FILE_PROTOCOL + (name[:_NAME_LENGTH].strip() or "results"))
    yield from (f"{first} ({number})" for number in count(2))
