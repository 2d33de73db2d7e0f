"""One cell of a results file: a score, a status, a duration or parameters."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ranking.results.result import Status
from ranking.tables.cells.arrow import MISSING_VALUE
from ranking.tables.cells.numbers import AsNumber
from ranking.vocabulary.errors import InputError

_STATUS_WORDS = {
    Status.OK: "ok finished success succeeded successful complete completed done",
    Status.FAILED: "failed fail failure error err crash crashed killed other notapplicable dnf",
    Status.TIMEOUT: "timeout timedout",
    Status.OUT_OF_MEMORY: "outofmemory memout oom memoryerror",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_NOT_RUN = {"pruned": "that had been pruned", "deleted": "that had been deleted"} | dict.fromkeys(
    ("running", "scheduled", "pending", "waiting", "unfinished", "skipped", "notrun", "preempted"),
    "that had not finished",
)
_SUMMARIES = """mean means average averages avg ave median std stdev stddev sd se sem var variance
min minimum max maximum sum total count overall all best worst wins rank ci iqr range summary
mittelwert durchschnitt standardabweichung moyenne écart media média promedio desviación desvio
gemiddelde среднее 平均 μ σ"""
_QUALIFIERS = "standard dev deviation err error grand weighted pooled over across of cv folds type"
_SUMMARY_WORDS = frozenset(_SUMMARIES.split()) | {"deviation", "dev", "error"}
_WORDS_OF_A_SUMMARY = _SUMMARY_WORDS | {*_QUALIFIERS.split(), "fold", "runs", "score", "datasets"}
_SPREAD = re.compile(r"(?<=[\d%]) *(?:(?:±|\+/?-) *[\d.,]+ *%?|\([±\d.,% ]+\))?[ *]*$")
_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "min": 60, "h": 3600, "d": 86400, "": 1}
_WITH_COMMA = re.compile(r"-?\d{1,15},\d{1,20}([eE][+-]?\d\d?)?")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_LONGEST_PARAMS = 20_000


def is_blank(cell: str) -> bool:
    return cell in MISSING_VALUE


def why_not_run(cell: str) -> str | None:
    return _NOT_RUN.get(_word(cell))


@lru_cache(maxsize=4096)
def is_summary(label: str) -> bool:
    """Such as "Mean", "Std. dev.", "avg (5 folds)" or "25%"."""
    words = set(re.findall(r"[^\W\d_]+", label.lower()))
    if re.fullmatch(r"\d+(\.\d+)?%", label):
        return True
    is_numbered = bool(re.search(r"[^\W\d]_?-?\d", label))  # a name, such as se2 or range_10
    return bool(words & _SUMMARY_WORDS) and words <= _WORDS_OF_A_SUMMARY and not is_numbered


def find_status(cell: str) -> Status | None:
    return _STATUSES.get(_word(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these scores use; None if they are all like 1,234, which could be either."""
    commas = [cell for cell in cells if re.search(r"\d,\d", cell)]
    if any(re.search(r"\d,(\d\d?|\d{4,})(?![\d,])|(^|\D)0,|\.\d+,", cell) for cell in commas):
        return ","
    return "." if not commas or any("." in cell for cell in commas) else None


def read_number(cell: str, decimal: str) -> float:
    """A score, without a spread that follows it: `0.91 ± 0.02` is 0.91, and `91%` is too."""
    bare = _SPREAD.sub("", cell[:200])
    if decimal == "." or not re.fullmatch(r"[+-]?[1-9]\d{0,2}(\.\d{3})+", bare):
        try:
            return float(bare if decimal == "." else bare.replace(",", "."))
        except ValueError:
            pass
    if (value := AsNumber(decimal=decimal).value(bare)) is None:
        raise InputError(
            f"{cell[:60]!r} is not a number. Give a score, or 'failed' or 'timeout' for a run "
            "that gave none."
        )
    return value


def read_seconds(cell: str, decimal: str) -> float | None:
    """`7.6`, `7.6s` or `1.2min`. A time is a side matter, so an odd one is left out."""
    found = re.fullmatch(r"(\d[\d., ]{0,30}(?:[eE]-\d+)?)([a-z]*)", cell)
    if found is None or found[2] not in _SECONDS:
        return None
    try:
        return read_number(found[1].strip(), decimal) * _SECONDS[found[2]]
    except InputError:
        return None


def read_params(cell: str) -> dict[str, Any]:
    """JSON or a Python dict. Anything else is kept as text, which still tells runs apart."""
    value = read_literal(cell)
    return value if isinstance(value, dict) else {"options": cell}


def read_literal(cell: str) -> Any:
    if _PLAIN_NUMBER.fullmatch(cell):  # most are, and a long study has many
        return json.loads(cell)
    if len(cell) <= _LONGEST_PARAMS:
        # NumPy 2 writes its scalars as np.float64(0.1).
        python = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", cell) if "\\" not in cell else ""
        for parse, text in ((json.loads, cell), (ast.literal_eval, python)):
            if parse is json.loads or re.match(r"[{(\[]|(True|False|None)$", text):
                try:
                    return json.loads(json.dumps(parse(text), allow_nan=False))
                except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    continue
    return cell


def with_decimal_commas(params: Mapping[str, Any]) -> dict[str, Any]:
    """The same, with text such as "0,3" as a number."""
    return {
        name: float(value.replace(",", "."))
        if isinstance(value, str) and _WITH_COMMA.fullmatch(value)
        else value
        for name, value in params.items()
    }


def _word(cell: str) -> str:
    return re.sub(r"[\s_-]", "", cell.lower())
