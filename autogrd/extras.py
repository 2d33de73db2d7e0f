"""Libraries that only some commands need."""

import importlib
from types import ModuleType

from autogrd.errors import InputError


class MissingExtra(ImportError, InputError):
    """An optional library is not installed."""


def load(extra: str) -> ModuleType:
    try:
        return importlib.import_module(extra)
    except ImportError:
        raise MissingExtra(f"This needs {extra}. Run: pip install {extra}") from None
