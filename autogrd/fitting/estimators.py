"""`fit` as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from autogrd.fitting.offline import fit
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.vocabulary.tasks import Task


class _AutoGRD(BaseEstimator):
    """The parameters are `autogrd.fit`'s, and `model_` is what it returns."""

    _task: ClassVar[Task]
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": None}

    def __init__(
        self,
        metric: Any = None,
        budget: float = DEFAULT_BUDGET,
        threads: int | None = None,
        seed: int = 0,
        *,
        time_column: str | None = None,
        group_column: str | None = None,
        split: str | None = None,
        positive_class: Any = None,
        column_types: Any = None,
        top: int | None = None,
        monotone: Any = None,
        progress: bool = False,
    ) -> None:
        self.metric, self.budget, self.threads, self.seed = metric, budget, threads, seed
        self.time_column, self.group_column, self.split = time_column, group_column, split
        self.positive_class, self.column_types = positive_class, column_types
        self.top, self.monotone, self.progress = top, monotone, progress

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """`params` may hold `sample_weight`. As in a grid search, whose folds it would change
        too, a weight of two is not quite the same as a row given twice.
        """
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        frame, settings = self._frame(X, reset=True), self.get_params()
        y = column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        target = "target"
        while target in frame:
            target += "_"
        if not hasattr(X, "columns"):  # an array has no ids to set aside
            numbers = dict.fromkeys(frame.select_dtypes("number"), "numeric")
            settings["column_types"] = numbers | dict(self.column_types or {})
        frame = frame.assign(**{target: self._target(y)})
        self.model_ = fit(frame, target, task=self._task, **settings, **params)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(self._frame(X, reset=False))

    def _target(self, y: np.ndarray) -> np.ndarray:
        return y

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """A frame goes as it is: the model finds its columns by name, and reads their cells."""
        if not hasattr(X, "columns"):
            least = 2 if reset else 1
            checks = {"dtype": None, "ensure_all_finite": False, "ensure_min_samples": least}
            frame = pd.DataFrame(validate_data(self, X, reset=reset, **checks)).infer_objects()
            return frame.set_axis(getattr(self, "feature_names_in_", frame.columns), axis=1)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X.to_pandas() if hasattr(X, "to_pandas") else X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class AutoGRDClassifier(ClassifierMixin, _AutoGRD):
    _task = Task.CLASSIFICATION

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(self.model_.classes_)

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(self._frame(X, reset=False))

    def _target(self, y: np.ndarray) -> np.ndarray:
        check_classification_targets(y)
        return y


class AutoGRDRegressor(RegressorMixin, _AutoGRD):
    _task = Task.REGRESSION

    def _target(self, y: np.ndarray) -> np.ndarray:
        return check_array(y, ensure_2d=False, input_name="y")
