"""Join the folds of one run into one result."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from statistics import fmean

from ranking.results.importers.extraction import NO_SCORE, ExtractedResult
from ranking.results.importers.file import GLOBAL_RUN
from ranking.results.result import Result, Status, trial_params
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.words import listed

MAX_FOLDS = 1_000  # of more than this, as in leaving one out, only the mean is kept


def trial_of(result: Result) -> Hashable:
    """Results that agree in this are repeats of one run, or its folds."""
    params = trial_params(result.params)
    return result.dataset, name_key(result.algorithm), result.metric, result.protocol, params


def join_folds(
    found: Sequence[ExtractedResult], skipped: dict[str, list[int]]
) -> tuple[list[Result], list[str]]:
    """One result for all the folds of a run and of its repetitions. If one failed, it failed."""
    runs: dict[Hashable, list[ExtractedResult]] = defaultdict(list)
    for item in found:
        if item.fold:
            runs[trial_of(item.result)].append(item)
    results = [item.result for item in found if not item.fold and trial_of(item.result) not in runs]
    if summaries := {i.result.row or 0 for i in found if not i.fold and trial_of(i.result) in runs}:
        skipped["summarising others"] += sorted(summaries)

    # A wide sheet has as many columns of folds as its longest study needs.
    rivals = Counter(_study(folds[0]) for folds in runs.values())
    tried = {(_study(item), item.fold) for item in found if not _is_blank(item)}
    for trial, folds in list(runs.items()):
        if all(map(_is_blank, folds)):
            lines = dict.fromkeys(item.result.row or 0 for item in runs.pop(trial))
            skipped[f"{NO_SCORE} for {folds[0].result.metric} in any fold"] += lines
        elif len({item.result.row for item in folds}) == 1 and rivals[_study(folds[0])] > 1:
            runs[trial] = [item for item in folds if (_study(item), item.fold) in tried]

    most: Counter[Hashable] = Counter()
    for folds in runs.values():
        most[_study(folds[0])] = max(most[_study(folds[0])], len(folds))
    short = []
    for folds in runs.values():
        results.append(run := _joined(_in_order(folds)))
        if run.value is not None and len(folds) < most[_study(folds[0])]:
            short.append(f"{run.metric} of {run.algorithm} on {run.dataset}")
    warnings = [f"Averaged over fewer folds than their rivals: {listed(short)}."] if short else []
    return sorted(results, key=lambda result: result.row or 0), warnings


def _study(item: ExtractedResult) -> Hashable:
    return item.result.dataset, item.result.protocol


def _is_blank(item: ExtractedResult) -> bool:
    return item.result.value is None and item.result.status == Status.OK


def _in_order(folds: Sequence[ExtractedResult]) -> list[Result]:
    """By repetition and fold, so that two runs' folds can be paired however a sheet is sorted."""

    def place(item: ExtractedResult) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), f"{item.repeat} {item.fold}")

    return [item.result for item in sorted(folds, key=place)]


def _joined(folds: Sequence[Result]) -> Result:
    values = tuple(fold.value for fold in folds if fold.value is not None)
    seconds = [fold.fit_seconds for fold in folds if fold.fit_seconds is not None]
    status = next((fold.status for fold in folds if fold.status != Status.OK), Status.FAILED)
    is_whole = len(values) == len(folds)
    return replace(
        folds[0],
        value=fmean(values) if is_whole else None,
        status=Status.OK if is_whole else status,
        folds=values if is_whole and 1 < len(values) <= MAX_FOLDS else (),
        fit_seconds=fmean(seconds) if seconds else None,
        key=folds[0].key if folds[0].key.startswith(GLOBAL_RUN) else "",
        row=min(fold.row or 0 for fold in folds),
    )
