"""What a recipe may name besides libraries' estimators, and the stored form of a name."""

import keyword
from typing import Any

from ranking.catalogue.calls import Module, Name, build
from ranking.catalogue.libraries import OWN_PARTS, compose, package_for, pipeline
from ranking.catalogue.packages import install_command

numpy = Module("numpy")
parts = Module("ranking.catalogue.custom.parts")

# Stored as `autogrd.NAME`, wherever the class lives. A name that was released must stay.
OWN_CLASSES = {f"autogrd.{part.name}": part for part in (*OWN_PARTS, parts.with_output)}
SELECTOR = compose.make_column_selector
SLICE, MISSING = Name("builtins", "slice"), Name("pandas", "NA")
# These only put their arguments together.
ASSEMBLERS = (SELECTOR, pipeline.make_pipeline, pipeline.make_union, parts.with_output)
DTYPES = tuple(
    Name("numpy", dtype)
    for dtype in (
        *("bool", "object_", "number", "integer", "floating", "datetime64", "timedelta64"),
        *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
        *("float16", "float32", "float64"),
    )
)
# Functions in form only: they are the options of scikit-learn's feature selectors.
FEATURE_SCORES = tuple(
    Name("sklearn.feature_selection", score)
    for score in (
        *("chi2", "f_classif", "f_regression", "r_regression"),
        *("mutual_info_classif", "mutual_info_regression"),
    )
)
_STORED = {part: text for text, part in OWN_CLASSES.items()}


def dotted(name: Name) -> str:
    return _STORED.get(name) or f"{name.module}.{name.name}"


def named(text: str) -> Name:
    module, _, name = text.rpartition(".")
    return OWN_CLASSES.get(text) or Name(module, name)


def package_of(name: Name) -> str:
    return name.module.partition(".")[0]


def is_installed(name: Name) -> bool:
    return not install_command([package_for(name)])


def class_of(name: Name) -> Any:
    """The class that it is or, for one of our factories, the class that it makes."""
    maker = build(name)
    return maker if isinstance(maker, type) else maker.__annotations__.get("return")


def is_word(text: str) -> bool:
    """Whether it can stand in source as a name, and means there what it means here."""
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)
