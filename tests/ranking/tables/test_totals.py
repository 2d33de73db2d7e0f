import numpy as np
import pandas as pd
import pytest

from ranking.catalogue.calls import Name
from ranking.catalogue.estimator import code
from ranking.catalogue.recipe import Columns, Recipe
from ranking.tables import ReadOptions, read_table
from tests.ranking.tables.examples import warned

RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "shop": RANDOM.choice(["north", "south", "Total Sports"], 40),
        "units": RANDOM.integers(1, 90, 40),
        "price": RANDOM.uniform(1, 9, 40).round(2),
        "y": RANDOM.uniform(100, 900, 40).round(2),
    }
)


def total(rows, caption="Total", how="sum", **cells):
    return pd.DataFrame([{"shop": caption, **rows.iloc[:, 1:].agg(how).round(2), **cells}])


TOTALLED = {
    "last": [SALES, total(SALES)],
    "first": [total(SALES), SALES],
    "no caption": [SALES, total(SALES, None)],
    "only the target": [SALES, total(SALES, "Grand total", units=None, price=None)],
    "with a mean": [SALES, total(SALES, "", price=SALES.price.mean().round(2))],
    "then an average": [SALES, total(SALES), total(SALES, "Average", "mean")],
    "subtotals": [
        *(SALES[:3], total(SALES[:3], "Subtotal"), SALES[3:], total(SALES[3:], "Subtotal")),
        total(SALES),
    ],
}


@pytest.mark.parametrize("parts", TOTALLED.values(), ids=TOTALLED)
def test_totals_are_left_out(read, parts):
    table = read(pd.concat(parts).to_csv(index=False))

    assert table.target.tolist() == SALES.y.tolist()
    assert "Total" not in table.features["shop"].cat.categories
    assert warned(table, "Left out", "of totals") and not warned(table, "no target")


def test_a_caption_in_the_target_is_no_class(read):
    table = read(pd.concat([SALES, total(SALES)]), target="shop")
    assert table.classes == ("Total Sports", "north", "south")


def test_totals_are_found_in_a_table_that_is_sampled():
    table = read_table(pd.concat([SALES, total(SALES)]), ReadOptions("y"), max_rows=20)
    assert table.rows == 40


@pytest.mark.parametrize("last", [[], [total(SALES, "Total", "max")], [total(SALES[:30], "big")]])
def test_other_rows_are_kept(read, last):
    assert read(pd.concat([SALES, *last])).rows == 40 + len(last)


def test_the_code_to_paste_leaves_them_out_too(read):
    layout = read(pd.concat(TOTALLED["subtotals"]).to_csv(index=False)).layout
    mean = Recipe(Name("sklearn.dummy", "DummyRegressor")(), Columns.UNTOUCHED)

    exec(code(mean, layout, "mean"), pasted := {"__name__": __name__})

    assert pasted["model"].predict(SALES)[0] == pytest.approx(SALES.y.mean())
