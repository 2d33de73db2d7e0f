"""Recover the levels that a model of release 1.1 knows. Its layout does not list them."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.preprocessing import OneHotEncoder

from ranking.catalogue.parts.rich import Levels, RichColumns
from ranking.tables import Layout
from ranking.tables.summary import ColumnSummary

_RARE = 0.5  # the counts are not kept, so only a column of nearly all unseen levels is told of


def with_learned_levels(layout: Layout, blend: Any) -> Layout:
    found: dict[str, dict[str, None]] = {name: {} for name in layout.levels}
    for name, levels in _levels_in(blend):
        found.get(name, {}).update(dict.fromkeys(level for level in levels if level))
    summaries = {n: ColumnSummary(levels=tuple(of), rare=_RARE) for n, of in found.items() if of}
    return replace(layout, summaries=summaries)


def _levels_in(part: Any) -> Iterator[tuple[str, list[str]]]:
    if isinstance(part, RichColumns):
        for name, encoder in getattr(part, "encoders_", {}).items():
            if isinstance(encoder, Levels):
                yield name, json.loads(encoder.levels_)
    elif isinstance(part, OneHotEncoder) and hasattr(part, "feature_names_in_"):
        for name, levels in zip(part.feature_names_in_, part.categories_, strict=True):
            yield name, [level for level in levels if isinstance(level, str)]
    elif isinstance(part, BaseEstimator | list | tuple):
        for inner in vars(part).values() if isinstance(part, BaseEstimator) else part:
            yield from _levels_in(inner)
