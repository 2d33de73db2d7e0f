"""Many tables' blend records as arrays of (table, member), with NaN where a member was not run."""

from collections.abc import Sequence

import numpy as np

from ranking.fitting.blend_record import BlendRecord

USUAL = "lightgbm-single"  # costs are multiples of its time

_SOLVED = 0.003  # of the constant guess's loss: differences below this are of no use to anyone
_LARGEST_GAIN = 0.1  # one table's windfall is no promise for another
_STEPS = 12


class RecordTable:
    def __init__(self, records: Sequence[BlendRecord]) -> None:
        names = dict.fromkeys(name for each in records for name in (*each.members, *each.dropped))
        self.places = {name: place for place, name in enumerate(names)}
        pairs = np.full((len(records), len(names), len(names)), np.nan)
        seconds = np.full((len(records), len(names)), np.nan)
        self._dropped = np.zeros(seconds.shape, bool)
        for row, record in enumerate(records):
            places = [self.places[name] for name in record.members]
            pairs[row][np.ix_(places, places)] = record.losses
            seconds[row, places] = np.add(record.seconds, 0.01)
            self._dropped[row, [self.places[name] for name in record.dropped]] = True
        self._alone = np.einsum("tjj->tj", pairs)
        # With weights w, a blend's loss is w' G w.
        self._gram = np.nan_to_num(2 * pairs - (self._alone[:, :, None] + self._alone[:, None]) / 2)
        self._powers = np.array([0.5 if each.is_squared else 1.0 for each in records])[:, None]
        self.log_losses = self._powers * np.log(self._alone + _SOLVED)  # of log loss, or of RMSE
        self.costs = seconds / (seconds[:, [self.places[USUAL]]] if USUAL in names else np.nan)

    def gains(self, tried: Sequence[str]) -> np.ndarray:
        """The share by which each member lowers the loss of the best blend of the `tried`."""
        loss, drops = self._blend(tried)
        gains = (self._powers * drops / (loss + _SOLVED)).clip(0, _LARGEST_GAIN)
        return np.where(self._dropped, 0.0, gains)

    def blend_log_losses(self, tried: Sequence[str]) -> np.ndarray:
        return (self._powers * np.log(self._blend(tried)[0] + _SOLVED))[:, 0]

    def _blend(self, tried: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Its loss by Frank-Wolfe steps, and the drop in that from a step towards each member."""
        is_usable = ~np.isnan(self._alone) & np.isin(list(self.places), list(tried))
        if not is_usable.any():
            return np.full((len(self._alone), 1), np.nan), np.nan * self._alone
        corners, rows = np.eye(len(self.places)), np.arange(len(self._alone))
        weights = corners[np.where(is_usable, self._alone, np.inf).argmin(axis=1)]
        weights[~is_usable.any(axis=1)] = np.nan
        for _ in range(_STEPS):
            cross = np.einsum("tjk,tk->tj", self._gram, weights)
            loss = np.sum(cross * weights, axis=1, keepdims=True)
            curvature = np.maximum(loss - 2 * cross + self._alone, 1e-12)
            steps = ((loss - cross) / curvature).clip(0, 1)
            drops = steps * (2 * (loss - cross) - steps * curvature)
            best = np.where(is_usable, drops, -1).argmax(axis=1)
            weights += steps[rows, best][:, None] * (corners[best] - weights)
        return loss.clip(0), drops
