"""What `EngineeredColumns` adds, in a few array operations instead of some for each column."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ranking.catalogue.parts.column_arrays import KEY_FACTOR, hash_levels, hash_numbers, places_in
from ranking.catalogue.parts.derived_columns import Arithmetic, GroupMean
from ranking.catalogue.parts.rich import Levels
from ranking.catalogue.parts.sparse_linear import (
    CURVE,
    INTERCEPT,
    LEVEL,
    NUMBER_AS_LEVEL,
    TEXT,
    LinearScores,
    terms_of,
)
from ranking.catalogue.parts.views import EngineeredColumns

Added = Callable[["ViewInputs"], np.ndarray]


class ViewInputs:
    """Rows by columns. What is made of them is shared by every fold of every member."""

    def __init__(self, numbers: np.ndarray, levels: dict[str, Any], texts: dict[str, Any]) -> None:
        self.numbers, self._levels, self._texts = numbers, levels, texts

    @cached_property
    def hashes(self) -> np.ndarray:
        """Of the numbers, and then of the levels."""
        rows, levels = len(self.numbers), np.array([*self._levels.values()], object)
        hashes = (hash_numbers(self.numbers.T.ravel()), hash_levels(levels.ravel()))
        return np.concatenate(hashes).reshape(-1, rows).T

    @cached_property
    def terms(self) -> list[Any]:
        return [terms_of(np.array(column, object)) for column in self._texts.values()]


def added_columns(encoder: EngineeredColumns) -> list[Added]:
    count = encoder.numbers_
    levels = [name for name, each in encoder.encoders_.items() if isinstance(each, Levels)]
    numbers = {str(name): n for n, name in enumerate(json.loads(encoder.names_)[:count])}
    places = {str(name): count + n for n, name in enumerate(levels)} | numbers
    derived = [_derived(encoder.derived_, places, count + len(levels))] if encoder.derived_ else []
    return [*derived, *(_scores(s, numbers, places, count + len(levels)) for s in encoder.scores_)]


class _Lookups:
    """Tables from the key of some columns to a row of values, searched as one."""

    def __init__(
        self, tables: Sequence[tuple[list[int], Any, Any]], columns: int, width: int
    ) -> None:
        """Each has its columns' places, its keys, and its rows, the last for any other key."""
        self._factors = np.zeros((columns, len(tables)), np.uint64)
        self._salts = np.arange(1, len(tables) + 1, dtype=np.uint64)
        # The key 0 is no table's, and keeps the search from being empty.
        keys, rows, others = [np.zeros(1, np.uint64)], [np.zeros((1, width))], []
        for number, (places, known, values) in enumerate(tables):
            self._factors[places, number] = KEY_FACTOR ** np.arange(len(places), dtype="u8")[::-1]
            values = np.broadcast_to(values.reshape(len(values), -1), (len(values), width))
            keys.append(known + self._salts[number])
            rows.append(values[:-1])
            others.append(values[-1])
        order = np.argsort(every := np.concatenate(keys))
        self._keys, self._rows = every[order], np.vstack([np.vstack(rows)[order], *others])

    def __call__(self, inputs: ViewInputs) -> np.ndarray:
        """By row, table and value."""
        places = places_in(self._keys, inputs.hashes @ self._factors + self._salts)
        return self._rows[places + (places == len(self._keys)) * np.arange(len(self._salts))]


def _derived(derived: list[Any], places: dict[str, int], columns: int) -> Added:
    sums = [each for each in derived if isinstance(each, Arithmetic)]
    means = [each for each in derived if not isinstance(each, Arithmetic)]
    width = max((each.means_[0].size for each in means), default=1)
    tables: list[tuple[list[int], Any, Any]] = []
    numbers, order = [], []
    for each in derived:
        if isinstance(each, Arithmetic):
            order.append("+-*/".index(each.sign) * len(sums) + sums.index(each))
            continue
        first, is_group = 4 * len(sums) + width * len(tables), isinstance(each, GroupMean)
        distance = 4 * len(sums) + width * len(means) + len(tables)
        order += [first, distance] if is_group else range(first, first + width)
        names = [each.within] if is_group else json.loads(each.columns)
        tables.append(([places[name] for name in names], each.keys_, each.means_))
        numbers.append(places[each.number] if is_group else -1)
    left, right = [places[each.left] for each in sums], [places[each.right] for each in sums]
    look_up = _Lookups(tables, columns, width)

    def added(inputs: ViewInputs) -> np.ndarray:
        a, b, found = inputs.numbers[:, left], inputs.numbers[:, right], look_up(inputs)
        with np.errstate(all="ignore"):
            blocks = [np.hstack([a + b, a - b, a * b, a / b]).clip(-1e30, 1e30)]
        blocks.append(found.reshape(len(found), -1))
        blocks += [inputs.numbers[:, numbers] - found[..., 0]] if inputs.numbers.size else []
        return np.hstack(blocks)[:, order]

    return added


def _scores(
    model: LinearScores, numbers: dict[str, int], places: dict[str, int], columns: int
) -> Added:
    knots, width, names = model.knots_, model.weights_.shape[1], json.loads(model.levels_)
    last = knots.shape[1] - 1
    sizes = [1, knots.size + 2 * len(knots), *(len(each) + 1 for each in model.keys_)]
    sizes += [len(each) for each in model.terms_]
    intercept, curves, *rest = np.split(model.weights_.astype(float), np.cumsum(sizes)[:-1])
    curves, own = CURVE * curves.reshape(len(knots), last + 3, width), np.arange(len(knots))
    tables = [
        ([places[name]], keys, weights * (NUMBER_AS_LEVEL if name in numbers else LEVEL))
        for name, keys, weights in zip(names, model.keys_, rest, strict=False)
    ]
    look_up, used = _Lookups(tables, columns, width), list(numbers.values())
    steps = np.diff(knots, append=np.inf)

    def added(inputs: ViewInputs) -> np.ndarray:
        values = inputs.numbers[:, used]
        below = np.sum(values[..., None] >= knots, axis=2) - 1
        with np.errstate(all="ignore"):
            share = np.where(below < 0, 0, (values - knots[own, below]) / steps[own, below])
        below, share = np.where(np.isnan(values), last + 1, below.clip(0)), share[..., None]
        on_curves = (1 - share) * curves[own, below] + share * curves[own, below + 1]
        scores = INTERCEPT * intercept + on_curves.sum(axis=1) + look_up(inputs).sum(axis=1)
        for terms, *known in zip(
            inputs.terms, model.terms_, model.rarity_, rest[len(names) :], strict=True
        ):
            scores += [_of_text(row, *known) for row in np.split(terms.indices, terms.indptr[1:-1])]
        return scores

    return added


def _of_text(terms: np.ndarray, kept: np.ndarray, rarity: np.ndarray, weights: np.ndarray) -> Any:
    places = places_in(kept, terms) if len(kept) else terms[:0]
    sizes = rarity[places := places[places < len(kept)]].astype(float)
    return TEXT * sizes @ weights[places] / np.sqrt(1e-9 + sizes @ sizes)
