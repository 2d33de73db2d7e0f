"""A recipe and a table's layout make one pipeline, which is either built or written as code."""

import re
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, Any

from ranking.catalogue.calls import Call, Module, Name, build
from ranking.catalogue.recipe import Recipe
from ranking.catalogue.snippet import parser, snippet
from ranking.tables.table import Layout

if TYPE_CHECKING:
    from ranking.catalogue.pipeline import TablePipeline

_pipeline = Module("ranking.catalogue.pipeline")
_MADE_NAME = re.compile(r"\.|^column_\d+$|_[2-9]$")  # of a nested, blank or repeated column


def estimator(recipe: Recipe, layout: Layout | None) -> "TablePipeline":
    """An unfitted pipeline that takes the raw frame. With no layout, it goes by the dtypes."""
    return build(pipeline_call(recipe.steps(), layout))


def code(recipe: Recipe, layout: Layout | None, title: str) -> str:
    """Python that builds and fits the same pipeline without this package."""
    return snippet(pipeline_call(recipe.steps(), layout), layout, title)


def pipeline_call(steps: Sequence[tuple[str, Any]], layout: Layout | None) -> Call:
    """The parser, and then `steps`, which take the typed frame."""
    if layout is None:
        return _pipeline.TablePipeline([("parse", _pipeline.DtypeParser()), *steps])
    finder = parser.find_renamed if any(map(_MADE_NAME.search, layout.features)) else None
    options = {"target": layout.target_spelling, "rows": layout.rows, "finder": finder}
    columns = {name: as_call(spelling) for name, spelling in layout.features.items()}
    step = _pipeline.Parser(columns, **{k: as_call(v) for k, v in options.items() if v})
    return _pipeline.TablePipeline([("parse", step), *steps])


def as_call(value: Any) -> Any:
    """A spelling as the call that makes it, without its defaults."""
    if isinstance(value, Name) or not is_dataclass(value):
        return value
    made = type(value)
    given = {k: as_call(v) for k, v in vars(value).items() if v and v != getattr(made, k, None)}
    return Name(made.__module__, made.__name__)(**given)
