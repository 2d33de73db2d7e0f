"""Validate methods on any index of tables and file of results, with no server."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from boltons.fileutils import atomic_save
from threadpoolctl import threadpool_limits

from ranking.profiles.codec import profile_from_json, profile_to_json
from ranking.profiles.compute import compute_profile
from ranking.profiles.profile import Profile
from ranking.rankers.evidence import gather
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.rankers.methods import LEVELS
from ranking.rankers.registry import RANKERS, check_method
from ranking.rankers.validation.comparison import MIN_GROUPS, run_contest
from ranking.rankers.validation.report import ValidationReport
from ranking.results.importers import read_results
from ranking.results.result import Result
from ranking.tables import ReadOptions, read_index, read_table
from ranking.tables.index import IndexEntry
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import DEFAULT_METRICS, Metric, find_metric

FOLDS = 10

Progress = Callable[[int, int], None]


def validate_files(
    index: str | Path,
    evaluations: str | Path,
    *,
    level: str,
    methods: Sequence[str],
    metric: str | None = None,
    cache: Path | None = None,
    progress: Progress | None = None,
) -> ValidationReport:
    fits = {name: RANKERS[check_method(name)] for name in methods}
    if level not in LEVELS:
        raise InputError(f"{level!r} is not a level. Use {' or '.join(LEVELS)}.")
    records, chosen = read_study(index, evaluations, metric, cache, progress)
    evidence = gather(records, chosen).at(level)
    if evidence.group_count < MIN_GROUPS:
        raise InputError(
            f"{evidence.group_count} groups of tables have comparable results in {chosen.name} at "
            f"the {level} level. Validation needs {MIN_GROUPS}: add results for more tables."
        )
    with threadpool_limits(1, "blas"):
        return run_contest(evidence, fits, chosen.name, level, FOLDS)


def read_study(
    index: str | Path,
    evaluations: str | Path,
    metric: str | None = None,
    cache: Path | None = None,
    progress: Progress | None = None,
) -> tuple[Knowledge, Metric]:
    """The tables that have results in the metric, profiled, with those results."""
    entries = {entry.name: entry for entry in read_index(index)}
    read = read_results(evaluations)
    if read.problems:
        first = read.problems[0]
        raise InputError(f"Line {first.row} of the results, {first.field}: {first.message}")
    rows = [row for row in read.results if row.dataset in entries]
    chosen = _metric(rows, metric)
    rows = [row for row in rows if row.metric == chosen.name]

    names = list(dict.fromkeys(str(row.dataset) for row in rows))
    datasets = []
    for done, name in enumerate(names, 1):
        profile = _profile(entries[name], chosen, cache)
        datasets.append(KnownDataset(name, name, entries[name].group, profile))
        if progress:
            progress(done, len(names))
    return Knowledge.of(datasets, rows, _families(rows), [chosen]), chosen


def _metric(rows: list[Result], name: str | None) -> Metric:
    """The named metric, or else the one with most results."""
    counts = Counter(row.metric for row in rows)
    if not counts:
        raise InputError("No result names a table of the index. Use the same names in both files.")
    commonest = max(counts, key=lambda found: (counts[found], found in DEFAULT_METRICS.values()))
    metric = find_metric(name or commonest)
    if metric is None or metric.name not in counts:
        raise InputError(f"There are no results in {name!r}. Use one of: {', '.join(counts)}.")
    return metric


def _families(rows: list[Result]) -> dict[str, str]:
    families = {row.algorithm: row.family for row in rows if row.family}
    if unplaced := next((row for row in rows if row.algorithm not in families), None):
        raise InputError(
            f"Line {unplaced.row} of the results: the family of {unplaced.algorithm!r} is not "
            "known. Give it in a column named family."
        )
    return families


def _profile(entry: IndexEntry, metric: Metric, cache: Path | None) -> Profile:
    if entry.task not in (None, metric.task):
        raise InputError(
            f"{entry.name} is a {entry.task} table, but has results in {metric.name}. Correct the "
            "index or the results."
        )
    try:
        table = read_table(entry.file, ReadOptions(target=entry.target, task=metric.task))
    except InputError as error:
        raise InputError(f"{entry.name}: {error}") from None
    if cache is None:
        return compute_profile(table)
    identity = hashlib.sha256(f"{table.content_hash} {table.task}".encode()).hexdigest()
    path = cache / f"{identity}.json"
    with suppress(OSError, ValueError):  # nothing cached, or nothing usable
        if (stored := profile_from_json(json.loads(path.read_bytes()))).is_current:
            return stored
    profile = compute_profile(table)
    with suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_save(str(path), overwrite_part=True) as file:
            file.write(json.dumps(profile_to_json(profile)).encode())
    return profile
