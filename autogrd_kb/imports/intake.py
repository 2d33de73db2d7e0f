"""Import a file of results, whole or not at all, or the next runs of a tracker."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from pathlib import Path

from django.db import transaction

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.models import NAME_LENGTH, Dataset
from autogrd_kb.evaluations.models import Metric, Source
from autogrd_kb.evaluations.receipts import SubmissionOutcome
from autogrd_kb.evaluations.rows import insert
from autogrd_kb.evaluations.store import store
from autogrd_kb.evaluations.upkeep import lock
from autogrd_kb.imports.history import FILE_PROTOCOL, Changed, History, look_back
from autogrd_kb.imports.models import Entry, Import
from autogrd_kb.imports.placement import Placement, doubts, place
from ranking.results.importers import ImportOptions, ResultsFile, Skipped, read_results
from ranking.results.problems import Problem, RowsRefused
from ranking.results.result import Result
from ranking.results.scikit_learn import halving_protocol
from ranking.vocabulary.words import counted, listed

PREVIEW_ROWS = 20
_CORRECTIONS_LISTED = 3

Progress = Callable[[int, int], None]


class RowAction(StrEnum):
    NEW = "new"
    REPEATED = "repeated"  # it is here already
    SUPERSEDES = "supersedes"


@dataclass(frozen=True)
class PreviewLine:
    result: Result  # with its dataset as the file names it
    dataset: Dataset | None
    fate: RowAction = RowAction.NEW
    old_value: float | None = None


@dataclass(frozen=True)
class ImportOutcome:
    format: str
    mapping: Mapping[str, str]  # where each field came from
    rows: int
    preview: Sequence[PreviewLine]
    placements: Sequence[Placement]
    skipped: Sequence[Skipped]
    corrections: Sequence[PreviewLine]  # the first few
    problems: Sequence[Problem]  # only a dry run has any
    warnings: Sequence[str]
    receipt: SubmissionOutcome | None  # none if there are problems
    record: Import | None  # none unless something was stored


@dataclass(frozen=True)
class _Request:
    user: User | None
    name: str
    dry_run: bool
    is_tracker: bool = False
    chosen: Mapping[str, int] = field(default_factory=dict)
    changed: Changed | None = None
    skip_unknown: bool = False
    progress: Progress = lambda stored, total: None


def import_file(
    user: User | None,
    path: Path,
    options: ImportOptions,
    *,
    name: str | None = None,
    dataset: Dataset | None = None,
    datasets: Mapping[str, int] | None = None,
    changed: str = "",
    dry_run: bool = False,
    skip_unknown_datasets: bool = False,
    progress: Progress = lambda stored, total: None,
) -> ImportOutcome:
    """`dataset` is for a file that names none. `datasets` gives an id for a name in the file."""
    require_contributor(user)
    chosen = dict(datasets or {})
    if dataset:
        options, chosen = replace(options, dataset=dataset.name), {dataset.name: dataset.pk}
    metrics = [metric.definition for metric in Metric.objects.filter(common=False)]
    file = read_results(path, options, metrics=metrics, name=name)
    request = _Request(
        user,
        _title((name or path.name) + (f", sheet {options.sheet}" if options.sheet else "")),
        dry_run,
        chosen=chosen if file.results else {},
        changed=Changed(changed) if changed else None,
        skip_unknown=skip_unknown_datasets,
        progress=progress,
    )
    imported = _take(request, file)
    if imported.problems and not dry_run:
        raise RowsRefused(imported.problems)
    return imported


def import_runs(
    user: User | None, name: str, format: str, results: Sequence[Result], dry_run: bool = False
) -> ImportOutcome:
    """Add to the user's import of this name. A result's `key` is its run's id, its `row` its place.

    A faulty run is skipped with its reason: it would otherwise stop a scheduler for good.
    """
    require_contributor(user)
    request = _Request(user, _title(name), dry_run, is_tracker=True, skip_unknown=True)
    file = ResultsFile(format, {}, list(results), [], [], [])
    imported = _take(request, file)
    if faulty := {problem.row: problem.message for problem in imported.problems}:
        sound = [result for result in results if result.row not in faulty]
        skipped = [Skipped.at_fault(*fault) for fault in Counter(faulty.values()).most_common()]
        if sound:
            imported = _take(request, replace(file, results=sound, skipped=skipped))
    if imported.problems:
        raise RowsRefused(imported.problems)
    return imported


@transaction.atomic
def _take(request: _Request, file: ResultsFile) -> ImportOutcome:
    placements = place(request.user, file.results, request.chosen)
    found = {name: each.dataset for name, each in placements.items() if each.dataset}
    # Of two imports at once, the second waits here, and then finds the first's results.
    datasets = lock(Dataset.objects.filter(pk__in=[dataset.pk for dataset in found.values()]))
    problems, warnings = list(file.problems), [*file.warnings, *map(str, file.skipped)]
    unknown = [each for each in placements.values() if not each.dataset]
    if unknown and found and request.skip_unknown:
        warnings.append(
            f"Left out {counted(sum(each.results for each in unknown), 'result')} for "
            f"{listed(each.name for each in unknown)}. {unknown[0].refusal}"
        )
    else:
        lines = {str(result.dataset): result.row for result in reversed(file.results)}
        problems += [Problem(lines[each.name], "dataset", each.refusal) for each in unknown]

    read = [r for r in file.results if r.dataset in found and found[r.dataset].pk in datasets]
    results = [_placed(result, found[result.dataset], request) for result in read]
    history = look_back(request.user, request.name, results, datasets, request.changed)
    series = history.series or (
        request.name if request.is_tracker else FILE_PROTOCOL + file.fingerprint
    )
    protocol = FILE_PROTOCOL + file.fingerprint if history.protocol is None else history.protocol
    if not request.is_tracker:
        results = [r if r.protocol else replace(r, protocol=protocol) for r in results]

    def line(at: int) -> PreviewLine:
        result = replace(read[at], protocol=results[at].protocol)
        if old := history.corrected.get(at):
            return PreviewLine(result, found[result.dataset], RowAction.SUPERSEDES, old.value)
        fate = RowAction.REPEATED if at in history.repeated else RowAction.NEW
        return PreviewLine(result, found[result.dataset], fate)

    receipt = record = None
    try:
        receipt, record = _store(request, results, history, problems, file.format, series)
    except RowsRefused as refusal:
        problems = refusal.problems
    homeless = (PreviewLine(result, None) for result in file.results if result.dataset not in found)
    preview = [*map(line, range(min(len(read), PREVIEW_ROWS))), *islice(homeless, PREVIEW_ROWS)]
    corrections = [line(at) for at in islice(history.corrected, PREVIEW_ROWS)]
    return ImportOutcome(
        file.format,
        file.mapping,
        len(file.results),
        sorted(preview, key=lambda each: each.result.row or 0)[:PREVIEW_ROWS],
        list(placements.values()),
        file.skipped,
        corrections,
        problems,
        [*doubts(list(placements.values())), *_changes(history, corrections), *warnings],
        receipt,
        record,
    )


def _placed(result: Result, dataset: Dataset, request: _Request) -> Result:
    used = None if request.is_tracker else result.rows  # a file gives it only for a halving search
    protocol = halving_protocol(result.protocol, used, dataset.rows)
    return replace(result, dataset=dataset.pk, protocol=protocol)


def _store(
    request: _Request,
    results: Sequence[Result],
    history: History,
    problems: Sequence[Problem],
    format: str,
    series: str,
) -> tuple[SubmissionOutcome, Import | None]:
    new = {at: result for at, result in enumerate(results) if at not in history.repeated}
    corrects = {at: row.pk for at, row in history.corrected.items()}
    receipt = store(
        request.user,
        [replace(result, key="", supersedes=corrects.get(at)) for at, result in new.items()],
        source=Source.IMPORTED,
        dry_run=request.dry_run,
        problems=problems,
        progress=request.progress,
    )
    record = None
    if receipt.ids:
        record = _record(request, format, series, {int(result.dataset) for result in results})
        entries = [(pk, r.dataset, r.key) for pk, r in zip(receipt.ids, new.values(), strict=True)]
        insert(Entry, ("evaluation_id", "dataset_id", "run"), entries, record_id=record.pk)
    ids = {at: row.pk for at, row in history.repeated.items()} | dict(
        zip(new, receipt.ids, strict=False)
    )
    notes = receipt.notes
    if gone := sum(bool(row.retracted_at) for row in history.repeated.values()):
        notes += (f"Sent before, and still retracted or superseded: {counted(gone, 'result')}.",)
    every = () if request.dry_run else tuple(ids[at] for at in range(len(results)))
    return replace(receipt, ids=every, repeated=len(history.repeated), notes=notes), record


def _record(request: _Request, format: str, series: str, datasets: set[int]) -> Import:
    fields = {"name": request.name, "format": _title(format), "submitter": request.user}
    growing = Import.objects.filter(**fields, retracted_at=None, entries__dataset__in=datasets)
    found = growing.order_by()[:1] if request.is_tracker else ()
    return next(iter(found), None) or Import.objects.create(**fields, series=series)


def _changes(history: History, corrections: Sequence[PreviewLine]) -> list[str]:
    def shown(value: float | None) -> str:
        return "no score" if value is None else f"{value:g}"

    warnings = []
    if corrections:
        examples = "; ".join(
            f"{each.result.metric} of {each.result.algorithm} from {shown(each.old_value)} to "
            + shown(each.result.value)
            for each in corrections[:_CORRECTIONS_LISTED]
        )
        warnings.append(
            f"Supersedes {counted(len(history.corrected), 'earlier score')}: {examples}. If these "
            "are new runs, set `changed` to 'repeats'."
        )
    if history.strangers:
        warnings.append(
            f"Another file gave other scores for {counted(history.strangers, 'run')}, so these "
            "count as repeats. If they correct them, set `changed` to 'corrections'."
        )
    return warnings


def _title(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:NAME_LENGTH]
