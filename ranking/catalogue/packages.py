"""The libraries that recipes need: whether they are here, and how to install them."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from types import ModuleType

_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}
_NEED_OPENMP = ("xgboost", "lightgbm")


def distribution_of(package: str) -> str:
    return _DISTRIBUTIONS.get(package, package)


def install_command(packages: Iterable[str]) -> str | None:
    """What installs those of the top-level `packages` that are absent. Imports none of them."""
    absent = sorted(distribution_of(package) for package in packages if not _is_here(package))
    return f"pip install {' '.join(absent)}" if absent else None


@cache
def version_of(package: str) -> str | None:
    """The installed version, without importing it. XGBoost comes under two names."""
    for name in (distribution_of(package), f"{package}-cpu"):
        with suppress(metadata.PackageNotFoundError, ValueError):
            return metadata.version(name)
    return None


@cache
def _is_here(package: str) -> bool:
    return package in sys.modules or find_spec(package) is not None


def load(module: str) -> ModuleType:
    """Import a module. Whatever keeps it from loading is an `ImportError` with the remedy."""
    package = module.partition(".")[0]
    if command := install_command([package]):
        raise ImportError(f"{distribution_of(package)} is not installed. Run `{command}`.")
    try:
        return import_module(module)
    except (OSError, ValueError) as error:  # as LightGBM and XGBoost report a missing library
        if package not in _NEED_OPENMP:
            raise
        remedy = "brew install libomp" if sys.platform == "darwin" else "apt install libgomp1"
        raise ImportError(f"{package} needs the OpenMP runtime. Run `{remedy}`.") from error
