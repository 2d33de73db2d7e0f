"""How to combine the members, chosen on their out-of-fold predictions, and what that is worth.

The weights come from forward selection with replacement (Caruana and others, ICML 2004).
On few rows that overfits, so uneven weights are penalised here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ranking.fitting.blend import sharpened, shifted
from ranking.fitting.loss import weighted_quantile
from ranking.fitting.objective import Objective, decide
from ranking.runner.cross_fit import FoldData

_STEPS = 20
_EVENNESS = 6  # a prior for even weights, which counts as this many rows
_WORTH = 0.0005  # a member stays if the loss would rise by this share without it
_TRIAL_SHARE = 0.2  # of the blend, at which a newcomer is judged
_DOUBT = 0.5  # standard errors in its favour
_LEAST_GAIN = 0.001
_ENOUGH_ROWS = 30_000  # to choose a few weights on
_SHARPNESSES = np.exp(np.linspace(-0.4, 0.6, 11))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and what each member predicted for them without having learned from them."""

    truth: np.ndarray
    weights: np.ndarray | None
    fold: np.ndarray
    outputs: Mapping[str, np.ndarray]  # in the order in which the members were tried
    is_forward: bool = False  # each fold is later than the one before
    exposure: np.ndarray | None = None  # the truth and the outputs are then rates

    @classmethod
    def of(cls, data: FoldData, outputs: Mapping[str, np.ndarray]) -> Self:
        rows, fold = data.splitter.held_rows()
        weights = None if data.weights is None else data.weights[rows]
        exposure = None if data.exposure is None else data.exposure[rows]
        truth, is_forward = data.table.target[rows], data.splitter.is_forward
        return cls(truth, weights, fold, outputs, is_forward, exposure)

    def as_amounts(self, output: np.ndarray) -> tuple[Self, np.ndarray]:
        """These rows and an output in the target's own unit, if they are rates."""
        if self.exposure is None or self.weights is None:
            return self, output
        weights = self.weights / self.exposure
        amounts = replace(self, truth=self.truth * self.exposure, exposure=None)
        is_even = np.allclose(weights, 1)
        return replace(amounts, weights=None if is_even else weights), output * self.exposure

    def take(self, rows: Any) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        outputs = {name: output[rows] for name, output in self.outputs.items()}
        exposure = None if self.exposure is None else self.exposure[rows]
        parts = (self.truth[rows], weights, self.fold[rows], outputs, self.is_forward, exposure)
        return type(self)(*parts)

    def thinned(self) -> Self:
        return self.take(slice(None, None, 1 + len(self.truth) // _ENOUGH_ROWS))

    @property
    def floor(self) -> float:
        """The least probability: so few rows cannot show that anything is rarer."""
        return 0.02 / len(self.truth)

    def essence(self, output: np.ndarray, objective: Objective) -> np.ndarray:
        """All that a row's loss depends on: its value, or the probability of its true class."""
        if output.ndim == 1:
            return objective.bounded(output)
        return (output[np.arange(len(output)), self.truth] + self.floor) / (1 + 2 * self.floor)

    def row_losses(self, essence: np.ndarray, objective: Objective) -> np.ndarray:
        """They are already weighted, so take a plain mean."""
        losses = objective.loss.of_rows(self.truth, essence)
        return losses if self.weights is None else losses * (self.weights / self.weights.mean())

    def loss(self, output: np.ndarray, objective: Objective) -> float:
        mean = self.row_losses(self.essence(output, objective), objective).mean()
        return objective.loss.on_advice_scale(float(mean))

    def pair_losses(self, objective: Objective) -> tuple[tuple[float, ...], ...]:
        """Of the even mean of each two members, as a share of the best constant guess's loss."""
        few = self.thinned()
        first = next(iter(few.outputs.values()))
        guess = objective.constant(few.truth, few.weights, first.shape[1] if first.ndim > 1 else 0)
        constant = few.essence(np.broadcast_to(guess[0], first.shape), objective)
        unit = few.row_losses(constant, objective).mean() or 1.0
        values = np.array([few.essence(output, objective) for output in few.outputs.values()])
        pairs = (few.row_losses((own + values) / 2, objective).mean(axis=1) for own in values)
        return tuple(tuple(float(f"{loss / unit:.6g}") for loss in row) for row in pairs)

    def mean(self, shares: Mapping[str, float]) -> np.ndarray:
        return np.sum([share * self.outputs[name] for name, share in shares.items()], axis=0)


@dataclass(frozen=True)
class Mixture:
    shares: Mapping[str, float]
    sharpness: float = 1.0
    floor: float = 0.0
    scales: Any = 1.0  # or one for each class
    shift: float = 0.0  # that makes a quantile cover the share of rows that it should
    least: float | None = None

    def output(self, held: HeldOut) -> np.ndarray:
        if (mean := held.mean(self.shares)).ndim == 1:
            return shifted(mean, self.shift, self.least)
        return sharpened(mean, self.sharpness, self.floor)

    def score(self, held: HeldOut, objective: Objective) -> float:
        output = self.output(held)
        return objective.score(held.truth, output, held.weights, decide(output, self.scales))


def weigh(held: HeldOut, objective: Objective) -> tuple[dict[str, float], float]:
    """The shares of the members that earn one, and the loss of their mean."""
    held = held.thinned()
    values = np.array([held.essence(output, objective) for output in held.outputs.values()])

    def costs(counts: np.ndarray) -> np.ndarray:
        shares = counts / counts.sum(axis=-1, keepdims=True)
        unevenness = len(values) * np.sum(shares**2, axis=-1) - 1
        losses = held.row_losses(shares @ values, objective).mean(axis=-1)
        return losses * (1 + _EVENNESS * unevenness / len(held.truth))

    each, counts = np.eye(len(values)), np.zeros(len(values))
    for _ in range(_STEPS):
        counts = counts + each[costs(counts + each).argmin()]
    while np.count_nonzero(counts) > 1:
        without = counts * (1 - each[counts > 0])
        if (left := costs(without)).min() > costs(counts) * (1 + _WORTH):
            break
        counts = without[left.argmin()]
    shares = counts / counts.sum()
    loss = held.row_losses(shares @ values, objective).mean()
    return {name: float(s) for name, s in zip(held.outputs, shares, strict=True) if s}, float(loss)


def is_hopeless(
    output: np.ndarray,
    shares: Mapping[str, float],
    held: HeldOut,
    objective: Objective,
    luck: float = 1,
) -> bool:
    """Whether a newcomer with this `output` would not lower the blend's loss, even with luck."""
    blend, own = held.essence(held.mean(shares), objective), held.essence(output, objective)
    before = held.row_losses(blend, objective)
    gains = before - held.row_losses(blend + _TRIAL_SHARE * (own - blend), objective)
    hope = gains.mean() + luck * _DOUBT * gains.std() / np.sqrt(len(gains))
    return bool(hope < _LEAST_GAIN * before.mean())


def mix(held: HeldOut, objective: Objective, blends: bool = True) -> Mixture:
    """A blend, unless a single member does better by the objective itself."""
    held = held.thinned()
    blend = tuned(weigh(held, objective)[0], held, objective)
    alone = {
        name: objective.sign * objective.score(held.truth, output, held.weights)
        for name, output in held.outputs.items()
    }
    leader = max(alone, key=lambda name: np.nan_to_num(alone[name], nan=-np.inf))
    if list(blend.shares) == [leader]:
        return blend
    single = tuned({leader: 1.0}, held, objective)
    lead = objective.sign * (single.score(held, objective) - blend.score(held, objective))
    return single if lead > 0 or not blends else blend


def nested_predictions(
    held: HeldOut, objective: Objective, blends: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's outputs and decisions, under a mixture that was chosen without that fold.

    In time, only earlier folds choose. Where none can, the first member stands alone.
    """
    outputs = np.empty_like(next(iter(held.outputs.values())))
    decided = np.empty_like(held.truth)
    for fold in np.unique(held.fold):
        rows, others = held.fold == fold, held.fold < fold if held.is_forward else held.fold != fold
        own = held.take(rows)
        mixture = (
            mix(held.take(others), objective, blends) if others.any() else _blind(own, objective)
        )
        outputs[rows] = output = mixture.output(own)
        decided[rows] = decide(output, mixture.scales)
    return outputs, decided


def _blind(held: HeldOut, objective: Objective) -> Mixture:
    """The first member, chosen without the truth: a threshold is tuned on the labels it expects."""
    name, output = next(iter(held.outputs.items()))
    if not objective.of_labels:
        return Mixture({name: 1.0}, least=objective.least)
    draws = np.random.default_rng(0).random((len(output), 1))
    expected = (output.cumsum(axis=1)[:, :-1] < draws).sum(axis=1)
    return Mixture(
        {name: 1.0}, scales=tuned_scales(output, replace(held, truth=expected), objective)
    )


def tuned(shares: Mapping[str, float], held: HeldOut, objective: Objective) -> Mixture:
    mean = held.mean(shares)
    if mean.ndim == 1:
        loss, shift = objective.loss, 0.0
        if loss.name == "pinball" and loss.parameter and loss.parameter != 0.5:
            shift = weighted_quantile(held.truth - mean, loss.parameter, held.weights)
        return Mixture(shares, shift=shift, least=objective.least)
    mixture = Mixture(shares, _sharpness(mean, held, objective), held.floor)
    if not objective.of_labels:
        return mixture
    return replace(mixture, scales=tuned_scales(mixture.output(held), held, objective))


def _sharpness(mean: np.ndarray, held: HeldOut, objective: Objective) -> float:
    def cost(sharpness: float) -> float:
        values = held.essence(sharpened(mean, sharpness, 0), objective)
        # A prior around 1, which a few rows do not overturn.
        return held.row_losses(values, objective).sum() + 50 * np.log(sharpness) ** 2

    return round(float(min(_SHARPNESSES, key=cost)), 3)


def tuned_scales(output: np.ndarray, held: HeldOut, objective: Objective) -> Any:
    """With two classes a threshold, and with more a power of their rarity."""
    if output.shape[1] == 2:
        thresholds = 1 / (1 + np.exp(-np.arange(-7, 5, 1 / 3)))
        low, high = np.quantile(output[:, 1], [0.1, 1])
        choices = [[t, 1 - t] for t in thresholds.round(5).tolist() if low <= t <= high]
    else:
        rarity = len(output) / (1 + np.bincount(held.truth, held.weights, output.shape[1]))
        choices = [(rarity**power).round(4).tolist() for power in np.arange(0, 1.3, 0.1)]

    def merit(scales: Any) -> float:
        return objective.sign * objective.score(
            held.truth, output, held.weights, decide(output, scales)
        )

    if not choices:
        return 1.0
    merits = np.nan_to_num([merit(scales) for scales in choices], nan=-1e9)
    # A peak that its neighbours do not share is luck, and so is a small gain on few rows.
    steady = np.convolve(np.pad(merits, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    is_real = steady.max() - merit(1.0) > 0.2 / np.sqrt(len(output))
    return choices[steady.argmax()] if is_real else 1.0
