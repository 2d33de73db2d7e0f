"""From a file of results to those that are ready to store."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ranking.results.importers.autogluon import AutoGluon
from ranking.results.importers.extraction import Extractor
from ranking.results.importers.file import ImportOptions, ResultsFile, Skipped
from ranking.results.importers.folds import join_folds, trial_of
from ranking.results.importers.h2o import H2O
from ranking.results.importers.layout import ResultsFormat
from ranking.results.importers.mlflow import Mlflow
from ranking.results.importers.openml import ASlib, OpenML
from ranking.results.importers.optuna import Optuna
from ranking.results.importers.plain import PlainFormat
from ranking.results.importers.pycaret import PyCaret
from ranking.results.importers.scikit_learn import CrossValidateResults, SearchResults
from ranking.results.importers.sheet import FOLDS_PER_RESULT, Sheet, load_sheet
from ranking.results.importers.wandb import WeightsAndBiases
from ranking.results.importers.weka import Weka
from ranking.results.result import Result
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.metrics import METRICS, Metric
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

# The first that fits is used. A tracker's export can hold a search's columns, so it comes first.
LAYOUTS: tuple[type[ResultsFormat], ...] = (
    *(Weka, OpenML, Mlflow, WeightsAndBiases, Optuna, SearchResults, CrossValidateResults),
    *(AutoGluon, H2O, PyCaret, ASlib, PlainFormat),
)
_LINES_NAMED = 10


def read_results(
    path: str | Path,
    options: ImportOptions | None = None,
    *,
    metrics: Iterable[Metric] = METRICS,
    name: str | None = None,
    limits: Limits | None = None,
) -> ResultsFile:
    """A bad row is listed in `problems`. A file that cannot be understood raises `InputError`.

    `name` is what the user calls the file, for messages.
    """
    options, limits = options or ImportOptions(), limits or Limits.from_environment()
    name, sheet = name or "The file", load_sheet(path, options, limits)
    if not sheet.rows:
        raise InputError(f"{name} has column names but no results.")
    file = read_sheet(sheet, options, tuple(metrics), name, limits)
    if not file.results and not file.problems:
        reasons = [*file.warnings, *map(str, file.skipped)]
        raise InputError(" ".join([f"{name} holds no scores.", *reasons]))
    return file


def read_sheet(
    sheet: Sheet, options: ImportOptions, metrics: Sequence[Metric], name: str, limits: Limits
) -> ResultsFile:
    layout = next(kind for kind in LAYOUTS if kind.fits(sheet))(sheet, options, metrics)
    if options.metric and layout.row_score(options.metric) is None:
        raise InputError(
            f"{options.metric!r} is not a known metric. Register it first, or use one of: "
            f"{', '.join(metric.name for metric in metrics)}."
        )
    mapping = _mapping(layout)
    extractor = Extractor(layout)
    for row in layout.sheet.rows:
        extractor.add(row)
        limits.check_evaluations(len(extractor.found) // FOLDS_PER_RESULT)
    lacking = [field for field in ("dataset", "algorithm", "metric") if field not in mapping]
    if lacking and extractor.problems and not extractor.found:
        raise InputError(
            f"{name} does not name the {' or the '.join(lacking)}. "
            f"Give {' and '.join(f'`{field}`' for field in lacking)} as an option, or add a column."
        )
    results, uneven = join_folds(extractor.found, extractor.skipped)
    results = _renamed(_of_one_task(results, layout), layout)
    contents = sorted(repr((trial_of(r), r.value and f"{r.value:.12g}", r.key)) for r in results)
    results = _chosen(results, layout)
    limits.check_evaluations(len(results))

    warnings = [*sheet.notes, *layout.warnings, *uneven, *_doubts(layout, results)]
    warnings += [
        f"{metric} is taken from {listed(sorted(columns))}. Check that they compare."
        for metric, columns in extractor.sources.items()
        if len(columns) > 1 and layout.has_global_ids
    ]
    skipped = [
        Skipped(why, len(at), (*at[:_LINES_NAMED],)) for why, at in extractor.skipped.items()
    ]
    fingerprint = hashlib.sha256("\n".join(contents).encode()).hexdigest()[:12]
    problems = list(extractor.problems)
    return ResultsFile(
        layout.title, mapping, results, problems, warnings, skipped, fingerprint, _unread(layout)
    )


def _mapping(layout: ResultsFormat) -> dict[str, str]:
    scores = layout.scores  # finding them can find other fields too
    mapping = {field: f"column {name!r}" for field, name in layout.columns.items()}
    mapping |= dict.fromkeys(scores[0].fields, "the columns' names")
    named = [f"column {c.name!r} as {c.score}" for c in scores if c.score]
    if named:
        mapping["metric"] = "the columns' names"
    if bare := [column.name for column in scores if not column.score]:
        named.append(f"column{'s' * (len(bare) > 1)} {listed(bare)}")
    mapping["value"] = "; ".join(named)
    if parameters := layout.parameters | layout.marked:
        mapping.setdefault("params", f"columns {listed(parameters, 10)}")
    if "fold" in mapping:
        mapping["fold"] += ", averaged"
    for field in ("dataset", "algorithm", "family", "metric", "protocol"):
        if given := getattr(layout.options, field):
            mapping.setdefault(field, f"option: {given}")
    mapping.setdefault("protocol", layout.own_protocol)
    return mapping


def _unread(layout: ResultsFormat) -> list[str]:
    read = {*layout.sheet.unnamed, *layout.parameters, *(column.name for column in layout.scores)}
    unread = [name for name in layout.others if name in layout.sheet.filled and name not in read]
    return unread if layout.names_unread else []


def _doubts(layout: ResultsFormat, results: Sequence[Result]) -> Iterable[str]:
    if layout.options.algorithm and "algorithm" in layout.columns:
        yield "The file names its algorithms, so `algorithm` only fills blank cells."
    unused = [name for name in _unread(layout) if repr(name) not in " ".join(layout.warnings)]
    if unused and len(set(map(trial_of, results))) == len(results):
        yield f"Did not read {listed(sorted(unused), 10)}. To import a metric, register it."
    elif unused:
        yield (
            f"Rows that differ only in {listed(sorted(unused))} count as repeats of one run. If "
            "such a column is a parameter, mark it in `parameters` or start its name with 'param_'."
        )
    for metric in layout.metrics:
        values = [r.value for r in results if r.metric == metric.name and r.value is not None]
        if values and max(values) < 0 and not metric.higher_is_better:
            yield f"Every {metric.name} is negative. If negated, call it neg_{metric.name}."


def _of_one_task(results: list[Result], layout: ResultsFormat) -> list[Result]:
    """With a column per metric, keep for each dataset those of the task that it was scored in."""
    if len({column.score.metric.task for column in layout.scores if column.score}) < 2:
        return results
    task_of = {metric.name: metric.task for metric in layout.metrics}
    scored = {(r.dataset, task_of[r.metric]) for r in results if r.value is not None}
    # Tools also report the squared error of a classifier's probabilities.
    wanted = dict(sorted(scored, key=lambda pair: pair[1] == Task.CLASSIFICATION))
    if len(scored) > len(wanted):
        layout.warnings.append("Left out regression metrics where there are classification scores.")
    return [r for r in results if wanted.get(r.dataset, task_of[r.metric]) == task_of[r.metric]]


def _renamed(results: list[Result], layout: ResultsFormat) -> list[Result]:
    wanted, names = layout.options.dataset, {result.dataset for result in results}
    if not wanted or len(names) != 1 or wanted in names:
        return results
    layout.warnings.append(f"The results name the dataset {names.pop()!r}, but go to {wanted!r}.")
    return [replace(result, dataset=wanted) for result in results]


def _chosen(results: list[Result], layout: ResultsFormat) -> list[Result]:
    score = layout.row_score(layout.options.metric or "")
    asked = {"dataset": layout.options.dataset, "metric": score and score.metric.name}
    for field, wanted in asked.items():
        present = dict.fromkeys(getattr(result, field) for result in results)
        if wanted and (rest := [name for name in present if name != wanted]):
            if wanted not in present:
                raise InputError(
                    f"There are no results for the {field} {wanted!r}, only for {listed(rest)}. "
                    "Give one of those, or leave the option out."
                )
            layout.warnings.append(f"Left out {listed(rest)}: `{field}` picks {wanted!r}.")
            results = [result for result in results if getattr(result, field) == wanted]
    return results
