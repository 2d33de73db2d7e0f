"""Permutation importance: how much of the score is lost when one column is shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ranking.fitting.objective import Objective, decide

MOST_ROWS = 1500
_FEWEST_ROWS = 200
_PREDICTIONS = 25_000  # in all, as far as the fewest rows allow
_MOST_COLUMNS = 120
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class HeldOutSample:
    """Held rows, with blends of the models that did not learn from them."""

    blends: Sequence[tuple[Any, pd.DataFrame]]
    truth: np.ndarray  # of all the frames, in order
    weights: np.ndarray | None
    objective: Objective

    def permutation_importance(self) -> tuple[tuple[str, float], ...]:
        """The most important column first. Few rows are shuffled several times."""
        plain = np.concatenate([blend.output(frame) for blend, frame in self.blends])
        names, width = self._likeliest(plain), plain[0].size
        repeats = max(1, rows_to_examine(len(names)) // len(plain))
        random, scales = np.random.default_rng(0), getattr(self.blends[0][0], "scales", 1.0)
        shuffled = (_shuffled(*each, names * repeats, width, random) for each in self.blends)
        before, *after = (
            self.objective.score(self.truth, output, self.weights, decide(output, scales))
            for output in chain([plain], map(np.concatenate, zip(*shuffled, strict=True)))
        )
        lost = self.objective.sign * (before - np.reshape(after, (repeats, -1)).mean(axis=0))
        found = zip(names, (np.nan_to_num(lost) + 0.0).tolist(), strict=True)
        return tuple(sorted(found, key=lambda pair: -pair[1]))

    def _likeliest(self, output: np.ndarray) -> list[str]:
        """Of a wide table, the columns whose order is most like that of the predictions."""
        frame = pd.concat([frame for _, frame in self.blends], ignore_index=True)
        if frame.shape[1] <= _MOST_COLUMNS:
            return list(frame)
        numbers, last = frame.select_dtypes("number"), output.reshape(len(output), -1)[:, -1]
        with np.errstate(all="ignore"):
            likeness = numbers.rank().corrwith(pd.Series(last).rank()).abs().fillna(0)
        return list(likeness.reindex(frame.columns, fill_value=1).nlargest(_MOST_COLUMNS).index)


def rows_to_examine(columns: int) -> int:
    return int(np.clip(_PREDICTIONS // min(columns, _MOST_COLUMNS), _FEWEST_ROWS, MOST_ROWS))


def _shuffled(
    blend: Any, frame: pd.DataFrame, names: list[str], width: int, random: Any
) -> Iterator[np.ndarray]:
    """The outputs with each of these columns shuffled in turn. Few large calls are quicker."""
    batch = max(1, _CELLS_AT_ONCE // (frame.size + len(frame) * width))
    for start in range(0, len(names), batch):
        chosen = np.array(names[start : start + batch], object)
        rows = np.tile(np.arange(len(frame)), (len(chosen), 1))
        stack = frame.iloc[rows.ravel()].copy()
        for name in dict.fromkeys(chosen):
            order = np.where((chosen == name)[:, None], random.permuted(rows, axis=1), rows)
            stack[name] = frame[name].array[order.ravel()]
        yield from np.split(blend.output(stack), len(chosen))


Examination = HeldOutSample  # as release 1.1's pickles name it
