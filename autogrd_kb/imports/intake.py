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
from autogrd_kb.evaluations.annotations import copy_corrections
from autogrd_kb.evaluations.derived import lock
from autogrd_kb.evaluations.models import Event, Metric, Source
from autogrd_kb.evaluations.receipts import SubmissionOutcome, shown
from autogrd_kb.evaluations.rows import insert
from autogrd_kb.evaluations.store import conclude, insert_results
from autogrd_kb.imports.matching import Changed
from autogrd_kb.imports.models import Import
from autogrd_kb.imports.placement import Placement, doubts, place
from autogrd_kb.imports.plan import Effect, ImportPlan, Step, plan_import
from autogrd_kb.imports.protocols import FILE_SERIES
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
    unread: Sequence[str]  # columns that may be parameters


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
    plan = plan_import(
        request.user, request.name, results, datasets, request.changed, request.is_tracker
    )
    series = plan.series or (request.name if request.is_tracker else FILE_SERIES + file.fingerprint)

    def line(at: int) -> PreviewLine:
        step, dataset = plan.steps[at], found[read[at].dataset]
        old_value = step.replaces.row.value if step.replaces else None
        action = _action(step)
        result = replace(step.result, dataset=read[at].dataset)
        return PreviewLine(
            result, dataset, action, old_value if action == RowAction.SUPERSEDES else None
        )

    receipt = record = None
    try:
        receipt, record = _store(request, plan, problems, file.format, series)
    except RowsRefused as refusal:
        problems = refusal.problems
    homeless = (PreviewLine(result, None) for result in file.results if result.dataset not in found)
    preview = [*map(line, range(min(len(read), PREVIEW_ROWS))), *islice(homeless, PREVIEW_ROWS)]
    corrected = [at for at, step in enumerate(plan.steps) if _action(step) == RowAction.SUPERSEDES]
    corrections = [line(at) for at in corrected[:PREVIEW_ROWS]]
    return ImportOutcome(
        file.format,
        file.mapping,
        len(file.results),
        sorted(preview, key=lambda each: each.result.row or 0)[:PREVIEW_ROWS],
        list(placements.values()),
        file.skipped,
        corrections,
        problems,
        [*doubts(list(placements.values())), *_changes(plan, corrections), *warnings],
        receipt,
        record,
        file.unread,
    )


def _placed(result: Result, dataset: Dataset, request: _Request) -> Result:
    used = None if request.is_tracker else result.rows  # a file gives it only for a halving search
    protocol = halving_protocol(result.protocol, used, dataset.rows)
    return replace(result, dataset=dataset.pk, protocol=protocol)


def _action(step: Step) -> RowAction:
    if step.effect == Effect.CORRECTED and step.replaces:
        return RowAction.SUPERSEDES
    is_new = step.effect in (Effect.NEW, Effect.CORRECTED, Effect.BROUGHT_BACK)
    return RowAction.NEW if is_new else RowAction.REPEATED


@transaction.atomic
def _store(
    request: _Request, plan: ImportPlan, problems: Sequence[Problem], format: str, series: str
) -> tuple[SubmissionOutcome, Import | None]:
    new = [
        replace(step.result, key="", supersedes=step.stored.row.id if step.stored else None)
        for step in plan.steps
        if step.adds_version
    ]
    insertion = insert_results(request.user, new, Source.IMPORTED, problems, request.progress)
    added = iter(insertion.added)
    steps = {
        step.stored.row.id if step.stored and not step.adds_version else next(added): step
        for step in plan.steps
    }
    # A tracker's import grows, so it need not give again what it gave before.
    given = {pk: step for pk, step in steps.items() if step.adds_version or not request.is_tracker}
    record = None
    if given and plan.changes_anything:
        record = _record(request, format, series, {int(s.result.dataset) for s in given.values()})
        rows = [(pk, s.result.dataset, s.event.value, s.result.key) for pk, s in given.items()]
        shared = {"record_id": record.pk, "user_id": request.user and request.user.pk}
        insert(Event, ("evaluation_id", "dataset_id", "kind", "label"), rows, **shared)
    # A run is derived again unless the version that the file gives is the one that counts.
    affected = [pk for pk, step in steps.items() if step.stored and step.stored.row.retracted_at]
    kept = {s.replaces.row.id: pk for pk, s in steps.items() if s.replaces and s.keeps_correction}
    receipt = conclude(insertion, affected, copy_corrections(kept))

    actions = Counter(map(_action, plan.steps))
    receipt = replace(
        receipt,
        ids=tuple(steps),
        created=len(steps) - actions[RowAction.REPEATED],
        repeated=actions[RowAction.REPEATED],
        superseded=actions[RowAction.SUPERSEDES],
        notes=(*receipt.notes, *_notes(plan)),
    )
    if request.dry_run:
        transaction.set_rollback(True)
        return replace(receipt, ids=(), new_ids=()), None
    return receipt, record


def _record(request: _Request, format: str, series: str, datasets: set[int]) -> Import:
    fields = {"name": request.name, "format": _title(format), "submitter": request.user}
    growing = Import.objects.filter(**fields, retracted_at=None, events__dataset__in=datasets)
    found = growing.order_by()[:1] if request.is_tracker else ()
    return next(iter(found), None) or Import.objects.create(**fields, series=series)


def _notes(plan: ImportPlan) -> list[str]:
    effects = Counter(step.effect for step in plan.steps)
    moved = {step.result.protocol for step in plan.steps if step.effect == Effect.MOVED}
    remedy = f" To bring them back, restore import {plan.resent.pk}." if plan.resent else ""
    texts = {
        Effect.MOVED: ("Here already, and now under the protocol " + listed(sorted(moved)), ""),
        Effect.BROUGHT_BACK: ("Retracted with an earlier import, and brought back by this one", ""),
        Effect.RETRACTED: ("Sent before, and still retracted", remedy),
        Effect.OUTDATED: (
            "Sent before, and since superseded by another file's",
            " If this file is right, set `changed` to 'corrections'.",
        ),
    }
    return [
        f"{what}: {counted(effects[effect], 'result')}.{advice}"
        for effect, (what, advice) in texts.items()
        if effects[effect]
    ]


def _changes(plan: ImportPlan, corrections: Sequence[PreviewLine]) -> list[str]:
    def change(line: PreviewLine) -> str:
        old, new = shown(line.old_value), shown(line.result.value)
        what = "now with these parameters" if old == new else f"from {old} to {new}"
        return f"{line.result.metric} of {line.result.algorithm} {what}"

    warnings = []
    if corrections:
        count = sum(_action(step) == RowAction.SUPERSEDES for step in plan.steps)
        examples = "; ".join(map(change, corrections[:_CORRECTIONS_LISTED]))
        warnings.append(
            f"Supersedes {counted(count, 'earlier score')}: {examples}. If these are new runs, "
            "set `changed` to 'repeats'."
        )
    if plan.strangers:
        warnings.append(
            f"Another file gave other scores for {counted(plan.strangers, 'run')}, so these "
            "count as repeats. If they correct them, set `changed` to 'corrections'."
        )
    return warnings


def _title(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:NAME_LENGTH]
