"""Each row's reasons: Shapley values of the table's own columns, for any blend.

A walk starts at a background row, takes on the explained row's cells one column at a time, and
credits each column with the change in the prediction. The mean of many walks estimates the
interventional Shapley values (Štrumbelj and Kononenko, 2014), and every walk adds up exactly.

shap's permutation explainer walks in each order from every background row. Here a background row
has one order and its reverse, which settle all effects of single columns and of pairs. All rows
take the same walks, so a row's reasons do not depend on the rows beside it.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ranking.fitting.labelled_rows import stacked
from ranking.fitting.objective import decide
from ranking.fitting.predictor import Predictor
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed

BASELINE = "baseline"

_PREDICTIONS = 500  # for each explained row, as far as the fewest walks allow
_FEWEST_WALKS, _MOST_WALKS = 16, 128
_BACKGROUNDS = 24  # that are drawn, to keep the one whose mean prediction is nearest the true one
_MOST_GIVEN = 100  # rows of a background that the user gave
_CELLS_AT_ONCE = 2_000_000


class Explainer:
    """`background` is typed rows to compare with. Without it, rows like the training rows are."""

    def __init__(self, model: Predictor, background: pd.DataFrame | None = None) -> None:
        self._model, columns = model, len(model.layout.features)
        random = np.random.default_rng(0)
        pairs = int(np.clip(_PREDICTIONS // columns, _FEWEST_WALKS, _MOST_WALKS)) // 2
        if background is None:
            background = _typical_rows(model, pairs, random)
        elif not len(background):
            raise InputError("The background has no rows. Give some, or leave it out.")
        elif len(background) > _MOST_GIVEN:
            background = background.sample(_MOST_GIVEN, random_state=0)
        self._background = background = background.reset_index(drop=True)
        starts = np.tile(np.arange(len(background)), -(-pairs // len(background)))
        orders = random.random((len(starts), columns)).argsort(axis=1)
        self._starts, self._orders = np.tile(starts, 2), np.vstack([orders, orders[:, ::-1]])
        self._start_outputs = self._output(background)[self._starts]

    def explain(self, features: pd.DataFrame, label: Any = None) -> pd.DataFrame:
        """The baseline and each column's part in the value, or in the probability of `label`.

        By default that is the positive one of two classes, or else each row's predicted class.
        """
        features = features.reset_index(drop=True)
        rows = max(1, _CELLS_AT_ONCE // self._orders.size // self._start_outputs.shape[1])
        parts = [
            self._explained(features.iloc[start : start + rows], label)
            for start in range(0, len(features), rows)
        ]
        names = [f"{name} (input)" if name == BASELINE else name for name in features]
        values = np.concatenate([np.empty((0, 1 + len(names))), *parts])
        return pd.DataFrame(values, columns=[BASELINE, *names])

    def _explained(self, features: pd.DataFrame, label: Any) -> np.ndarray:
        count, output = len(features), self._output(features)
        chosen = self._explained_classes(output, label)
        cells = stacked([features.reset_index(drop=True), self._background])
        codes = np.column_stack([pd.factorize(column)[0] for _, column in cells.items()])
        starts, places = count + self._starts, self._orders.argsort(axis=1)

        # By row, walk and step: how many cells have changed. Only a change needs a prediction.
        changes = codes[:count, self._orders] != codes[starts[:, None], self._orders]
        changed = changes.cumsum(axis=2)
        has_arrived = changed == changed[..., -1:]
        values = np.empty((count, len(starts), 1 + cells.shape[1]))  # by the number of changes
        values[..., 0] = self._start_outputs[:, chosen].T
        row, walk, step = np.nonzero(changes & ~has_arrived)
        batch = _CELLS_AT_ONCE // cells.shape[1]
        for start in range(0, len(row), batch):
            r, w, s = (each[start : start + batch] for each in (row, walk, step))
            mixed = {
                name: column.array.take(np.where(places[w, n] <= s, r, starts[w]))
                for n, (name, column) in enumerate(cells.items())
            }
            predicted = self._output(pd.DataFrame(mixed, copy=False))
            values[r, w, changed[r, w, s]] = predicted[np.arange(len(r)), chosen[r]]

        own = output[np.arange(count), chosen][:, None, None]
        path = np.where(has_arrived, own, np.take_along_axis(values, changed, axis=2))
        credits = np.take_along_axis(np.diff(path, prepend=values[..., :1]), places[None], axis=2)
        return np.column_stack([values[..., 0].mean(axis=1), credits.mean(axis=1)])

    def _explained_classes(self, output: np.ndarray, label: Any) -> np.ndarray:
        classes = self._model.report.classes
        if label is None:
            if len(classes) > 2:
                return decide(output, self._model.scales)
            return np.full(len(output), output.shape[1] - 1)
        if not classes:
            raise InputError("A regression model has no classes. Leave out `label`.")
        for known, wanted in ((list(self._model.blend.classes), label), (classes, str(label))):
            if wanted in known:
                return np.full(len(output), known.index(wanted))
        raise InputError(f"{label!r} is not a class of the model. Use one of {listed(classes)}.")

    def _output(self, features: pd.DataFrame) -> np.ndarray:
        return self._model.output(features).reshape(len(features), -1)


def top_reasons(explained: pd.DataFrame, count: int = 3) -> pd.DataFrame:
    """For each row, the columns that move its prediction most, and by how much."""
    effects = explained.drop(columns=BASELINE)
    values, names, found = effects.to_numpy(), effects.columns.to_numpy(), {}
    for n, places in enumerate(np.argsort(-np.abs(values), kind="stable")[:, :count].T, 1):
        found[f"reason {n}"] = names[places]
        found[f"effect {n}"] = values[np.arange(len(values)), places]
    return pd.DataFrame(found, explained.index)


def _typical_rows(model: Predictor, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Made-up rows: a Latin hypercube of the columns, with their training correlations."""
    training = model.require(model.training, "explain", "pass some rows as `background`")
    loadings = np.array(training.loadings)
    own = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0))
    scores = random.normal(size=(_BACKGROUNDS, count, loadings.shape[1])) @ loadings.T
    scores += own * random.normal(size=scores.shape)
    ranks = ((rankdata(scores, axis=1) - 0.5) / count).reshape(-1, len(own))
    columns = zip(training.columns.items(), ranks.T, strict=True)
    rows = pd.DataFrame({name: known.at(each, random) for (name, known), each in columns})
    means = model.output(rows).reshape(_BACKGROUNDS, count, -1).mean(axis=1)
    best = np.abs(means - training.mean_output).sum(axis=1).argmin()
    return rows.iloc[best * count : (best + 1) * count]
