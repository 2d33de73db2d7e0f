"""Seeded: of a messy table, the reader, runner, estimator and snippet see one matrix."""

import json
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from ranking.catalogue.calls import Name
from ranking.catalogue.estimator import code, estimator
from ranking.catalogue.recipe import Columns, Recipe
from ranking.runner.cross_fit import FoldData, cross_fit
from ranking.runner.folds import Splitter
from ranking.tables import Layout, ReadOptions, read_new_rows, read_table

ROWS = 40
SEEN = []  # each (matrix, target) that a model was fitted on


class Spy(DummyClassifier):
    def fit(self, X, y):
        SEEN.append((np.asarray(X), pd.factorize(np.asarray(y))[0]))
        return super().fit(X, y)


def messy_columns(dice):
    """For each column, a value and how a person wrote it."""
    marks = dice.choice([{}, str.maketrans(".,", ",.")])
    money = dice.choice(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:,.2f} €"])
    negative = dice.choice(["-{}", "({})", "−{}"])
    days = dice.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d"])
    levels = ["x", *dice.sample(["007", "1.50", "TRUE", "a b", "c,d", "é"], 2)]

    def amount():
        value = dice.randint(-500_000, 500_000) / 100
        text = money.format(abs(value)).translate(marks)
        return value, negative.format(text) if value < 0 else text

    def day():
        value = datetime(dice.choice([1999, 2024, 9999]), dice.randint(1, 12), dice.randint(1, 28))
        return value, value.strftime(days)

    def span():
        return (value := dice.randint(0, 200_000)), str(timedelta(seconds=value))

    def flag():
        value, words = dice.choice([("yes", ["Yes", "TRUE", "y"]), ("no", ["no", "false", "N"])])
        return value, dice.choice(words)

    def level():
        return (value := dice.choice(levels)), value + dice.choice(["", " "])

    def plan():
        return (value := dice.choice(["10", "20", "30"])), value

    def cell(make):
        return (None, dice.choice(["", "?", "N/A", "-999"])) if dice.random() < 0.1 else make()

    makers = {m.__name__: m for m in (plan, *dice.sample([amount, day, span, flag, level], 3))}
    makers["y"] = dice.choice([flag, level, plan])
    return {name: [cell(make) for _ in range(ROWS)] for name, make in makers.items()}


@pytest.mark.parametrize("seed", range(12))
def test_all_four_see_the_matrix_of_the_true_values(seed, tmp_path):
    dice = random.Random(seed)
    columns = messy_columns(dice)
    written = pd.DataFrame({name: [text for _, text in cells] for name, cells in columns.items()})
    save, load = [
        (lambda path: written.to_csv(path, index=False), pd.read_csv),
        (
            lambda path: written.to_csv(path, index=False, sep=";"),
            lambda p: pd.read_csv(p, sep=";"),
        ),
        (written.to_parquet, pd.read_parquet),
        (lambda p: written.to_json(p, orient="records"), lambda p: pd.read_json(p, dtype=False)),
    ][seed % 4]
    save(path := tmp_path / "table")
    options = ReadOptions("y", missing=("-999",), column_types={"plan": "categorical"})
    recipe = Recipe(Name(__name__, "Spy")(), Columns.UNTOUCHED)

    table = read_table(path, options)
    layout = Layout.from_json(json.loads(json.dumps(table.layout.to_json(), sort_keys=True)))
    SEEN.clear()
    everything = np.arange(len(table.target))
    cross_fit(recipe, FoldData(table, Splitter("all", ((everything, everything),))))
    estimator(recipe, layout).fit(load(path).drop(columns="y"), load(path)["y"])
    exec(code(recipe, layout, "spy"), {"__name__": __name__})

    assert layout == table.layout
    kept = [place for place, (value, _) in enumerate(columns["y"]) if value is not None]
    for name, column in table.features.items():
        assert [None if pd.isna(v) else v for v in column] == [columns[name][p][0] for p in kept]
    again = next(read_new_rows(path, layout)).features.iloc[kept].reset_index(drop=True)
    pd.testing.assert_frame_equal(again, table.features, check_categorical=False)
    assert len(SEEN) == 3
    for matrix, target in SEEN:
        np.testing.assert_allclose(matrix, SEEN[0][0], rtol=1e-12)
        assert (
            target.tolist()
            == pd.factorize(np.array([columns["y"][p][0] for p in kept]))[0].tolist()
        )
