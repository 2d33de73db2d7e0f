"""From a caller's keywords to a question, and to instructions for the reader."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, TypedDict

from ranking.advice.advice import Question
from ranking.rankers.methods import DEFAULT_METHOD, METHODS
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import METRICS, find_metric, with_common
from ranking.vocabulary.tasks import Task


class QuestionKeywords(TypedDict, total=False):
    method: str
    top: int | None
    interpretable: bool
    max_fit_seconds: float | None
    families: Sequence[str]


class ReadKeywords(TypedDict, total=False):
    column_types: Mapping[str, str]
    positive_class: Any
    time_column: str | None
    group_column: str | None
    split: str | None
    delimiter: str | None
    encoding: str | None
    header: bool | None
    decimal: str | None
    day_first: bool | None
    sheet: str | None
    missing: Sequence[str]


class Keywords(QuestionKeywords, ReadKeywords, total=False):
    pass


def check_keywords(given: Mapping[str, Any], allowed: type) -> None:
    if unknown := given.keys() - allowed.__annotations__:
        raise TypeError(
            f"Unexpected keyword {min(unknown)!r}. The further keywords are: "
            f"{', '.join(allowed.__annotations__)}."
        )


def check_count(name: str, count: Any, least: int) -> None:
    if isinstance(count, bool) or not isinstance(count, Integral) or count < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {count!r}.")


def question_from(keywords: Mapping[str, Any]) -> Question:
    question = Question(
        method=keywords.get("method") or DEFAULT_METHOD,
        top=keywords.get("top"),
        interpretable=bool(keywords.get("interpretable")),
        max_fit_seconds=keywords.get("max_fit_seconds"),
        families=_texts(keywords.get("families") or ()),
    )
    if question.method not in METHODS:
        raise InputError(f"{question.method!r} is not a method. Use one of: {', '.join(METHODS)}.")
    if question.top is not None:
        check_count("top", question.top, least=1)
    if question.max_fit_seconds is not None and not question.max_fit_seconds > 0:
        raise InputError(f"max_fit_seconds must be above 0, not {question.max_fit_seconds}.")
    return question


def reading_from(
    target: Any, task: str | None, keywords: Mapping[str, Any], metric: Any = None
) -> dict[str, Any]:
    """The fields of `ReadOptions` that were given. That class itself would bring in pandas."""
    if not isinstance(target, str | Integral | None):
        raise InputError(
            f"The target is the name of a column, not a {type(target).__name__}. "
            'Pass X.assign(y=y), target="y".'
        )
    given = {name: keywords.get(name) for name in ReadKeywords.__annotations__}
    given |= {"target": target, "task": task and Task.parse(task), "metric_task": _task_of(metric)}
    fields = {name: value for name, value in given.items() if value is not None}
    # A frame's labels need not be text, but the reader knows them as text.
    for name in fields.keys() & {"target", "positive_class", "time_column", "group_column"}:
        fields[name] = str(fields[name])
    if types := fields.pop("column_types", None):
        fields["column_types"] = {str(column): kind for column, kind in types.items()}
    if missing := _texts(fields.pop("missing", ())):
        fields["missing"] = missing
    return fields


def _task_of(metric: Any) -> Task | None:
    """The task that a metric's name or a scikit-learn scorer is for, where that can be told."""
    if isinstance(metric, str):
        known = find_metric(metric.removeprefix("neg_"), with_common(METRICS))
        return known.task if known else None
    function = getattr(metric, "_score_func", None)
    module = getattr(function, "__module__", "").removeprefix("sklearn.metrics.")
    if module == "_regression":
        return Task.REGRESSION
    of_classes = getattr(metric, "_response_method", "predict") != "predict"
    return Task.CLASSIFICATION if of_classes or module in ("_classification", "_ranking") else None


def listed(one_or_many: str | Sequence[str] | None) -> list[str] | None:
    return None if one_or_many is None else list(_texts(one_or_many))


def _texts(one_or_many: Any) -> tuple[str, ...]:
    single = isinstance(one_or_many, str | int | float)
    return tuple(map(str, [one_or_many] if single else one_or_many))
