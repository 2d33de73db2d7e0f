"""A recipe is data, and stays data.

It may name only estimators and transformers of trusted packages. It holds no function, and no
setting that makes a library read or write a file or reach a host. Nothing is called to check it,
and a module is imported only once its name has passed.
"""

import inspect
import os
import re
from collections.abc import Collection
from typing import Any, NoReturn

from ranking.catalogue.calls import Call, Name, build, names_in
from ranking.catalogue.custom import names
from ranking.catalogue.custom.description import describe, layers
from ranking.catalogue.custom.names import dotted, is_installed, is_word, numpy, package_of
from ranking.catalogue.custom.settings import LIGHTGBM, defaults_of, objection
from ranking.vocabulary.errors import InputError

# What each library may be asked for. Its other modules and classes load data, or run programs.
_LIBRARIES = {
    "sklearn": (
        r"sklearn\.(calibration|cluster|compose|cross_decomposition|decomposition|dummy|ensemble"
        r"|discriminant_analysis|feature_extraction(\.text)?|feature_selection|impute|isotonic"
        r"|gaussian_process(\.kernels)?|kernel_approximation|kernel_ridge|linear_model|manifold"
        r"|mixture|model_selection|multiclass|multioutput|naive_bayes|neighbors|neural_network"
        r"|pipeline|preprocessing|random_projection|semi_supervised|svm|tree)\.[A-Z]\w+"
    ),
    "xgboost": r"xgboost\.XGB(RF)?(Classifier|Regressor)",
    "lightgbm": r"lightgbm\.LGBM(Classifier|Regressor)",
    "catboost": r"catboost\.CatBoost(Classifier|Regressor)",
    "skrub": r"skrub\.(?!TextEncoder|LLM|Skrub|\w*Search)[A-Z]\w+",
}
_PUBLIC = r"[a-zA-Z]\w*(\.[a-zA-Z]\w*)+"
_GRIDS = ("param_grid", "param_distributions")
_INSTEAD = "Run it yourself, and send its scores with `client.submit(dataset, estimator, scores)`."


def check(model: Call) -> None:
    """Raises an `InputError` that names the first step to break the rule."""
    _check(model, model.maker.name, "")
    last = layers(model)[-1].maker
    if describe(model).task is None and is_installed(last):
        raise InputError(
            f"A recipe ends in a classifier or a regressor, and {last.name} is neither."
        )


def trusted_packages() -> set[str]:
    """By the names under which they are imported."""
    return {*_LIBRARIES, *os.environ.get("AUTOGRD_TRUSTED_PACKAGES", "").replace(",", " ").split()}


def _refuse(step: str, reason: str) -> NoReturn:
    raise InputError(f"The step {step!r} cannot be part of a recipe: {reason}. {_INSTEAD}")


def _check(value: Any, step: str, setting: str) -> None:
    match value:
        case Call(numpy.array | numpy.float64 | names.SLICE, arguments, keywords):
            is_sliced = value.maker == names.SLICE
            if keywords or any(names_in(arguments)) or not (is_sliced or len(arguments) == 1):
                _refuse(step, f"its `{setting}` holds more than plain values")
        case Call():
            _check_call(value, step)
        case Name():
            allowed = {"score_func": names.FEATURE_SCORES, "missing_values": [names.MISSING]}
            if value not in (names.DTYPES if "dtype" in setting else allowed.get(setting, ())):
                _refuse(step, f"its `{setting}` is code ({dotted(value)}), and a recipe is data")
        case (str(name), Call() | Name(), *_):
            _check(list(value[1:]), name, setting)
        case list() | tuple() | dict():
            for entry in [*value, *value.values()] if isinstance(value, dict) else value:
                _check(entry, step, setting)


def _check_call(call: Call, step: str) -> None:
    package, settings = package_of(call.maker), dict(call.keywords)
    if maker := _maker(call.maker, step):
        try:
            bound = inspect.signature(maker).bind(*call.arguments, **call.keywords).arguments
        except TypeError as error:
            _refuse(step, f"the {call.maker.name} that is installed here {error}")
        settings = {name: entry for name, entry in bound.items() if name != "kwargs"} | settings
    else:
        _check(call.arguments, step, "arguments")
    if package == "catboost" and settings.get("allow_writing_files") is not False:
        _refuse(step, "CatBoost writes files unless it is given allow_writing_files=False")
    for name, value in settings.items():
        _check_setting(name, value, step, [package], LIGHTGBM)
    if grids := [settings[name] for name in _GRIDS if name in settings]:
        _check_search(call, grids, step)


def _check_setting(
    name: str, value: Any, step: str, packages: Collection[str], known: Collection[str]
) -> None:
    is_step = isinstance(value, Call) and value.maker != numpy.array
    is_unknown = "lightgbm" in packages and name not in known and not is_step
    if not is_word(name) or name.startswith("_") or is_unknown:
        _refuse(step, f"{name!r:.60} is not among the settings that are known to touch no file")
    if reason := objection(name, value, packages):
        _refuse(step, reason)
    if name not in _GRIDS:
        _check(value, step, name)


def _check_search(search: Call, grids: list[Any], step: str) -> None:
    """A search hands its grid's values to the estimators inside, so they are settings too."""
    inside = set(names_in(search))
    known = set(LIGHTGBM)
    for name in inside - {*names.DTYPES, *names.FEATURE_SCORES, *names.ASSEMBLERS}:
        if name.name[0].isupper() and name != names.MISSING and (maker := _maker(name, step)):
            known.update(defaults_of(maker))
    for grid in (one for given in grids for one in (given if isinstance(given, list) else [given])):
        if not isinstance(grid, dict):
            _refuse(step, "its grid is not a dict of lists")
        for path, choices in grid.items():
            if isinstance(choices, Call) and choices.maker == numpy.array:
                _check(choices, step, "grid")
                choices = choices.arguments[0]
            last = str(path).rpartition("__")[2]
            if not isinstance(choices, list | tuple) or last in _GRIDS or "___" in str(path):
                _refuse(step, f"its grid does not list plain choices for {path!r:.60}")
            for choice in choices:
                _check_setting(last, choice, step, set(map(package_of, inside)), known)


def _maker(name: Name, step: str) -> Any:
    """The class, or None if its package is absent: the machine that builds it checks again."""
    if name in names.ASSEMBLERS or name in names.OWN_CLASSES.values():
        return build(name) if is_installed(name) else None
    package, path = package_of(name), dotted(name)
    if package not in trusted_packages():
        _refuse(
            step,
            f"{path} is not from scikit-learn, XGBoost, LightGBM, CatBoost, skrub or a package "
            "in AUTOGRD_TRUSTED_PACKAGES",
        )
    if not re.fullmatch(_LIBRARIES.get(package, _PUBLIC), path):
        _refuse(step, f"{path} is not among the estimators that a recipe may name")
    if not is_installed(name):
        return None
    try:
        maker = build(name)
    except (ImportError, AttributeError):
        _refuse(step, f"{path} cannot be imported here")
    if not (isinstance(maker, type) and maker.__module__.partition(".")[0] == package):
        _refuse(step, f"{path} is not a class of {package}")
    is_estimator = hasattr(maker, "get_params") and (hasattr(maker, "fit") or "kernels" in path)
    if not (is_estimator or hasattr(maker, "get_n_splits")):
        _refuse(step, f"{path} is neither an estimator nor a transformer")
    return maker
