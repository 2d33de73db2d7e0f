"""Which metric a scikit-learn score is in, and whether its sign was changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ranking.results.scikit_learn import SCORED_BY_DEVIANCE
from ranking.results.scores import ScoreDefinition
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import COMMON_METRICS, METRICS, Metric, find_metric, with_common

_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost", "imblearn", "ranking", "autogrd")


class Scorers:
    """`registered` gives the team's metrics. It is asked only about a name that is not built in."""

    def __init__(self, registered: Callable[[], Sequence[Metric]] = lambda: METRICS) -> None:
        self._known = cache(lambda: with_common(registered()))
        self.find = cache(self._find)

    def _find(self, name: str) -> ScoreDefinition | None:
        bare = name.removeprefix("neg_")
        spellings = (bare, bare.removesuffix("_score"))
        for metrics in (lambda: METRICS, self._known):
            if metric := next(filter(None, (find_metric(s, metrics()) for s in spellings)), None):
                return ScoreDefinition(metric, negated=bare != name)
        return None

    def of(self, scorer: Any, label: str | None, estimator: Any) -> ScoreDefinition | None:
        """What `scoring=scorer` measures. The user calls it `label`, as `metric` or in a dict."""
        name = _default_scorer(estimator) if scorer is None else _scorer_name(scorer)
        measured, called = self.find(name) if name else None, self.find(label) if label else None
        negated = name.startswith("neg_") or getattr(scorer, "_sign", 1) < 0
        is_own = called and called.metric.name not in {m.name for m in METRICS + COMMON_METRICS}
        if is_own and called and not (measured and negated == called.metric.higher_is_better):
            return replace(called, negated=negated or called.negated)
        if measured:
            return replace(measured, negated=negated)
        if name and (scorer is None or isinstance(scorer, str)):
            return None  # scikit-learn says what it is, and it is not what the label says
        return called and replace(called, negated=negated or called.negated)

    def of_search(
        self, search: Any, estimator: Any, metric: str | None
    ) -> dict[str, ScoreDefinition | None]:
        """By the name in `cv_results_`. None for one that is not known."""
        scoring = search.scoring
        if "mean_test_score" not in search.cv_results_:
            labels = [key[10:] for key in search.cv_results_ if key.startswith("mean_test_")]
            given = scoring if isinstance(scoring, Mapping) else {}
            return {name: self.of(given.get(name, name), name, estimator) for name in labels}
        score, wanted = self.of(scoring, metric, estimator), self.find(metric or "")
        name = _default_scorer(estimator) if scoring is None else _scorer_name(scoring)
        if metric and not wanted:
            raise InputError(f"{metric!r} is not a known metric. Correct it, or register it first.")
        if score is None and not (name and (scoring is None or isinstance(scoring, str))):
            raise InputError("These scores do not say which metric they are. Give `metric`.")
        if score is None or (wanted and wanted.metric != score.metric):
            raise InputError(
                f"This search was scored by {name}, not {metric or 'by a known metric'}. Search "
                "with another `scoring`, or register that metric and give it as `metric`."
            )
        return {"score": score}


def _scorer_name(scorer: Any) -> str:
    """Also of what `make_scorer` made of one of scikit-learn's metrics."""
    if isinstance(scorer, str):
        return scorer
    function = getattr(scorer, "_score_func", None)
    if not getattr(function, "__module__", "").startswith("sklearn."):
        return ""
    options = dict(scorer._kwargs)
    for harmless in ("zero_division", "pos_label"):
        options.pop(harmless, None)
    ways = [options.pop("multi_class", None), options.pop("average", None)]
    name = "_".join([function.__name__.removesuffix("_score"), *filter(None, ways)])  # type: ignore[union-attr]
    return "" if options else name.removesuffix("_binary").replace("ovr_macro", "ovr")


def _default_scorer(estimator: Any) -> str:
    """What its own `score` gives; "" if someone has overridden that."""
    from sklearn.base import is_classifier  # already loaded, since there is an estimator

    while getattr(estimator, "steps", None):
        estimator = estimator.steps[-1][1]
    if any(kind.__name__ in SCORED_BY_DEVIANCE for kind in type(estimator).__mro__):
        return "D² (the share of deviance explained)"
    owner = next((kind for kind in type(estimator).__mro__ if "score" in vars(kind)), object)
    if owner.__module__.partition(".")[0] not in _LIBRARIES:
        return ""
    if owner.__name__ == "BaseSearchCV" and estimator.scoring is None:
        return _default_scorer(estimator.estimator)
    if owner.__name__ in ("BaseSearchCV", "LogisticRegressionCV") and estimator.scoring:
        return _scorer_name(estimator.scoring)
    return "accuracy" if is_classifier(estimator) else "r2"
