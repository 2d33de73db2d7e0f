"""Algorithm names: `xgb`, `XGBClassifier` and `xgboost` are one. Others are never guessed."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from ranking.vocabulary.aliases import LIBRARY_ALGORITHMS, MLR_LEARNERS, WEKA_SCHEMES, WEKA_WRAPPERS
from ranking.vocabulary.tasks import Task

_LIBRARY_PATH = re.compile(r"^(?:sklearn|xgboost|lightgbm|catboost|imblearn|interpret)\.(?:\w+\.)*")
_CALL = re.compile(r"([\w.]+)\((.*)\)", re.DOTALL)
_WEKA = re.compile(r"(?:\d+_)?weka\.(?:[a-z]\w*\.)*(\w+)|(\w+)_weka")
_MLR = re.compile(r"mlr3?\.(?:classif|regr)\.(\w+)|(\w+)_mlr")
_MAX_CHARACTERS = 5000


@dataclass(frozen=True)
class KnownAlgorithm:
    name: str
    family: str


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The form in which names are compared: without case or separators, unless between digits."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    parts = re.split(r"(?<=\d)[\s_.-]+(?=\d)", folded)
    return "-".join(re.sub(r"[\s_.-]+", "", part) for part in parts) or folded.strip()


_LIBRARY = {
    name_key(alias): (name, families)
    for name, *families, aliases in LIBRARY_ALGORITHMS
    for alias in (name, *aliases.split())
}
_SCHEMES = {
    name_key(name): (name, families) for *families, names in WEKA_SCHEMES for name in names.split()
}
_MLR_LEARNERS = {name: families for *families, names in MLR_LEARNERS for name in names.split()}


@lru_cache(maxsize=4096)
def recognise(name: str, task: Task) -> KnownAlgorithm | None:
    """The one name and the family of a well-known algorithm.

    Weka's and mlr's implementations are algorithms of their own, such as `RandomForest_weka`.
    """
    if len(name) > _MAX_CHARACTERS:
        return None
    bare, _ = split_call(name)
    if weka := _WEKA.fullmatch(bare):
        # OpenML numbers its flows, and two flows of one class are two implementations.
        return _weka(weka[1] or weka[2], task, bare if bare[0].isdigit() else None)
    if (mlr := _MLR.fullmatch(bare)) and (learner := mlr[1] or mlr[2]) in _MLR_LEARNERS:
        return _known(f"{learner}_mlr", _MLR_LEARNERS[learner], task)
    key = name_key(_LIBRARY_PATH.sub("", bare))
    if key.endswith("regressor" if task == Task.CLASSIFICATION else "classifier"):
        return None
    if found := _LIBRARY.get(re.sub("(classifier|regressor)$", "", key)):
        return _known(found[0], found[1], task)
    return _weka(_SCHEMES[key][0], task) if key in _SCHEMES else None


def split_call(name: str) -> tuple[str, str]:
    """`SVC(C=10)` as its class and its arguments. A pipeline's class is that of its last step."""
    name = name.strip()
    if not (call := _CALL.fullmatch(name)):
        return name, ""
    head, arguments = call.groups()
    if head.endswith("SearchCV") and (inner := re.search(r"\bestimator=([\w.]+)", arguments)):
        return (name, "") if inner[1].endswith("Pipeline") else (inner[1], arguments)
    if head.endswith("Pipeline"):
        outer = re.sub(r"(?<=\w)\([^()]*\)", "", arguments)
        if steps := re.findall(r"[\w.]*\b[A-Z]\w+(?=[\s)\]]*(?:\(\d+)?$)", outer):
            return steps[-1], arguments
        return name, ""
    # "SVM(rbf)" and "XGBoost(tuned)" are people's own names, not calls.
    is_call = not arguments or "=" in arguments or ("." in head and arguments.isdigit())
    return (head, arguments) if is_call else (name, "")


def _weka(chain: str, task: Task, name: str | None = None) -> KnownAlgorithm | None:
    """`chain` is a class and those inside it, such as `Bagging_J48`."""
    learner = next((part for part in chain.split("_") if part not in WEKA_WRAPPERS), "")
    if (found := _SCHEMES.get(name_key(learner))) is None:
        return None
    return _known(name or f"{chain}_weka", found[1], task)


def _known(name: str, families: list[str | None], task: Task) -> KnownAlgorithm | None:
    family = families[0 if task == Task.CLASSIFICATION else 1]
    return KnownAlgorithm(name, family) if family else None
