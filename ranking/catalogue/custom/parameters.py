"""A result's parameters as its estimator's arguments.

On their way here they were JSON, a tracker's text or a spreadsheet's cells.
"""

import ast
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ranking.catalogue.calls import Call
from ranking.catalogue.custom.names import class_of, is_installed, numpy, package_of
from ranking.catalogue.custom.settings import (
    LIGHTGBM,
    THREADS,
    VERBOSITY_PARAMETERS,
    XGBOOST_NATIVE,
    defaults_of,
)
from ranking.results import boosters
from ranking.results.result import COUNT_OR_SHARE
from ranking.vocabulary.errors import InputError

DIGEST = re.compile(r"#[0-9a-f]{8}$")  # stands for a value that could hold names or labels
INCIDENTAL = {
    *THREADS,
    *VERBOSITY_PARAMETERS,
    *("memory", "transform_input", "train_dir", "allow_writing_files", "num_class", "num_classes"),
}
_KEYWORDS = {"lightgbm": LIGHTGBM, "xgboost": XGBOOST_NATIVE}  # what they take as **kwargs
_NEVER_ONE = ("max_samples", "min_samples_split")  # as a count, 1 is invalid or useless
_COUNT = re.compile(
    r"n_(?!features_to)\w+|num_\w+|\w*(depth|leaves|nodes|iter|iterations|_bins?|_freq)"
    r"|min_(samples_leaf|child_samples)|subsample_for_bin|degree|leaf_size"
)
_LONGEST_LITERAL = 200


@dataclass(frozen=True)
class ParameterReader:
    model_named: Callable[[str], Call]  # for an estimator inside another
    has_exact_types: bool = False  # they were read off an estimator, so 100.0 was not 100

    def configured(self, model: Call, params: Mapping[str, Any]) -> Call:
        package, settings = package_of(model.maker), dict(model.keywords)
        defaults = defaults_of(class_of(model.maker)) if is_installed(model.maker) else None
        given = boosters.obeyed(package, {name: _parsed(v) for name, v in _own(params).items()})
        if boosters.stops_early(package, given):
            raise InputError("it stopped early, on rows of its author's choice")
        for path, value in given.items():
            name = boosters.main_name(package, path)
            if _only_reports(package, name, given):
                continue
            if defaults is None or name in defaults or name in _KEYWORDS.get(package, ()):
                value = self._typed(name, value, (defaults or {}).get(name), model)
                settings[name] = _in_library_form(package, name, value)
            elif value not in (None, "deprecated"):
                raise InputError(f"{model.maker.name} has no parameter {path!r}")
        return Call(model.maker, model.arguments, settings)

    def _typed(self, name: str, value: Any, default: Any, model: Call) -> Any:
        match value:
            case {"class": inner}:
                params = {key: entry for key, entry in value.items() if key != "class"}
                return self.configured(self.model_named(str(inner)), params)
            case Mapping():
                return {_key(key): entry for key, entry in value.items()}
            case str() if DIGEST.match(value):
                raise InputError(
                    f"its `{name}` was sent as a hash, since it could name columns or labels"
                )
            case "nan" | "inf" | "-inf":
                return numpy.float64(value)
            # pandas and Hyperopt both make 100.0 of a count.
            case float() if value.is_integer() and _COUNT.fullmatch(name):
                return int(value)
            case _ if self.has_exact_types or isinstance(value, bool):
                return value
            case 1 if COUNT_OR_SHARE.search(name):
                is_share = name in _NEVER_ONE or model.maker.name.startswith("HistGradient")
                return 1.0 if is_share else value
            case float() if value.is_integer() and abs(value) < 2**53:
                is_real = isinstance(default, float) and not COUNT_OR_SHARE.search(name)
                return value if is_real else int(value)
        return value


def _own(params: Mapping[str, Any]) -> dict[str, Any]:
    """Without the prefix that a pipeline gives its last step."""
    if "model" in params or "options" in params:  # as AutoGluon, H2O and Weka are imported
        raise InputError("it was built by another tool, whose settings are not the library's")
    params = _nested(params)
    paths = {path: path.rpartition("__") for path in params}
    paths = {path: parts for path, parts in paths.items() if parts[2] not in INCIDENTAL}
    if len(steps := sorted({parts[0] for parts in paths.values()} - {""})) > 1:
        raise InputError(f"its parameters belong to several steps ({', '.join(steps)})")
    return {parts[2]: params[path] for path, parts in paths.items()}


def _nested(params: Mapping[str, Any]) -> dict[str, Any]:
    """Autologging gives an inner estimator as `estimator="SVC(C=3)"` and `estimator__C=3`."""
    nested = dict(params)
    for name, value in params.items():
        if name in nested and isinstance(value, str) and (call := re.match(r"([A-Z]\w*)\(", value)):
            paths = [path for path in nested if path.startswith(f"{name}__")]
            inner = {path.removeprefix(f"{name}__"): nested.pop(path) for path in paths}
            if not inner and not value.endswith("()"):
                raise InputError(f"its `{name}` is known only as text")
            nested[name] = {"class": call[1], **inner}
    return nested


def _parsed(value: Any) -> Any:
    """Trackers keep every value as text."""
    if isinstance(value, str) and len(value) <= _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError):
            return ast.literal_eval(value)
    return value


def _key(key: Any) -> Any:
    """JSON keeps every key as text, also a class such as 1 or True."""
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?|[Tt]rue|[Ff]alse", str(key)):
        return json.loads(str(key).lower())
    return key


def _only_reports(package: str, name: str, given: Mapping[str, Any]) -> bool:
    if name == "metric" and package == "lightgbm":
        return bool(DIGEST.match(str(given.get(name))))
    decides_the_stop = name == "eval_metric" and given.get("eval_fraction")
    return package in boosters.ALIASES and name in boosters.REPORTING and not decides_the_stop


def _in_library_form(package: str, name: str, value: Any) -> Any:
    """Each refuses constraints in some kind of sequence, and takes them as text."""
    match package, name, value:
        case "xgboost" | "catboost", "monotone_constraints", list() | tuple():
            return f"({','.join(map(str, value))})"
        case "xgboost" | "catboost", "monotone_constraints", int():  # it was "(1)"
            return f"({value})"
        case "xgboost", "interaction_constraints", [[int(), *_], *_]:
            return json.dumps(value)
    return value
