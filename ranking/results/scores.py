"""Metrics as people and tools name them: `neg_log_loss`, `Percent_correct`, `metrics.val_auc`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from ranking.vocabulary.metrics import Metric, find_metric, metric_key


class ScoredSplit(IntEnum):
    """The rows that were scored, from the most to the least telling."""

    TEST = 0
    UNNAMED = 1
    CROSS_VALIDATION = 2
    VALIDATION = 3
    TRAINING = 4


_PARTS = {
    word: part
    for part, words in {
        ScoredSplit.TEST: "test testing holdout heldout",
        ScoredSplit.CROSS_VALIDATION: "cv oof xval",
        ScoredSplit.VALIDATION: "validation valid val eval evaluation dev",
        ScoredSplit.TRAINING: "train training",
    }.items()
    for word in words.split()
}
_OTHER_NAMES = {
    "percent_correct": "accuracy_%",
    "weighted_avg_area_under_roc": "roc_auc",
    "unweighted_macro_avg_f_measure": "f1_macro",
    "auc_roc": "roc_auc",
    "aucpr": "average_precision",
    "prec": "precision",
    "rsquared": "r2",
    "rsq": "r2",
}
_PERCENT = re.compile(r"_?(in_)?(%|percent|percentage|pct)$|^(%|percent|pct)_")
_COMPLEMENT = re.compile(r"^(1_|one_minus_)")
_NEGATED = ("neg", "negative")
_FILLER_WORDS = ("metrics", "metric", "mean", "avg", "average", "best", "final", "score", "value")
_GLUED_PART = re.compile(rf"^((?i:{'|'.join(_PARTS)}))(?=[A-Z][A-Za-z2])(?<![A-Z])")


@dataclass(frozen=True)
class ScoreDefinition:
    """A metric, and how to get its values from those given."""

    metric: Metric
    negated: bool = False
    percent: bool = False
    complement: bool = False  # given as 1 − the score
    part: ScoredSplit = ScoredSplit.UNNAMED

    def __str__(self) -> str:
        changes = {
            "negated": self.negated,
            "from percent": self.percent,
            "from 1 − x": self.complement,
        }
        return ", ".join([self.metric.name, *(text for text, done in changes.items() if done)])

    def restore(self, value: float, maximised: bool = False) -> float:
        """Undo a change of sign. A tool that always maximises negates a loss, whatever its name."""
        is_loss = not self.metric.higher_is_better and (self.metric.minimum or 0) >= 0
        if self.negated or (maximised and is_loss and value < 0):
            value = 0.0 - value
        return 1 - value if self.complement else value


def split_part(name: str) -> tuple[str, ScoredSplit]:
    """`Accuracy (val)` as "accuracy" and the part that it was scored on."""
    words = metric_key(re.sub(r"[/():\[\]]", " ", _GLUED_PART.sub(r"\1 ", name))).split("_")
    parts = {_PARTS[word] for word in words if word in _PARTS} or {ScoredSplit.UNNAMED}
    bare = "_".join(word for word in words if word and word not in _PARTS)
    return bare, ScoredSplit.TRAINING if ScoredSplit.TRAINING in parts else min(parts)


def find_score(name: str, metrics: Sequence[Metric]) -> ScoreDefinition | None:
    if metric := find_metric(name, metrics):
        return ScoreDefinition(metric)
    bare, part = split_part(name[:200])
    score = _find_bare(bare, metrics) if bare.count("_") < 10 else None
    return score and replace(score, part=part)


def _find_bare(key: str, metrics: Sequence[Metric]) -> ScoreDefinition | None:
    if metric := find_metric(key, metrics):
        return ScoreDefinition(metric)
    if key in _OTHER_NAMES:
        return _find_bare(_OTHER_NAMES[key], metrics)
    for pattern in (_PERCENT, _COMPLEMENT):
        if (rest := pattern.sub("", key, count=1)) != key:
            if (score := _find_bare(rest, metrics)) is None or score.metric.maximum != 1:
                return None
            if pattern is _PERCENT:
                return replace(score, percent=True)
            return replace(score, complement=True)
    (first, _, after), (before, _, last) = key.partition("_"), key.rpartition("_")
    for word, rest in ((first, after), (last, before)):
        if rest and word in (*_NEGATED, *_FILLER_WORDS) and (score := _find_bare(rest, metrics)):
            return replace(score, negated=True) if word in _NEGATED else score
    return None
