"""The best cut of one feature at one node of a tree.

scikit-learn sorts a node's rows anew for every feature. Here each feature is sorted once per
forest, into levels. A node drops its rows into the levels' bins and reads the bins in order.
"""

from typing import NamedTuple

import numpy as np

from ranking.profiles.compiled import inner
from ranking.profiles.embedding.bits import ONE, lowest_bit

TIE = np.float32(1e-7)  # scikit-learn never cuts between values that are closer
TARGET_STEPS = 2**20  # a numeric target is a whole number up to this

# For regression, one addition keeps two sums: of the weights in the low bits, and of the weighted
# targets above them.
WEIGHT_BITS = 16
_WEIGHT_MASK = (1 << WEIGHT_BITS) - 1


class LevelCodes(NamedTuple):
    of_row: np.ndarray  # (features, rows) uint16: the place of each row's value in `values`
    values: np.ndarray  # (features, rows) float32: the distinct values, rising; then NaN
    words: np.ndarray  # (features,) how many 64-bit words hold a bit for each level


def find_levels(features: np.ndarray) -> LevelCodes:
    rows, count = features.shape
    levels = LevelCodes(
        np.empty((count, rows), np.uint16),
        np.full((count, rows), np.nan, np.float32),
        np.empty(count, np.int64),
    )
    for feature, column in enumerate(features.T):
        values, levels.of_row[feature] = np.unique(column, return_inverse=True)
        levels.values[feature, : len(values)] = values
        levels.words[feature] = (len(values) + 63) // 64
    return levels


class Bins(NamedTuple):
    """Room for `score_features` to work in. It leaves `seen` and `bins` at zero."""

    seen: np.ndarray  # a bit for each level
    present: np.ndarray  # the levels that were seen, rising
    bins: np.ndarray  # for regression a level's sums; else the head of its chain of rows, from 1
    by_row: np.ndarray  # for regression a row's sums; else the next link of its chain
    by_class: np.ndarray  # (2, classes): the weights in the node, and left of the cut


def empty_bins(rows: int, classes: int) -> Bins:
    seen, present = np.zeros(rows // 64 + 1, np.uint64), np.empty(rows, np.uint16)
    bins, by_row = np.zeros((2, rows + 1), np.int64)
    return Bins(seen, present, bins, by_row, np.empty((2, classes), np.int64))


@inner
def score_features(
    levels: LevelCodes,
    candidates: np.ndarray,
    rows: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    room: Bins,
    cuts: np.ndarray,
) -> None:
    """Write the best cut of each candidate feature into that feature's row of `cuts`.

    A row of `cuts` is (score, threshold, side for missing values: 1 left, 0 right, -1 none seen).
    The score is scikit-learn's proxy for the fall in impurity, in its order of operations, so
    that ties break alike: Gini's if there are classes, otherwise squared error's.
    """
    of_row, values, words = levels
    seen, present, bins, by_row, by_class = room
    class_totals, class_lefts = by_class[0], by_class[1]
    size, classes = len(rows), len(class_totals)
    for label in range(classes):
        class_totals[label] = 0

    total_weight = total_sum = total_squares = 0
    for i in range(size):
        row = rows[i]
        total_weight += weights[row]
        if classes:
            total_squares += weights[row] * (2 * class_totals[target[row]] + weights[row])
            class_totals[target[row]] += weights[row]
        else:
            total_sum += weights[row] * target[row]
            by_row[i] = (weights[row] * target[row] << WEIGHT_BITS) + weights[row]

    for feature in candidates:
        for i in range(size):
            level = of_row[feature, rows[i]]
            seen[level >> 6] |= ONE << np.uint64(level & 63)
            if classes:
                by_row[i + 1] = bins[level]
                bins[level] = i + 1
            else:
                bins[level] += by_row[i]
        count = 0
        for word in range(words[feature]):
            bits = seen[word]
            seen[word] = 0
            while bits:
                present[np.uint64(count)] = 64 * word + lowest_bit(bits)
                count += 1
                bits &= bits - ONE
        has_missing = np.isnan(values[feature, present[count - 1]])

        best, best_place, best_side = -np.inf, 0, 0
        for side in range(2 if has_missing else 1):
            left = left_squares = 0
            right_squares = total_squares
            for label in range(classes):
                class_lefts[label] = 0
            # Place -1 is the last level, the missing values: the second pass starts with them.
            for place in range(-side, count - 1 - side):
                level = present[np.uint64(place if place >= 0 else count - 1)]
                if classes:
                    link = bins[level]
                    while link:
                        row = rows[np.uint64(link - 1)]
                        weight, label = weights[row], target[row]
                        before = class_lefts[label]
                        left_squares += weight * (2 * before + weight)
                        right_squares -= weight * (2 * (class_totals[label] - before) - weight)
                        class_lefts[label] = before + weight
                        left += weight
                        link = by_row[np.uint64(link)]
                else:
                    left += bins[level]
                following = values[feature, present[np.uint64(place + 1)]]
                if place < 0 or following <= values[feature, level] + TIE:
                    continue
                on_left = float(left & _WEIGHT_MASK)
                on_right = total_weight - on_left
                if classes:
                    score = -on_right * (1.0 - right_squares / (on_right * on_right))
                    score -= on_left * (1.0 - left_squares / (on_left * on_left))
                else:
                    left_sum = float(left >> WEIGHT_BITS)
                    right_sum = total_sum - left_sum
                    score = left_sum * left_sum / on_left + right_sum * right_sum / on_right
                if score > best:
                    best, best_place, best_side = score, place, side

        cuts[feature, 0] = best
        if best > -np.inf:
            below = values[feature, present[best_place]]
            above = values[feature, present[best_place + 1]]
            cuts[feature, 1] = np.inf if np.isnan(above) else below / 2.0 + above / 2.0
            cuts[feature, 2] = best_side if has_missing else -1
        for place in range(count):
            bins[present[place]] = 0


@inner
def is_constant(levels: LevelCodes, feature: int, rows: np.ndarray) -> bool:
    """Whether the feature cannot tell these rows apart. Being missing is a difference."""
    of_row, values, _ = levels
    lowest = highest = values[feature, of_row[feature, rows[0]]]
    for row in rows:
        value = values[feature, of_row[feature, row]]
        lowest, highest = value if value < lowest else lowest, value if value > highest else highest
        if np.isnan(value) != np.isnan(values[feature, of_row[feature, rows[0]]]):
            return False
        if highest > lowest + TIE:
            return False
    return True
