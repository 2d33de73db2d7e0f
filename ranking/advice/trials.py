"""Settings worth trying first for an algorithm: good ones, and unlike each other."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from statistics import fmean
from typing import Any

from ranking.catalogue import configurations, find_configuration
from ranking.catalogue.columns import VIEWS
from ranking.catalogue.custom.description import layers
from ranking.catalogue.custom.parameters import DIGEST, INCIDENTAL
from ranking.results.boosters import REPORTING
from ranking.results.scikit_learn import BY_COLUMN
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.tasks import Task

STUDY_DEPTH = 50  # of a study's trials, only the best are worth reading
_NOT_TUNED = {
    *INCIDENTAL,
    *REPORTING,
    *BY_COLUMN,
    *("random_state", "random_seed", "seed", "pipeline", "version", "model"),
}
# What our parts add to their library.
_WRAPPER_PARAMETERS = {"rounds", "patience", "loss", "penalties"}
_WORDS_FOR_NUMBERS = {"auto", "scale", "sqrt", "log2", "None", "nan", "inf", "-inf", "deprecated"}
# Trials that are this far apart come first. Closer ones only make up the number.
_DISTANCES = (0.15, 0.03)


@dataclass(frozen=True)
class Trial:
    params: Mapping[str, Any]
    source: str  # "dataset", "relative", "similar" or "catalogue"
    dataset: int | None = None
    value: float | None = None


def choose_trials(
    algorithm: str, task: Task, studies: Iterable[Sequence[Trial]], n: int
) -> list[Trial]:
    """Each study holds one dataset's trials, best first, and the most relevant study is first."""
    offered = [*_in_turn(studies), *_from_catalogue(algorithm, task)]
    offered = [replace(trial, params=params) for trial in offered if (params := _tuned(trial))]
    chosen: list[Trial] = []
    varying = {
        name
        for name in {name for trial in offered for name in trial.params}
        if len({str(trial.params[name]) for trial in offered if name in trial.params}) > 1
    }
    for least in _DISTANCES:
        for trial in offered:
            distances = (_distance(trial.params, other.params, varying) for other in chosen)
            if len(chosen) < n and all(distance >= least for distance in distances):
                chosen.append(trial)
    return sorted(chosen, key=offered.index)


def safe_to_enqueue(params: Mapping[str, Any]) -> dict[str, Any]:
    """Without the values that stand for "none" or "automatic", which no numeric range holds."""
    return {
        name: value
        for name, value in params.items()
        if isinstance(value, bool)
        or (isinstance(value, int | float) and value > 0)
        or (isinstance(value, str) and value not in _WORDS_FOR_NUMBERS)
    }


def _in_turn(studies: Iterable[Sequence[Trial]]) -> Iterator[Trial]:
    """Among the studies of one source, each one's best comes before any one's second."""
    for _, alike in groupby(filter(None, studies), lambda study: study[0].source):
        for place in zip_longest(*(study[:STUDY_DEPTH] for study in alike)):
            yield from filter(None, place)


def _from_catalogue(algorithm: str, task: Task) -> Iterator[Trial]:
    named, known = find_configuration(algorithm, task), recognise(algorithm, task)
    library = named.library if named else known and known.name
    for entry in sorted(configurations(task), key=lambda entry: entry is not named):
        if entry.library == library and not (entry.averaged_as or entry.columns in VIEWS):
            learner = layers(entry.model)[-1]
            added = _WRAPPER_PARAMETERS if learner.maker.module.startswith("ranking.") else ()
            settings = {k: v for k, v in learner.keywords.items() if k not in added}
            plain = {k: v for k, v in settings.items() if isinstance(v, str | int | float)}
            yield Trial(plain, "catalogue")


def _tuned(trial: Trial) -> dict[str, Any]:
    return {
        name: value
        for name, value in trial.params.items()
        if name.rpartition("__")[2] not in _NOT_TUNED
        and not isinstance(value, Mapping)
        and not DIGEST.search(str(value))
    }


def _distance(one: Mapping[str, Any], other: Mapping[str, Any], varying: Collection[str]) -> float:
    """The mean relative difference, from 0 to 1. A setting that none varies says nothing."""
    names = [name for name in {*one, *other} if name in varying or (name in one) != (name in other)]
    return fmean([_gap(one.get(name), other.get(name)) for name in names] or [0])


def _gap(one: Any, other: Any) -> float:
    if one == other:
        return 0
    if type(one) in (int, float) and type(other) in (int, float):
        return min(abs(one - other) / max(abs(one), abs(other)), 1)
    return 1
