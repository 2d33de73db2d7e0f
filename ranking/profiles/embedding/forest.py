"""Step 1: a random forest of 500 trees of depth 8, of which only each row's leaves are kept.

The trees are those of scikit-learn's `RandomForestClassifier` and `RandomForestRegressor` with
the same seed: the same bootstrap samples, draws of features and cuts. They are grown here because
that is several times faster, and because stored embeddings must not move with a library's version.
"""

import math
from typing import NamedTuple

import numpy as np

from ranking.profiles.compiled import inner, lean_kernel, map_over_spans
from ranking.profiles.embedding.splits import (
    Bins,
    LevelCodes,
    empty_bins,
    find_levels,
    is_constant,
    score_features,
)
from ranking.vocabulary.tasks import Task

TREES = 500
DEPTH = 8  # so a leaf's number fits in a byte
_TREES_PER_CALL = 10
_SEED_BOUND = 2**31 - 1


class TreeBuffers(NamedTuple):
    """For a tree to grow in."""

    rows: np.ndarray  # those that were drawn, and those that only follow along
    features: np.ndarray  # as `_draw` orders them, those found constant, and a node's candidates
    cuts: np.ndarray
    pending: np.ndarray  # right-hand nodes to grow: the ends of their rows, depth, constants
    bins: Bins


def forest_leaves(
    features: np.ndarray, target: np.ndarray, task: Task, seed: int, trees: int = TREES
) -> np.ndarray:
    """(trees, rows) uint8: the leaf in which each row ends. Takes what `inputs.prepare` gives."""
    rows, width = features.shape
    levels = find_levels(features)
    classes = int(target.max()) + 1 if task == Task.CLASSIFICATION else 0
    tries = math.isqrt(width) if classes else width
    target = target.astype(np.uint32)
    weights, states = _bootstrap(rows, trees, seed)
    leaves = np.empty((trees, rows), np.uint8)

    def grow(start: int, stop: int) -> None:
        room = TreeBuffers(
            np.empty((2, rows), np.uint16),
            np.empty((3, width), np.uint32),
            np.empty((width, 3)),
            np.empty((DEPTH, 4), np.int64),
            empty_bins(rows, classes),
        )
        for tree in range(start, stop):
            _grow_tree(levels, target, weights[tree], tries, states[tree], room, leaves[tree])

    map_over_spans(grow, trees, _TREES_PER_CALL)
    return leaves


def _bootstrap(rows: int, trees: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each tree draws each row, and the state from which it draws features."""
    random = np.random.RandomState(seed)
    weights = np.empty((trees, rows), np.int32)
    states = np.empty((trees, 1), np.int64)
    for tree, tree_seed in enumerate(random.randint(_SEED_BOUND, size=trees)):
        random.seed(tree_seed)
        weights[tree] = np.bincount(random.randint(0, rows, rows), minlength=rows)
        random.seed(tree_seed)
        states[tree] = random.randint(0, _SEED_BOUND) or 1
    return weights, states


@lean_kernel
def _grow_tree(
    levels: LevelCodes,
    target: np.ndarray,
    weights: np.ndarray,
    tries: int,
    state: np.ndarray,
    room: TreeBuffers,
    leaves: np.ndarray,
) -> None:
    """Grow one tree depth first, and write each row's leaf into `leaves`."""
    width, count = levels.of_row.shape
    drawn, others, cuts, pending = room.rows[0], room.rows[1], room.cuts, room.pending
    drawn_count = other_count = 0
    for row in range(count):
        if weights[row]:
            drawn[drawn_count] = row
            drawn_count += 1
        else:
            others[other_count] = row
            other_count += 1
    order, constants, candidates = room.features[0], room.features[1], room.features[2]
    for feature in range(width):
        order[feature] = feature

    leaf = 0
    start = other_start = depth = known = waiting = int(np.int64(0))  # no literal, to compile once
    stop, other_stop = drawn_count, other_count
    while True:
        rows, followers = drawn[start:stop], others[other_start:other_stop]
        best, best_score = np.int64(-1), -np.inf
        if depth < DEPTH and not _is_pure(target, rows):
            found, known = _draw(levels, rows, tries, state, order, constants, known, candidates)
            score_features(levels, candidates[:found], rows, target, weights, room.bins, cuts)
            for feature in candidates[:found]:
                if cuts[feature, 0] > best_score:
                    best, best_score = np.int64(feature), cuts[feature, 0]
        if best < 0:
            for row in rows:
                leaves[row] = leaf
            for row in followers:
                leaves[row] = leaf
            if not waiting:
                return
            # The nearest right-hand child that is left starts where this leaf ends.
            leaf, waiting, start, other_start = leaf + 1, waiting - 1, stop, other_stop
            stop, other_stop, depth, known = pending[waiting]
            continue

        threshold, side = cuts[best, 1], cuts[best, 2]
        left = _partition(levels, best, rows, threshold, side == 1)
        # A missing value that the node never saw follows the majority.
        missing_left = side == 1 or (side < 0 and 2 * left > len(rows))
        other_middle = other_start + _partition(levels, best, followers, threshold, missing_left)
        node = pending[waiting]
        node[0], node[1], node[2], node[3] = stop, other_stop, depth + 1, known
        stop, other_stop, depth, waiting = start + left, other_middle, depth + 1, waiting + 1


@inner
def _is_pure(target: np.ndarray, rows: np.ndarray) -> bool:
    for row in rows:  # noqa: SIM110 (numba compiles no generators)
        if target[row] != target[rows[0]]:
            return False
    return True


@inner
def _draw(
    levels: LevelCodes,
    rows: np.ndarray,
    tries: int,
    state: np.ndarray,
    order: np.ndarray,
    constants: np.ndarray,
    known: int,
    candidates: np.ndarray,
) -> tuple[int, int]:
    """Draw a node's candidate features exactly as scikit-learn's splitter does.

    It is a Fisher-Yates shuffle of `order`, at whose front stand the `known` features that an
    ancestor found constant. Returns the numbers of candidates and of constants now known.
    """
    found = visited = drawn_constants = new_constants = 0
    undrawn = len(order)
    while undrawn > known + new_constants and (visited < tries or not found):
        visited += 1
        state[0] ^= (state[0] << 13) & 0xFFFFFFFF  # xorshift32
        state[0] ^= state[0] >> 17
        state[0] ^= (state[0] << 5) & 0xFFFFFFFF
        choices = np.uint32(undrawn - new_constants - drawn_constants)
        place = drawn_constants + int(np.int64(np.uint32(state[0] & _SEED_BOUND) % choices))
        if place < known:
            swap = drawn_constants
            drawn_constants += 1
        else:
            place += new_constants
            if is_constant(levels, order[place], rows):
                swap = known + new_constants
                new_constants += 1
            else:
                undrawn -= 1
                swap = undrawn
                candidates[found] = order[place]
                found += 1
        order[place], order[swap] = order[swap], order[place]
    for place in range(known):
        order[place] = constants[place]
    for place in range(known, known + new_constants):
        constants[place] = order[place]
    return found, known + new_constants


@inner
def _partition(
    levels: LevelCodes, feature: int, rows: np.ndarray, threshold: float, missing_left: bool
) -> int:
    """Move the rows that go left to the front, and return how many they are."""
    of_row, values, _ = levels
    left = 0
    for place in range(len(rows)):
        row = rows[place]
        value = values[feature, of_row[feature, row]]
        rows[place] = rows[left]
        rows[left] = row
        left += (value <= threshold) | (missing_left & np.isnan(value))
    return left
