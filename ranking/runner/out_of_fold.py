"""Out-of-fold predictions, from which every score is computed."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ranking.runner.folds import Splitter
from ranking.runner.scoring import classification_scores, regression_scores

_NEED_BOTH_CLASSES = ("balanced_accuracy", "f1_macro")


@dataclass(frozen=True, eq=False)
class FoldFit:
    """One fitted model, and what it predicts for the rows that it was kept from."""

    encoder: Any  # with the model, None once only the predictions are wanted
    model: Any
    rows: int  # that it learned from
    seconds: float  # of the processor, with the preparation of the columns
    output: Any = None
    has_probabilities: bool = True
    is_cut: bool = False  # a deadline ended it


@dataclass(frozen=True, eq=False)
class OutOfFold:
    rows: np.ndarray  # the held-out rows, by their place in the table
    fold: np.ndarray  # in which each was held out
    truth: np.ndarray  # values, or class codes
    predictions: np.ndarray  # values, or a column of probabilities for each class
    has_probabilities: bool = True  # or else they only mark the predicted class
    fits: tuple[FoldFit, ...] = ()  # in the order of `Splitter.order`
    snapshots: np.ndarray | None = None  # which one each row is of, where there are several

    @classmethod
    def of(
        cls, splitter: Splitter, target: np.ndarray, predictions: np.ndarray, **more: Any
    ) -> Self:
        """`predictions` are those of the rows of `splitter.held_rows()`, in that order."""
        rows, fold = splitter.held_rows()
        return cls(rows, fold, target[rows], predictions, **more)

    def scores(self) -> tuple[dict[str, float], dict[str, list[float]]]:
        """Each built-in metric's mean over the folds, and the folds' own scores.

        A metric that some fold cannot give, as when it lacks one of two classes, is computed once
        over all the rows, and has no fold scores.
        """
        folds = [self.fold == fold for fold in np.unique(self.fold)]
        by_fold = [self._scores(rows) for rows in folds]
        is_binary = self.predictions.shape[1:] == (2,)
        lacks_a_class = is_binary and not all(np.ptp(self.truth[rows]) for rows in folds)
        values = self._scores(slice(None))
        complete = {
            name: [scores[name] for scores in by_fold]
            for name in values
            if all(name in scores for scores in by_fold)
            and not (lacks_a_class and name in _NEED_BOTH_CLASSES)
        }
        values |= {name: float(np.mean(scores)) for name, scores in complete.items()}
        # Rounded, so that the same hits spread differently over the folds are a tie.
        return {name: float(f"{value:.12g}") for name, value in values.items()}, complete

    def _scores(self, rows: Any) -> dict[str, float]:
        truth, output = self.truth[rows], self.predictions[rows]
        if output.ndim == 1:
            return regression_scores(truth, output)
        probabilities = output if self.has_probabilities else None
        return classification_scores(truth, output.argmax(axis=1), probabilities)
