"""Fields for what people paste from a notebook. The text is parsed, and never run."""

import ast
import json
import math
import re
from contextlib import suppress
from typing import Any

from django import forms

_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")  # a phone or a chat curls them
_CONSTANTS = {"nan": math.nan, "NaN": math.nan, "inf": math.inf, "True_": True, "False_": False}
_NUMPY_TYPE = re.compile(r"array|(u?int|float)\d+|bool_?|str_")
_CLASS = re.compile(r"<class ('[\w.]+')>")


class ParametersField(forms.CharField):
    """Names and values: JSON, a Python dict as it is printed, or keyword arguments."""

    def clean(self, value: Any) -> dict[str, Any]:
        typed = super().clean(value).translate(_STRAIGHT_QUOTES) or "{}"
        for read, text in ((json.loads, typed), (_python, typed), (_python, f"dict({typed}\n)")):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(found := read(text), dict):
                    return found
        raise forms.ValidationError("Give names and plain values, as in {'max_depth': 4}.")


def _python(text: str) -> Any:
    return _value(ast.parse(_CLASS.sub(r"\1", text), mode="eval").body)


def _value(node: ast.expr) -> Any:
    """A literal, in which NumPy's values and estimators may stand as Python prints them."""
    match node:
        case ast.Dict(keys, values) if all(keys):
            return {
                _value(key): _value(item) for key, item in zip(keys, values, strict=True) if key
            }
        case ast.List(items) | ast.Tuple(items):
            return list(map(_value, items))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.Name(name) | ast.Attribute(ast.Name(), name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Call(ast.Name("dict"), [], keywords) if all(each.arg for each in keywords):
            return {each.arg: _value(each.value) for each in keywords}
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            return float(text)
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name(), name), [item]) if (
            _NUMPY_TYPE.fullmatch(name)
        ):
            return _value(item)
        case ast.Call(ast.Name(name)) if name[0].isupper():
            return ast.unparse(node)
    return ast.literal_eval(node)


class FoldsField(forms.CharField):
    """Numbers as typed, or as Python or NumPy prints them."""

    def __init__(self) -> None:
        help_text = "In order. They give the score an interval, and let it be compared."
        widget = forms.TextInput({"placeholder": "0.81, 0.79, 0.83"})
        super().__init__(label="Fold scores", required=False, widget=widget, help_text=help_text)

    def clean(self, value: Any) -> list[float]:
        typed = re.sub(r"(np\.)?(array|float\d+)|[][()]", " ", super().clean(value))
        # "0,81 0,79" has decimal commas; "0.81,0.79" and "3,4,5" have none.
        decimal_commas = re.fullmatch(r"\s*(-?\d+,\d+([;\s]+|,\s+|$))+", typed)
        typed = re.sub(r"(?<=\d),(?=\d)", ".", typed) if decimal_commas else typed
        try:
            return [float(number) for number in re.split(r"[,;\s]+", typed) if number]
        except ValueError:
            raise forms.ValidationError("Give numbers, as in 0.81, 0.79, 0.83.") from None
