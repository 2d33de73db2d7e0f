"""Turn results into rows to store, or say what is wrong with each."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.details import clean_tags
from autogrd_kb.datasets.models import NAME_LENGTH
from autogrd_kb.evaluations.algorithms import AlgorithmIndex
from autogrd_kb.evaluations.models import Algorithm, Metric, Source
from autogrd_kb.evaluations.models.results import (
    LARGEST_VALUE,
    MEASURED,
    board_of,
    joined_tags,
    trial_of,
)
from autogrd_kb.evaluations.names import NEGATED, metric_named
from autogrd_kb.evaluations.rows import EvaluationRow
from ranking.results.problems import FieldError, Problem, RowsRefused
from ranking.results.result import Result, Status
from ranking.results.standings import protocol_label
from ranking.vocabulary import metrics
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import OTHER, family_for
from ranking.vocabulary.tasks import Task

TEXT_LENGTH = 2_000  # of an error, a note or a link
MAX_FOLDS = 1_000
LARGEST_COUNT = 10**15
_ROUNDING = 0.01
_LINK = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)

T = TypeVar("T")


def once(field: str, look_up: Callable[..., T]) -> Callable[..., T]:
    """Remember a look-up's answer, or its refusal: a long list repeats the same few names."""

    @cache
    def outcome(*names: Any) -> T | InputError:
        try:
            return look_up(*names)
        except InputError as error:
            return error

    def answer(*names: Any) -> T:
        found = outcome(*names)
        if isinstance(found, InputError):
            raise FieldError(getattr(found, "field", field), str(found))
        return found

    return answer


class ResultValidator:
    """Checks one user's batch, whose names it looks up once each."""

    def __init__(self, user: User | None, source: str = Source.SUBMITTED) -> None:
        self.notes: list[str] = []
        self._user = user
        self._measured = source in MEASURED  # such a score may be pooled, and not its folds' mean
        self._default_family = OTHER.name if source == Source.PREDICTIONS else None
        self._metrics = list(Metric.objects.all())
        self._algorithms: dict[str, AlgorithmIndex] = {}
        self._metric = once("metric", self._find_metric)
        self._algorithm = once("algorithm", self._find_algorithm)
        self._saved = once("algorithm", self._save_algorithm)
        self._protocol = once("protocol", self._find_board)
        self._tags = once("tags", checked_tags)

    @property
    def new_algorithms(self) -> list[str]:
        added = (new for algorithms in self._algorithms.values() for new in algorithms.new)
        return list(dict.fromkeys(algorithm.name for algorithm in added))

    def row(self, sent: Result, task: str, dataset: int, scope: int | None) -> EvaluationRow:
        """A new algorithm is saved on the way, in `scope`."""
        metric, definition, sign = self._metric(task, sent.metric)
        value, folds = _scores(sent, definition, sign)
        if folds and value is not None and not self._measured:
            _check_mean(value, folds)
        protocol, board = self._protocol(sent.protocol)
        return EvaluationRow(
            dataset,
            metric.pk,
            self._saved(task, sent.algorithm, sent.family, scope),
            board,
            trial_of(sent.params),
            value,
            str(sent.status),
            sent.params,
            json.dumps(folds) if folds else "[]",
            protocol,
            sent.key and one_line("key", sent.key),
            sent.error and _storable(sent.error[:TEXT_LENGTH]),
            sent.fit_seconds,
            sent.rows,
            sent.url and checked_url(sent.url),
            self._tags(sent.tags) if sent.tags else "",
            sent.note and checked_note(sent.note),
            sent.supersedes,
            sent.seed,
            sent.raw_columns,
            self._user.pk if self._user else None,
        )

    def result(self, sent: Result, task: str) -> Result:
        """Under the names that the models know. Nothing is saved."""
        metric, definition, sign = self._metric(task, sent.metric)
        value, folds = _scores(sent, definition, sign)
        algorithm = self._algorithm(task, sent.algorithm, sent.family, None)
        return replace(
            sent,
            algorithm=algorithm.name,
            family=algorithm.family.name,
            metric=metric.name,
            value=value,
            folds=folds,
            protocol=self._protocol(sent.protocol)[0],
        )

    def _find_metric(self, task: str, name: str) -> tuple[Metric, metrics.Metric, int]:
        key = metrics.metric_key(checked_name("metric", name))
        plain = key.removeprefix(NEGATED) or key
        metric = metric_named(task, name if plain == key else plain, self._metrics)
        return metric, metric.definition, 1 if plain == key else -1

    def _find_board(self, protocol: str) -> tuple[str, int]:
        protocol = one_line("protocol", protocol)
        sender = self._user.username if self._user else None
        return protocol, board_of(protocol_label(protocol, sender))

    def _find_algorithm(
        self, task: str, name: str, family: str | None, scope: int | None
    ) -> Algorithm:
        name = checked_name("algorithm", name)
        if task not in self._algorithms:
            self._algorithms[task] = AlgorithmIndex(Task(task), self._user)
        known = self._algorithms[task]
        try:
            slug = family_for(Task(task), family).name if family else None
            algorithm = known.find(name, scope) or known.draft(
                name, slug, scope, self._default_family
            )
        except InputError as error:
            raise FieldError("family", str(error)) from None
        if slug and slug != algorithm.family.name:
            self.notes.append(
                f"{algorithm.name} stays in the family {algorithm.family.name}, not {slug}. "
                "If yours is another algorithm, retract it and send it under another name."
            )
        return algorithm

    def _save_algorithm(self, task: str, *names: Any) -> int:
        algorithm = self._algorithm(task, *names)
        return algorithm.pk or self._algorithms[task].add(algorithm).pk


def checked_results(user: User | None, task: str, results: Sequence[Result]) -> list[Result]:
    """Results of a table that is not stored, each with its family."""
    checker = ResultValidator(user)
    checked, problems = check_each(results, lambda sent: checker.result(sent, task))
    if problems:
        raise RowsRefused(problems)
    return list(checked.values())


def check_each(
    results: Sequence[Result], check: Callable[[Result], T]
) -> tuple[dict[int, T], list[Problem]]:
    """What passed, by its position, and what is wrong with the rest."""
    checked, problems = {}, []
    for place, sent in enumerate(results):
        try:
            checked[place] = check(sent)
        except FieldError as error:
            problems.append(Problem(sent.row, error.field, str(error)))
    return checked, problems


def checked_url(url: str) -> str:
    url = url.strip()
    if url and not (len(url) <= TEXT_LENGTH and url.isprintable() and _LINK.fullmatch(url)):
        raise FieldError(
            "url",
            f"A link starts with https:// or http://, and has no space and at most {TEXT_LENGTH:,} "
            "characters. Put anything else in the note.",
        )
    return url


def checked_note(note: str) -> str:
    if len(note) > TEXT_LENGTH:
        raise FieldError("note", f"Keep the note within {TEXT_LENGTH:,} characters.")
    return _storable(note.strip())


def checked_tags(tags: Iterable[str]) -> str:
    return joined_tags(clean_tags(list(tags)))


def checked_name(field: str, text: str) -> str:
    if name := one_line(field, text):
        return name
    raise FieldError(field, f"Name the {field}.")


def one_line(field: str, text: str) -> str:
    text = text.strip()
    if len(text) > NAME_LENGTH or not text.isprintable():
        raise FieldError(field, f"The {field} is one line of at most {NAME_LENGTH} characters.")
    return text


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


def _scores(
    sent: Result, metric: metrics.Metric, sign: int
) -> tuple[float | None, tuple[float, ...]]:
    """The value and the folds, in the metric's own sign. The other numbers are checked too."""
    if sent.fit_seconds is not None and not 0 <= sent.fit_seconds <= LARGEST_COUNT:
        raise FieldError("fit_seconds", "The time is a finite number of seconds, 0 or more.")
    if sent.rows is not None and not 0 < sent.rows <= LARGEST_COUNT:
        raise FieldError("rows", "The number of rows is 1 or more.")
    if sent.status != Status.OK:
        if sent.value is not None:
            raise FieldError("value", f"A run with the status '{sent.status}' has no value.")
        return None, ()
    if sent.value is None:
        raise FieldError("value", "Give the score or, if the run gave none, the status 'failed'.")
    if len(sent.folds) > MAX_FOLDS:
        raise FieldError("folds", f"Send at most {MAX_FOLDS:,} folds, or only their mean.")
    folds = sent.folds and tuple(_score("folds", sign * fold, metric) for fold in sent.folds)
    return _score("value", sign * sent.value, metric), folds


def _check_mean(value: float, folds: Sequence[float]) -> None:
    """It may be off by rounding, or by a standard error, as a weighted or pooled score is."""
    mean = sum(folds) / len(folds)
    if math.isclose(value, mean, rel_tol=_ROUNDING) or value == round(mean, 2):
        return
    if abs(value - mean) > math.hypot(*(fold - mean for fold in folds)) / len(folds):
        raise FieldError(
            "value",
            f"The score {value:g} does not agree with its folds, whose mean is {mean:.4g}. "
            "Leave out the score to use their mean, or leave out the folds.",
        )


def _score(field: str, value: float, metric: metrics.Metric) -> float:
    if LARGEST_VALUE < abs(value) < math.inf:
        raise FieldError(field, f"A score cannot be larger than {LARGEST_VALUE:g}.")
    try:
        metric.check(value)
    except InputError as error:
        raise FieldError(field, str(error)) from None
    return float(value) + 0.0  # adding zero turns -0.0 into 0.0
