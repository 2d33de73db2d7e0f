"""An MLflow metric that one run logged several times.

MLflow reports the value of the highest step, or else the latest. But the others may be a learning
curve, folds, or the scores of other datasets, and often only the run's author knows which.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import correlation
from typing import Any

from autogrd.errors import InputError
from ranking.results.importers.folds import MAX_FOLDS
from ranking.results.scores import ScoredSplit

ANSWERS = ("folds", "last", "first", "best", "worst")
_FOLD_COUNT = re.compile(r"(?i)(^|[_.])(cv|k?_?folds?|nfolds?|splits)$")
_ROUND_COUNT = re.compile(r"(?i)(^|[_.])(epochs?|rounds?|iterations|max_iter|n_estimators)$")
# Folds are independent draws. Over this many steps, values that follow each other are a curve.
_CURVE_STEPS, _CURVE_CORRELATION = 20, 0.7
_DIVERGED = 1e50


@dataclass(frozen=True)
class LoggedValue:
    value: float
    step: int
    timestamp: int
    split: ScoredSplit = ScoredSplit.UNNAMED  # of the dataset that it was logged for


@dataclass(frozen=True)
class MetricHistory:
    name: str
    values: Sequence[LoggedValue]  # by step, and then by time
    params: Mapping[str, str]  # of the run
    higher_is_better: bool  # as it was logged

    @classmethod
    def of(
        cls, name: str, logged: Sequence[LoggedValue], run: Any, higher: bool
    ) -> "MetricHistory":
        """Only the most telling split counts, and what is logged after a run's end corrects it."""
        split = min((each.split for each in logged), key=_rank)
        values = [each for each in logged if each.split == split]
        late = [each for each in values if each.timestamp > (run.info.end_time or math.inf)]
        if len(late) == 1 and late[0].step >= max(each.step for each in values):
            values = late
        values.sort(key=lambda each: (each.step, each.timestamp))
        return cls(name, values, run.data.params, higher)

    @property
    def is_training(self) -> bool:
        return self.values[0].split == ScoredSplit.TRAINING

    @property
    def question(self) -> str:
        answers = (
            "'folds' for their mean, or 'last' or 'best' for a learning curve"
            if self._has_steps
            else "'worst' for a test score beside a training score, or 'folds', 'first' or 'last'"
        )
        where = "at several steps" if self._has_steps else "several times at one step"
        return f"{self.name!r} was logged {where}. Say which counts with `history`: {answers}."

    def evident_answer(self) -> str | None:
        numbers = [each.value for each in self.values]
        if len(set(map(repr, numbers))) == 1:
            return "last"
        is_folds = self._counted_by(_FOLD_COUNT)
        is_curve = self._has_steps and (self._counted_by(_ROUND_COUNT) or _is_smooth(numbers))
        return None if is_folds == is_curve else "folds" if is_folds else "last"

    def score(self, answer: str) -> tuple[float, list[float]]:
        """The value that counts, and its folds."""
        numbers = [each.value for each in self.values]
        if answer == "folds":
            return sum(numbers) / len(numbers), numbers if len(numbers) <= MAX_FOLDS else []
        if answer in ("first", "last"):
            return numbers[0 if answer == "first" else -1], []
        pick: Callable[..., float] = max if (answer == "best") == self.higher_is_better else min
        return pick(filter(math.isfinite, numbers), default=math.nan), []

    @property
    def _has_steps(self) -> bool:
        return len({each.step for each in self.values}) == len(self.values)

    def _counted_by(self, pattern: re.Pattern[str]) -> bool:
        count = str(len(self.values))
        return any(pattern.search(name) for name, text in self.params.items() if text == count)


def checked_answers(history: str | Mapping[str, str] | None) -> dict[str, str]:
    """By a logged metric's name. The answer for any other is under ""."""
    answers = dict(history) if isinstance(history, Mapping) else {"": history} if history else {}
    for answer in answers.values():
        if answer not in ANSWERS:
            raise InputError(f"`history` is one of {', '.join(ANSWERS)}, not {answer!r}.")
    return answers


def _rank(split: ScoredSplit) -> float:
    """A value for no known dataset may be the training score, so it comes just before that."""
    return ScoredSplit.TRAINING - 0.5 if split == ScoredSplit.UNNAMED else split


def _is_smooth(numbers: Sequence[float]) -> bool:
    before, after = numbers[:-1], numbers[1:]
    if len(numbers) < _CURVE_STEPS or not all(abs(number) < _DIVERGED for number in numbers):
        return False
    is_flat = len(set(before)) == 1 or len(set(after)) == 1
    return is_flat or correlation(before, after) > _CURVE_CORRELATION
