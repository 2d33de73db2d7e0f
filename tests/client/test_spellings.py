"""Seeded: one set of rows, in many spellings, formats and orders, gets the same predictions."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import autogrd

ROWS = 30
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%m-%d-%y"]
FLAGS = [("no", "yes"), ("FALSE", "TRUE"), ("N", "Y"), ("0", "1")]
CASES = [str, str.upper, str.title, lambda text: f" {text.replace(' ', '  ')} "]


def customers(count, seed):
    dice = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "total spent": dice.uniform(10, 9000, count).round(2),
            "ratio": dice.uniform(1, 5, count).round(3),
            "visits": dice.integers(1000, 9000, count),
            "discount": dice.integers(0, 100, count) / 100,
            "joined": pd.Timestamp(2023, 1, 1) + pd.to_timedelta(dice.integers(0, 360, count), "D"),
            "plan": dice.choice(["basic", "plus", "pro max"], count),
            "active": dice.random(count) < 0.5,
        }
    )


NEW = customers(ROWS, seed=1)


@pytest.fixture(scope="module")
def model():
    table = customers(300, seed=0)
    numbers = table.assign(joined=table.joined.dt.day_of_year, plan=table.plan.str.len())
    numbers = numbers.astype(float)
    table["y"] = ((numbers - numbers.mean()) / numbers.std()).sum(axis=1)
    return autogrd.fit(table, "y", budget=3600, top=1, families=["linear"], progress=False)


def respelled(rows, dice):
    marks = dice.choice([{}, str.maketrans(".,", ",.")])
    grouping, dates, flags = dice.choice(["", ","]), dice.choice(DATE_FORMS), dice.choice(FLAGS)
    money = dice.choice(["{}", "${}", "{} €"])
    percent = dice.choice(["{:.2f}", "{:.0%}"])
    writers = {
        "total spent": lambda v: money.format(f"{v:{grouping}.2f}".translate(marks)),
        "ratio": lambda v: f"{v:.3f}".translate(marks),
        "visits": lambda v: f"{v:{grouping}}".translate(marks),
        "discount": lambda v: percent.format(v).translate(marks),
        "joined": lambda v: v.strftime(dates),
        "plan": lambda v: dice.choice(CASES)(v),
        "active": lambda v: flags[v],
    }
    names = dice.sample(list(writers), len(writers))
    return pd.DataFrame({dice.choice(CASES)(name): rows[name].map(writers[name]) for name in names})


def saved(frame, path, dice):
    writers = [
        lambda: frame.to_csv(path, index=False, sep=dice.choice(",;\t|")),
        lambda: frame.to_csv(path, sep=";", encoding="utf-16", lineterminator="\r\n"),
        lambda: frame.to_parquet(path),
        lambda: frame.to_json(path, orient="records", lines=True, date_format="iso"),
        lambda: frame.to_excel(path, index=False),
    ]
    if dice.random() < 0.25:
        return dice.choice([frame, pl.from_pandas(frame)])
    dice.choice(writers)()
    return path


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
def test_the_same_values_give_the_same_predictions(model, tmp_path):
    expected = model.predict(NEW)
    for name in NEW:  # each column matters, so a misread one would show
        assert not np.allclose(model.predict(NEW.assign(**{name: NEW[name][0]})), expected)

    for seed in range(40):
        dice = random.Random(seed)
        order = dice.sample(range(ROWS), ROWS)
        rows = NEW.iloc[order] if seed % 8 == 0 else respelled(NEW.iloc[order], dice)
        predicted = model.predict(saved(rows, tmp_path / "new.xlsx", dice))
        np.testing.assert_allclose(predicted, expected[order], atol=1e-4, err_msg=f"seed {seed}")
