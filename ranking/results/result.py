"""A result: one run of one algorithm on one dataset, in one metric.

It is the one record from a file, the client, a tracker or the runner to the database.
"""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ranking.results.problems import FieldError

PARAMS_LENGTH = 20_000
SEEDS = range(-(2**63), 2**63)
# scikit-learn reads these as a count or as a share by their type: 1 is one, and 1.0 is all.
COUNT_OR_SHARE = re.compile(
    r"(^|__)(max_features|m(ax|in)_samples|min_samples_split|m(ax|in)_df|n_features_to_select)$"
)
_WHOLE_FLOAT = re.compile(r"\.0[,}\]]")


class Status(StrEnum):
    """How a run ended. Only `OK` has a value."""

    OK = "ok"
    FAILED = "failed"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out-of-memory"


@dataclass(frozen=True, slots=True)
class Result:
    dataset: int | str  # a stored dataset's id, a name, or a KnownDataset's key
    algorithm: str
    metric: str
    value: float | None = None
    status: Status = Status.OK
    protocol: str = ""  # only results with the same text here are compared
    params: str = ""  # from `canonical_params`; `trial_params` tells a repeat from another trial
    fit_seconds: float | None = None
    rows: int | None = None  # the rows that one fit used
    folds: tuple[float, ...] = ()  # each fold's score, in the protocol's order
    error: str = ""
    family: str | None = None
    key: str = ""  # a result that arrives again under its key adds nothing
    url: str = ""  # of the run, in a tracker
    tags: tuple[str, ...] = ()
    note: str = ""
    supersedes: int | None = None  # the id of the evaluation that it corrects
    seed: int | None = None  # the estimator's; runs that differ only in it are repeats
    raw_columns: bool = False  # the estimator was fitted on its own, with no scaling before it
    row: int | None = None  # its place in a list, or its line in a file
    id: int | None = None  # of the evaluation that it was read from

    @property
    def parameters(self) -> dict[str, Any]:
        return parameters_of(self.params)


def canonical_params(params: Mapping[str, Any] | None) -> str:
    """Equal parameters give equal text, whatever their order. A float stays a float."""
    if not params:
        return ""
    try:
        text = _written(_plain(params))
    except RecursionError:
        raise FieldError("params", "The parameters are nested too deeply.") from None
    if "\\ud" in text and re.search("[\ud800-\udfff]", _unescaped(text)):
        raise FieldError("params", "The parameters hold half of a character. Check their encoding.")
    if len(text) > PARAMS_LENGTH:
        raise FieldError("params", f"Keep the parameters within {PARAMS_LENGTH:,} characters.")
    return text


def untyped_params(params: str) -> str:
    """With whole floats as integers, as a spreadsheet and releases before 1.2 write them."""
    return _written(_untyped(json.loads(params))) if _WHOLE_FLOAT.search(params) else params


def trial_params(params: str) -> str:
    """Equal text marks the same model: `C=1.0` is `C=1`, but `max_samples=1.0` is not 1."""
    if not _WHOLE_FLOAT.search(params):
        return params
    return _written(_untyped(json.loads(params), keep_shares=True))


def parameters_of(params: str) -> dict[str, Any]:
    if "\\ud" in params:  # the first release stored lone surrogates
        params = _unescaped(params).encode(errors="replace").decode()
    return json.loads(params) if params else {}


def _written(params: Any) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"))


def _untyped(value: Any, keep_shares: bool = False, name: str = "") -> Any:
    match value:
        case dict():
            return {key: _untyped(item, keep_shares, key) for key, item in value.items()}
        case list():
            return [_untyped(item, keep_shares) for item in value]
        case 1.0 if keep_shares and COUNT_OR_SHARE.search(name):
            return value
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
    return value


def _unescaped(text: str) -> str:
    return json.dumps(json.loads(text), ensure_ascii=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, float) and math.isfinite(value):
        return value
    # JSON has no NaN, which is XGBoost's default for `missing`.
    return value if value is None or isinstance(value, str | int) else str(value)
