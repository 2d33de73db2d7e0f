"""The column preparations of `catalogue.columns`, from rows that were unpacked once."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ranking.catalogue.parts.features import plain_columns
from ranking.catalogue.parts.plain import PlainColumns
from ranking.catalogue.parts.rich import Levels, RichColumns, Words
from ranking.catalogue.parts.views import EngineeredColumns
from ranking.fitting.few_rows.transformers import array_function
from ranking.fitting.few_rows.views import ViewInputs, added_columns


class UnpackedRows:
    """A typed frame's columns by kind. A missing level or text is None."""

    def __init__(self, frame: pd.DataFrame, kinds: Mapping[str, str]) -> None:
        self.frame, cells = frame, np.array(frame.to_numpy(object))
        cells[pd.isna(cells)] = None
        columns = list(zip(frame.columns.tolist(), cells.T.tolist(), strict=True))

        def of_kind(kind: str) -> dict[str, list[Any]]:
            return {name: column for name, column in columns if kinds[name] == kind}

        self.levels, self.texts = of_kind("level"), of_kind("text")
        self.numbers = self.matrix([*of_kind("number").values()]).clip(-1e30, 1e30)
        self._dates = [_date_parts(frame[name].to_numpy()) for name in of_kind("date")]

    def matrix(self, columns: list[Any]) -> np.ndarray:
        return np.array(columns, float).reshape(len(columns), len(self.frame)).T

    @cached_property
    def rich_numbers(self) -> np.ndarray:
        gaps = [a[0] - b[0] for a, b in combinations(self._dates[:4], 2)]
        parts = [part for date in self._dates for part in date]
        return np.hstack([self.numbers, self.matrix([*parts, *gaps])])

    @cached_property
    def view_inputs(self) -> ViewInputs:
        return ViewInputs(self.rich_numbers, self.levels, self.texts)

    @cached_property
    def plain_numbers(self) -> np.ndarray:
        if not (self.numbers.size or self.levels or self._dates):
            return self.matrix([[len(text or "") for text in c] for c in self.texts.values()])
        parts = [part for date in self._dates for part in date[:4]]
        return np.hstack([self.numbers, self.matrix(parts)])


def encoder_function(encoder: Any) -> tuple[Callable[[UnpackedRows], Any], bool]:
    """What `encoder.transform` gives, and whether that is an array in place of a frame."""
    if type(encoder) is RichColumns:
        return _rich(encoder), True
    if type(encoder) is EngineeredColumns:
        return _engineered(encoder), True
    first = encoder[0] if type(encoder) is Pipeline else None
    if type(first) is PlainColumns or getattr(first, "func", None) is plain_columns:
        return _plain(encoder[1]), False
    return lambda rows: encoder.transform(rows.frame), False


def _date_parts(times: np.ndarray) -> np.ndarray:
    """The days since 1970, the month, the day of the week, the hour and the day of the year."""
    days, months, years = (times.astype(f"datetime64[{unit}]") for unit in "DMY")
    parts = [
        (times - np.datetime64(0, "us")) / np.timedelta64(1, "D"),
        months.view(np.int64) % 12 + 1,
        (days.view(np.int64) + 3) % 7,  # 1970 began on a Thursday
        times.astype("datetime64[h]").view(np.int64) % 24,
        (days - years).view(np.int64) + 1,
    ]
    return np.where(np.isnat(times), np.nan, parts)


def _rich(encoder: RichColumns) -> Callable[[UnpackedRows], np.ndarray]:
    blocks = [
        (_levels if isinstance(each, Levels) else _words)(name, each)
        for name, each in encoder.encoders_.items()
    ]
    return lambda rows: np.hstack(
        [rows.rich_numbers, *(block(rows) for block in blocks)], dtype=np.float32
    )


def _engineered(encoder: EngineeredColumns) -> Callable[[UnpackedRows], np.ndarray]:
    rich, added = _rich(encoder), added_columns(encoder)
    return lambda rows: np.hstack(
        [rich(rows), *(block(rows.view_inputs) for block in added)], dtype=np.float32
    )


def _levels(name: str, encoder: Levels) -> Callable[[UnpackedRows], np.ndarray]:
    """Every level is encoded beforehand, and so is one that was never seen."""
    levels = json.loads(encoder.levels_)
    encoded = encoder.transform(pd.Series([*levels, max(levels) + "?"], dtype=object))
    places = {level: place for place, level in enumerate(levels)}
    return lambda rows: encoded.take([places.get(x or "", -1) for x in rows.levels[name]], axis=0)


def _words(name: str, encoder: Words) -> Callable[[UnpackedRows], np.ndarray]:
    tokens, places = encoder.words_.build_analyzer(), encoder.words_.vocabulary_
    idf, topics, ridge = encoder.words_.idf_, encoder.topics_.components_, encoder.ridge_

    def encoded(text: str) -> np.ndarray:
        counts = Counter(places[token] for token in tokens(text) if token in places)
        known = list(counts)
        weights = (1 + np.log(list(counts.values()))) * idf[known]
        weights /= np.linalg.norm(weights) or 1
        predicted = ridge.coef_[..., known] @ weights + ridge.intercept_
        return np.hstack([np.log1p(len(text)), topics[:, known] @ weights, predicted])

    return lambda rows: np.array([encoded(text or "") for text in rows.texts[name]])


def _plain(branches: Any) -> Callable[[UnpackedRows], np.ndarray]:
    (_, numbers, number_names), (_, one_hot, level_names) = branches.transformers_[:2]
    prepared = (array_function(numbers) or numbers.transform) if number_names else None
    places, width = [], 0
    for column in range(len(level_names)):
        rare = one_hot.infrequent_categories_[column]
        common = pd.Index(one_hot.categories_[column]).difference(
            [] if rare is None else rare, sort=False
        )
        own = {level: width + place for place, level in enumerate(common)}
        width += len(own) + (rare is not None)
        places.append((own, -1 if rare is None else width - 1))

    def encoded(rows: UnpackedRows) -> np.ndarray:
        indicators = np.zeros((len(rows.frame), width + 1))  # the last takes what has no indicator
        for (own, other), levels in zip(places, rows.levels.values(), strict=True):
            for row, level in enumerate(levels):
                indicators[row, own.get("missing" if level is None else level, other)] = 1
        numeric = prepared(rows.plain_numbers) if prepared else rows.plain_numbers
        return np.hstack([numeric, indicators[:, :-1]])

    return encoded
