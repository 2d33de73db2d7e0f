"""One RIPPER rule: growing it, pruning it, and finding the rows that it covers.

A rule is a (conditions, 3) array. A condition (feature, low, high) holds for the rows whose level
of that feature is from low to high. A set of rows is a Boolean mask.
"""

from typing import NamedTuple

import numpy as np

from ranking.profiles.compiled import kernel

MISSING = -1  # below every condition's `low`, so a missing value fails every condition
MIN_COVERED = 2


class Examples(NamedTuple):
    levels: np.ndarray  # (features, rows) int32: each value's place among the distinct ones
    order: np.ndarray  # (features, rows) uint32: the rows by rising level
    logs: np.ndarray  # log2(k + 1), for k from 0 to the number of rows
    conditions: int  # how many different conditions there are


@kernel
def coverage(examples: Examples, rule: np.ndarray) -> np.ndarray:
    covered = np.ones(examples.levels.shape[1], np.bool_)
    for place in range(len(rule)):
        _narrow(examples, covered, rule[place])
    return covered


@kernel
def _narrow(examples: Examples, rows: np.ndarray, condition: np.ndarray) -> None:
    levels, low, high = examples.levels[condition[0]], condition[1], condition[2]
    for row in range(len(rows)):
        rows[row] &= (low <= levels[row]) & (levels[row] <= high)


@kernel
def tally(positive: np.ndarray, rows: np.ndarray, also: np.ndarray) -> tuple[int, int]:
    """The positives, and all examples, that are in both sets."""
    hits = size = 0
    for row in range(len(rows)):
        size += rows[row] & also[row]
        hits += rows[row] & also[row] & positive[row]
    return hits, size


@kernel
def grow(
    examples: Examples, positive: np.ndarray, rows: np.ndarray, stem: np.ndarray
) -> np.ndarray:
    """Extend `stem` by the condition of highest FOIL gain, until it covers no negative row."""
    levels, order, logs, _ = examples
    width, count = levels.shape
    rule = np.empty((len(stem) + count, 3), np.int64)
    covered = rows.copy()
    length = len(stem)
    for place in range(length):
        rule[place, 0], rule[place, 1], rule[place, 2] = stem[place]
        _narrow(examples, covered, rule[place])

    # Each feature's covered rows, in order. Every new condition only has to thin them out.
    ordered = order.copy()
    sizes = np.full(width, count)
    while True:
        hits, size = tally(positive, covered, covered)
        if hits == 0 or hits == size:
            break
        before = logs[hits] - logs[size]
        best = 1e-9
        rule[length, 0] = -1
        for feature in range(width):
            level, members = levels[feature], ordered[feature]
            known = known_hits = 0
            for place in range(sizes[feature]):
                row = members[place]
                members[np.uint64(known)] = row
                keep = covered[row] & (level[row] != MISSING)
                known += keep
                known_hits += keep & positive[row]
            sizes[feature] = known

            low_hits = 0
            for low_size in range(1, known):
                last, following = members[low_size - 1], members[low_size]
                low_hits += positive[last]
                high_hits, high_size = np.uint64(known_hits - low_hits), np.uint64(known - low_size)
                low_gain = low_hits * (logs[np.uint64(low_hits)] - logs[low_size] - before)
                high_gain = np.int64(high_hits) * (logs[high_hits] - logs[high_size] - before)
                if max(low_gain, high_gain) <= best or level[last] == level[following]:
                    continue
                cut = (level[last] + level[following] - 1) >> 1
                if low_gain > best and low_size >= MIN_COVERED:
                    best = low_gain
                    rule[length, 0], rule[length, 1], rule[length, 2] = feature, 0, cut
                if high_gain > best and high_size >= MIN_COVERED:
                    best = high_gain
                    rule[length, 0], rule[length, 1], rule[length, 2] = feature, cut + 1, count
        if rule[length, 0] < 0:
            break
        _narrow(examples, covered, rule[length])
        length += 1
    return rule[:length]


@kernel
def prune(
    examples: Examples, positive: np.ndarray, rows: np.ndarray, rule: np.ndarray, in_set: bool
) -> np.ndarray:
    """The beginning of the rule that does best on these rows; of equals, the shortest.

    A new rule is judged by its precision. One that is to take a place `in_set` is judged by the
    errors of the whole set, so `rows` must then leave out what the other rules cover.
    """
    hits, size = tally(positive, rows, rows)
    best = 0.0 if in_set else (hits + 1) / (size + 2)
    length = len(rule)
    covered = rows.copy()
    for place in range(len(rule)):
        _narrow(examples, covered, rule[place])
        hits, size = tally(positive, covered, covered)
        worth = 2 * hits - size if in_set else (hits + 1) / (size + 2)
        if worth > best:
            best, length = worth, place + 1
    return rule[:length]
