"""From scores as a notebook has them to results."""

import math
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from statistics import fmean
from typing import Any

from autogrd.client.scorers import Scorers
from ranking.results.codec import from_json, to_json
from ranking.results.result import Result, Status
from ranking.results.scikit_learn import halving_protocol
from ranking.results.scores import ScoreDefinition
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed

_MAX_FOLDS = 1_000  # of more than this, as in leaving one out, only the mean is kept

IsUploaded = Callable[[Any], bool]  # of a dataset: whether the server has its table


def results_from(
    algorithm: Any,
    metric: str | None,
    value: Any,
    shared: Mapping[str, Any],
    scorers: Scorers,
    is_uploaded: IsUploaded = lambda dataset: False,
) -> list[Result]:
    """From any of the forms that `Client.submit` takes.

    `shared` holds the fields that the caller gave for all of them, under the API's names.
    """
    shared = {name: field for name, field in shared.items() if field is not None}
    if hasattr(algorithm, "to_dict") and hasattr(algorithm, "columns"):
        algorithm = _frame_rows(algorithm)
    if isinstance(algorithm, Mapping | list | tuple):
        items = [algorithm] if isinstance(algorithm, Mapping) else algorithm
        found = [
            result
            for row, item in enumerate(items)
            for result in _listed(item, {"metric": metric, **shared}, scorers, is_uploaded, row)
        ]
    elif type(algorithm).__name__.endswith("SearchCV") and value is None:
        found = list(_search(algorithm, metric, shared, scorers, is_uploaded))
    else:
        named = _named(algorithm, shared, is_uploaded)
        found = [_with(r, shared) for r in _one(named, metric, value, shared, scorers)]
    if not found:
        raise InputError("There are no results to submit.")
    return found


def run_from(
    algorithm: Any, shared: Mapping[str, Any], key: str | None, is_uploaded: bool
) -> Result:
    """What the results of one set of predictions have in common."""
    given = {name: field for name, field in shared.items() if field is not None}
    named = _named(algorithm, given, lambda dataset: is_uploaded)
    return with_keys([_with(named, given)], key)[0]


def with_keys(results: Sequence[Result], key: str | None) -> list[Result]:
    """Give each a key of its own, so that sending them again adds nothing."""
    key = str(key or uuid.uuid4().hex)
    seen: Counter[tuple[int | str, str]] = Counter()
    keyed = []
    for result in results:
        scope = result.dataset, result.metric  # an algorithm has several names, so it is no part
        own = f"{key}/{seen[scope]}" if seen[scope] else key
        keyed.append(result if result.key else replace(result, key=own))
        seen[scope] += 1
    return keyed


def as_row(result: Result) -> dict[str, Any]:
    """A catalogue run's result. The reason for a failure is no part of it: it may quote a cell."""
    return to_json(replace(result, dataset="", error=""))


def protocol_name(protocol: Any) -> str:
    if not isinstance(name := getattr(protocol, "protocol", protocol), str):
        raise InputError("A protocol is a name, or the result of `client.splitter`.")
    return name


def _frame_rows(frame: Any) -> list[dict[str, Any]]:
    if hasattr(frame, "to_dicts"):
        return list(frame.to_dicts())
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def _listed(
    item: Any, shared: Mapping[str, Any], scorers: Scorers, is_uploaded: IsUploaded, row: int
) -> list[Result]:
    if not isinstance(item, Mapping):
        raise InputError(
            'Each result in a list is a dict, such as {"algorithm": "xgboost", '
            f'"metric": "accuracy", "value": 0.91}}, not a {type(item).__name__}.'
        )
    given = {**shared, **{name: field for name, field in item.items() if field is not None}}
    algorithm, metric, value = (given.pop(name, None) for name in ("algorithm", "metric", "value"))
    named = _named(algorithm, given, is_uploaded)
    return [_with(result, given, row) for result in _one(named, metric, value, given, scorers)]


def _with(result: Result, given: Mapping[str, Any], row: int | None = None) -> Result:
    """With the fields that the caller gave. Their parameters add to an estimator's own."""
    fields = {name: _plain(name, field) for name, field in given.items()}
    if isinstance(fields.get("params"), dict):
        fields["params"] = result.parameters | fields["params"]
    if result.folds:
        fields.pop("folds", None)  # they have been read, and may have changed their sign
    return from_json(to_json(result) | fields, row)


def _plain(name: str, field: Any) -> Any:
    if name == "protocol":
        return protocol_name(field)
    if name == "dataset" and hasattr(field, "id"):
        return field.id
    if name == "supersedes":
        ids = list(getattr(field, "ids", ()))
        field = ids[0] if len(ids) == 1 else getattr(field, "id", field)
    if name == "tags" and isinstance(field, str | set | frozenset):
        return [field] if isinstance(field, str) else sorted(field)
    if hasattr(field, "tolist"):
        return field.tolist()
    return (
        dict(field)
        if isinstance(field, Mapping)
        else str(field)
        if isinstance(field, str)
        else field
    )


def _one(
    result: Result, metric: str | None, value: Any, given: Mapping[str, Any], scorers: Scorers
) -> Iterator[Result]:
    value = given.get("folds") if value is None else value
    if isinstance(value, Mapping):
        if "fit_time" in value:
            result = replace(result, fit_seconds=fmean(value["fit_time"]))
        prefix = "test_" if "fit_time" in value or any(n.startswith("test_") for n in value) else ""
        scores = {n.removeprefix(prefix): value[n] for n in value if n.startswith(prefix)}
        if list(scores) == ["score"]:
            if metric is None:
                raise InputError("These scores do not say which metric they are. Give `metric`.")
            scores = {metric: scores["score"]}
        known = {name: scorers.find(name) for name in scores}
        for name in _wanted(known, metric, scorers, drop_unknown=bool(prefix)):
            yield _scored(result, name, known[name], scores[name])
    elif metric is None:
        raise InputError('Name the metric, as in submit(dataset, algorithm, "accuracy", 0.91).')
    elif value is not None:
        is_plain = isinstance(value, Real) and float(value) >= 0  # no need to ask the server
        yield _scored(result, metric, None if is_plain else scorers.find(metric), value)
    elif given.get("status", Status.OK) != Status.OK:
        yield replace(result, metric=metric)
    else:
        raise InputError("Give the score or, if the run gave none, status='failed'.")


def _named(algorithm: Any, given: Mapping[str, Any], is_uploaded: IsUploaded) -> Result:
    if isinstance(algorithm, str):
        return Result("", algorithm, "")
    if not hasattr(algorithm, "get_params") or isinstance(algorithm, type):
        raise InputError(f"An algorithm is a name or an estimator, not {algorithm!r:.60}.")
    from autogrd.client.estimators import result_of  # it loads pandas

    return result_of(algorithm, partial(is_uploaded, given.get("dataset")))


def _search(
    search: Any,
    metric: str | None,
    shared: Mapping[str, Any],
    scorers: Scorers,
    is_uploaded: IsUploaded,
) -> Iterator[Result]:
    """A result for each candidate and metric. The server counts the best, marked as tuned."""
    from sklearn.base import clone  # already loaded, since there is a search

    if not hasattr(search, "cv_results_"):
        raise InputError("This search has not been fitted. Call its `fit` first.")
    table = search.cv_results_
    protocol = protocol_name(shared.get("protocol", getattr(search.cv, "protocol", "")))
    # Successive halving scores its early rounds, and perhaps its last, on a part of the rows.
    rounds = table.get("iter", [0] * len(table["params"]))
    if getattr(search, "resource", None) == "n_samples":
        rows = getattr(search, "_n_samples_orig", search.max_resources_)
        protocol = halving_protocol(protocol, int(search.n_resources_[-1]), rows)
    last = max(rounds)
    for place, params in enumerate(table["params"]):
        if rounds[place] != last:
            continue
        candidate = clone(search.estimator).set_params(**clone(params, safe=False))
        named = _named(candidate, shared, is_uploaded)
        result = replace(named, fit_seconds=float(table["mean_fit_time"][place]))
        known = scorers.of_search(search, candidate, metric)
        for name in _wanted(known, metric, scorers, drop_unknown=True):
            folds = [table[f"split{n}_test_{name}"][place] for n in range(search.n_splits_)]
            scored = _scored(result, name, known[name], folds)
            if scored.value is not None:  # to the last digit, as the search reports it
                mean = math.copysign(table[f"mean_test_{name}"][place], scored.value)
                scored = replace(scored, value=mean)
            yield _with(scored, {**shared, "protocol": protocol})


def _wanted(
    known: Mapping[str, ScoreDefinition | None],
    metric: str | None,
    scorers: Scorers,
    drop_unknown: bool,
) -> list[str]:
    """The names of the scores to send."""
    if metric is not None:
        asked = scorers.find(metric)
        same = [
            n for n, s in known.items() if n == metric or (s and asked and s.metric == asked.metric)
        ]
        if not same:
            raise InputError(f"There is no {metric} among these scores: {', '.join(known)}.")
        return same
    unknown = [name for name, score in known.items() if score is None]
    if not (drop_unknown and 0 < len(unknown) < len(known)):
        return list(known)
    warnings.warn(f"Left out {listed(unknown)}: register a metric to submit it.", stacklevel=2)
    return [name for name in known if name not in unknown]


def _scored(result: Result, name: str, score: ScoreDefinition | None, value: Any) -> Result:
    """A number stands as it is. Several are the folds of one run, as scikit-learn reports them."""
    try:
        if isinstance(value, str | bytes | bool):
            raise TypeError
        is_one = isinstance(value, Real) or not getattr(value, "ndim", hasattr(value, "__len__"))
        folds = [float(value)] if is_one else [float(fold) for fold in value]
        highest = max(folds)
    except (TypeError, ValueError):
        raise InputError(f"A score is a number, or one for each fold, not {value!r:.60}.") from None
    if is_one:
        if not math.isfinite(highest):
            raise InputError(f"The score is {value}. Send such a run with status='failed'.")
        if score and score.metric.minimum is None and not score.negated:
            _doubt_sign(score, highest)
        return replace(result, metric=name, value=highest)
    name = score.metric.name if score else name
    if not all(map(math.isfinite, folds)):
        return replace(result, metric=name, status=Status.FAILED)
    folds = [score.restore(fold, maximised=highest <= 0) for fold in folds] if score else folds
    kept = tuple(folds) if 1 < len(folds) <= _MAX_FOLDS else ()
    return replace(result, metric=name, value=fmean(folds), folds=kept)


def _doubt_sign(score: ScoreDefinition, value: float) -> None:
    if score.restore(value, maximised=True) != value:
        name = score.metric.name
        warnings.warn(
            f"Lower is better in {name}, and {value:g} is stored as it is. If scikit-learn negated "
            f"it, retract it and send it as 'neg_{name}'.",
            stacklevel=2,
        )
