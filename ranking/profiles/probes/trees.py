"""Forests and boosting on binned features, small enough to cross-validate in milliseconds.

scikit-learn spends about a millisecond of Python on each tree, so the 2,000 trees of these probes
would cost several times the whole budget. Here a tree is never stored: the rows to predict travel
down it while it grows.
"""

import math
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from ranking.profiles.compiled import compiling_aside, inner, lean_kernel
from ranking.tables.ranks import ranks

BINS = 32
_FOREST_DEPTH = 24
# Where each tree's rows and their pull come from.
_ALL_ROWS, _BOOTSTRAP, _RESIDUALS, _LOGITS = range(4)


class _TreeParameters(NamedTuple):
    depth: int
    tried: int  # features at a node
    min_leaf: float
    penalty: float = 0.0
    random_cuts: bool = False


class _ProbeTreeBuffers(NamedTuple):
    """For a tree to grow in."""

    pull: np.ndarray  # (rows, outputs): what each row draws its leaf towards, times its weight
    weights: np.ndarray
    places: np.ndarray  # the rows that the tree grows on, those that ride down it, the features
    sums: np.ndarray  # of the pull: in each bin, then in the node, then left of the cut
    masses: np.ndarray  # of the weights, in each bin
    pending: np.ndarray  # a stack of nodes: the spans of their rows and riders, and levels left


def binned(features: np.ndarray) -> np.ndarray:
    """(rows, features) floats -> (features, rows) quantile bins."""
    dense = ranks(features, "dense") - 1
    quantile = (ranks(features, "min") - 1) * BINS // len(features)
    return np.ascontiguousarray(np.where(dense.max(axis=0) < BINS, dense, quantile).T, np.uint8)


def forest(
    bins: np.ndarray,
    outputs: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    trees: int,
    tried: int,
    min_leaf: float,
    random_cuts: bool,
) -> np.ndarray:
    """The mean prediction for `test`, (rows, outputs). One tree alone takes no bootstrap sample."""
    total, source = np.zeros(outputs.shape), _ALL_ROWS if trees == 1 or random_cuts else _BOOTSTRAP
    growth = _TreeParameters(_FOREST_DEPTH, tried, min_leaf, 0.0, random_cuts)
    _ensemble(bins, outputs, train, test, trees, source, 1.0, growth, total)
    return total[test] / trees


def boost(
    bins: np.ndarray,
    outputs: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    classify: bool,
    rounds: int,
    rate: float,
    depth: int,
    tried: int,
) -> np.ndarray:
    """Newton boosting with one tree a round for all outputs. Gives logits, or values."""
    start = outputs[train].cumsum(axis=0)[-1] / len(train)
    fitted = np.zeros(outputs.shape) + ([math.log(p + 1e-4) for p in start] if classify else start)
    source, growth = _LOGITS if classify else _RESIDUALS, _TreeParameters(depth, tried, 1.5, 1.5)
    _ensemble(bins, outputs, train, np.append(train, test), rounds, source, rate, growth, fitted)
    return fitted[test]


def warm_up() -> None:
    """Compile the trees' kernel, or load it."""
    rows = np.arange(2)
    forest(np.zeros((2, 2), np.uint8), np.zeros((2, 2)), rows, rows, 1, 1, 1.0, False)


def compiling() -> AbstractContextManager[None]:
    """Round other work, so that on the first run after installing the kernel is ready after it."""
    return compiling_aside(_grow_all, warm_up)


def _ensemble(
    bins: np.ndarray,
    outputs: np.ndarray,
    train: np.ndarray,
    riders: np.ndarray,
    trees: int,
    source: int,
    rate: float,
    growth: _TreeParameters,
    out: np.ndarray,
) -> None:
    room = _ProbeTreeBuffers(
        np.zeros(outputs.shape),
        np.ones(len(outputs)),
        np.empty((3, max(len(train), len(riders), len(bins))), np.int64),
        np.zeros((BINS + 2, outputs.shape[1])),
        np.zeros(BINS),
        np.empty((growth.depth + 1, 5), np.int64),
    )
    # Another memory order or integer type would compile the kernel anew.
    train, riders = (np.ascontiguousarray(rows, np.int64) for rows in (train, riders))
    _grow_all(
        bins, np.ascontiguousarray(outputs), train, riders, trees, source, rate, growth, room, out
    )


@lean_kernel
def _grow_all(
    bins: np.ndarray,
    outputs: np.ndarray,
    train: np.ndarray,
    riders: np.ndarray,
    trees: int,
    source: int,
    rate: float,
    growth: _TreeParameters,
    room: _ProbeTreeBuffers,
    out: np.ndarray,
) -> None:
    """Add each tree's prediction for `riders` to `out`."""
    np.random.seed(0)
    for _ in range(trees):
        if source < _RESIDUALS:
            count = _draw(outputs, train, source == _BOOTSTRAP, room)
        else:
            count = _gradients(outputs, train, out, source == _LOGITS, rate, room)
        for place in range(len(riders)):
            room.places[1, place] = riders[place]
        _grow(bins, count, len(riders), growth, room, out)


@inner
def _draw(outputs: np.ndarray, train: np.ndarray, resample: bool, room: _ProbeTreeBuffers) -> int:
    """Choose a forest's rows for its next tree, and return how many they are."""
    pull, weights, count = room.pull, room.weights, 0
    for row in train:
        weights[row] = 0
    for row in train:
        weights[train[np.random.randint(0, len(train))] if resample else row] += 1
    for row in train:
        room.places[0, count] = row
        count += weights[row] > 0
        for k in range(pull.shape[1]):
            pull[row, k] = outputs[row, k] * weights[row]
    return count


@inner
def _gradients(
    outputs: np.ndarray,
    train: np.ndarray,
    fitted: np.ndarray,
    classify: bool,
    rate: float,
    room: _ProbeTreeBuffers,
) -> int:
    """The same for boosting: four rows in five, weighted by the loss's curvature."""
    pull, curvature, width, count = room.pull, room.weights, outputs.shape[1], 0
    for row in train:
        if np.random.random() >= 0.8:
            continue
        room.places[0, count] = row
        count += 1
        top, total, curvature[row] = fitted[row, 0], 0.0, 1.0
        for k in range(width):
            top = fitted[row, k] if fitted[row, k] > top else top
        for k in range(width if classify else 0):
            pull[row, k] = math.exp(fitted[row, k] - top)
            total += pull[row, k]
        for k in range(width):
            expected = pull[row, k] / total if classify else fitted[row, k]
            curvature[row] -= expected * expected if classify else 0.0
            pull[row, k] = rate * (outputs[row, k] - expected)
    return count


@inner
def _grow(
    bins: np.ndarray,
    last: int,
    last_rider: int,
    growth: _TreeParameters,
    room: _ProbeTreeBuffers,
    out: np.ndarray,
) -> None:
    """Grow a tree. Add to `out` each rider's leaf: Σpull / (Σweight + penalty)."""
    levels, tried, min_leaf, penalty, random_cuts = growth
    pull, weights, places, sums, masses, pending = room
    rows, riders, features = places[0], places[1], places[2]
    total, left, width = sums[BINS], sums[BINS + 1], pull.shape[1]
    for feature in range(len(bins)):
        features[feature] = feature
    root, waiting = pending[0], 1
    root[0], root[1], root[2], root[3], root[4] = 0, last, 0, last_rider, levels
    while waiting:
        waiting -= 1
        first, last, first_rider, last_rider, levels = pending[waiting]
        if first_rider == last_rider:
            continue
        mass, pure = 0.0, True
        for k in range(width):
            total[k] = 0.0
        for row in rows[first:last]:
            mass += weights[row]
            for k in range(width):
                total[k] += pull[row, k]
                pure &= pull[row, k] * weights[rows[first]] == pull[rows[first], k] * weights[row]

        best_gain, best_feature, best_cut, useful = -1.0, -1, 0, 0
        for place in range(0 if pure or levels == 0 or mass < 2 * min_leaf else len(bins)):
            other = np.random.randint(place, len(bins))
            features[place], features[other] = features[other], features[place]
            column, low, high = bins[features[place]], BINS, 0
            for row in rows[first:last]:
                cell = int(column[row])
                low, high = cell if cell < low else low, cell if cell > high else high
                masses[cell] += weights[row]
                for k in range(width):
                    sums[cell, k] += pull[row, k]
            only = np.random.randint(low, high) if random_cuts and low < high else -1
            left_mass = 0.0
            for k in range(width):
                left[k] = 0.0
            for cut in range(low, high + 1):
                if masses[cut] == 0 and cut != only:
                    continue
                left_mass += masses[cut]
                masses[cut], on_left, on_right = 0.0, 0.0, 0.0
                for k in range(width):
                    left[k] += sums[cut, k]
                    sums[cut, k] = 0.0
                    on_left += left[k] * left[k]
                    on_right += (total[k] - left[k]) * (total[k] - left[k])
                if left_mass >= min_leaf <= mass - left_mass and (only < 0 or only == cut):
                    gain = on_left / (left_mass + penalty) + on_right / (mass - left_mass + penalty)
                    if gain > best_gain:
                        best_gain, best_feature, best_cut = gain, features[place], cut
            useful += low < high
            if useful == tried:
                break

        if best_feature < 0:
            for rider in riders[first_rider:last_rider]:
                for k in range(width):
                    out[rider, k] += total[k] / (mass + penalty)
            continue
        column, at = bins[best_feature], np.int64(best_cut)  # a literal would compile a second copy
        middle = _partition(rows, first, last, column, at)
        middle_rider = _partition(riders, first_rider, last_rider, column, at)
        low_child, child = pending[waiting], pending[waiting + 1]  # the first starts as its parent
        low_child[1], low_child[3], low_child[4] = middle, middle_rider, levels - 1
        child[0], child[1], child[2], child[3] = middle, last, middle_rider, last_rider
        child[4] = levels - 1
        waiting += 2


@inner
def _partition(rows: np.ndarray, first: int, last: int, column: np.ndarray, cut: int) -> int:
    middle = first
    for place in range(first, last):
        row = rows[place]
        rows[place], rows[middle] = rows[middle], row
        middle += column[row] <= cut
    return middle
