"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 45 %."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# These patterns mean the same to Arrow and to Python, so generated code can use them too.
SYMBOLS = "(?:US|[ACR])?[$]|[€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|JPY"
_SPACES = " \u00a0\u202f\u2009"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_INFINITY = r"(?i:inf|infinity)"
_PLAIN = rf"^[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|{_INFINITY})$"


def separators(decimal: str) -> str:
    """What may stand between groups of digits."""
    return ("," if decimal == "." else ".") + "'’" + _SPACES


def _dressed_pattern(decimal: str) -> str:
    mark, gap = f"[{decimal}]", f"[{separators(decimal)}]"
    grouped = f"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+"
    if decimal == ".":
        grouped += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    digits = f"(?:(?:{grouped}|[0-9]+)(?:{mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}"
    before, after = f"(?:(?:{SYMBOLS})[{_SPACES}]*)?", f"(?:[{_SPACES}]*(?:{SYMBOLS}))?"
    signed = f"(?:[+−-]?{before}|{before}[+−-])(?:{digits}|{_INFINITY}){after}"
    return rf"^(?:{signed}|{before}\({before}{digits}{after}\){after})$"


_DRESSED = {decimal: _dressed_pattern(decimal) for decimal in ".,"}
ANY_NUMBER = "|".join(_DRESSED.values())


def cast_numbers(text: pa.Array) -> np.ndarray | None:
    """The values if every cell is a plain number or null: the fast and usual case."""
    try:
        # A cast is slow to fail, so a few cells go first.
        pc.cast(text[:16], pa.float64())
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def is_plain(text: pa.Array) -> np.ndarray:
    return _matches(text, _PLAIN)


def is_number(text: pa.Array, decimal: str) -> np.ndarray:
    return _matches(text, _DRESSED[decimal])


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """Trimmed cells as float64, with NaN for what is no number. 45% is 0.45, and (12) is −12."""
    if decimal == "." and (values := cast_numbers(text)) is not None:
        return values
    valid = pc.if_else(is_number(text, decimal), text, None)
    bare = pc.replace_substring_regex(valid, f"{SYMBOLS}|[{separators(decimal)})]", "")
    bare = pc.replace_substring(pc.replace_substring_regex(bare, "[(−]", "-"), ",", ".")
    values = pc.cast(bare, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(_matches(text, "%"), values / 100, values)


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    found = pc.fill_null(pc.match_substring_regex(text, pattern), False)
    return found.to_numpy(zero_copy_only=False)
