import zipfile

import numpy as np
import pandas as pd
import pytest

import autogrd
from ranking.fitting.drift import drift
from tests.ranking.fitting.fits import customers, model, reloaded

NEW = customers(1500, seed=1)
QUICK = ["additive-rich"]


def flagged(found):
    return found[found.flagged].kind.to_dict()


def mixed(rows, seed):
    random = np.random.default_rng(seed)
    words = [f"word{n}" for n in range(300)]
    return pd.DataFrame(
        {
            **{f"normal {n}": random.normal(size=rows) for n in range(12)},
            "skewed": np.where(random.random(rows) < 0.6, 0, random.pareto(1, rows)),
            "gappy": np.where(random.random(rows) < 0.3, np.nan, random.poisson(2, rows)),
            "town": [f"town {n}" for n in random.zipf(1.5, rows)],
            "review": [" ".join(random.choice(words, n)) for n in random.integers(5, 30, rows)],
            "y": random.normal(size=rows),
        }
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"tenure": NEW.tenure + 0.4}, {"tenure": "distribution"}),
        ({"tenure": NEW.tenure * 100}, {"tenure": "range"}),
        ({"tenure": NEW.tenure.mask(NEW.index % 10 == 0)}, {"tenure": "gaps"}),
        ({"tenure": NEW.tenure.mask(NEW.index % 10 == 0, 0)}, {"tenure": "distribution"}),
        ({"noise": np.nan}, {"noise": "gaps"}),
        ({"plan": NEW.plan.replace("pro", "max")}, {"plan": "unseen levels"}),
        ({"plan": NEW.plan.replace("pro", "plus")}, {"plan": "distribution"}),
        ({"joined": NEW.joined + pd.Timedelta(days=2000)}, {}),
        ({"joined": pd.Timestamp("2026-03-01")}, {}),
        ({"joined": pd.Timestamp("1970-01-01")}, {"joined": "range"}),
        ({}, {}),
    ],
)
def test_it_says_which_column_moved_and_how(saved_spend, change, expected):
    assert flagged(autogrd.load(saved_spend).drift(NEW.assign(**change))) == expected


def test_a_small_move_of_an_important_column_comes_before_a_large_one_of_noise(saved_spend):
    found = autogrd.load(saved_spend).drift(
        NEW.assign(tenure=NEW.tenure + 0.4, noise=NEW.noise + 2)
    )
    assert list(found.index[:2]) == ["tenure", "noise"]
    assert found["size"].tenure == pytest.approx(0.16, abs=0.04)  # 2Φ(0.2) - 1


@pytest.mark.slow
def test_rows_like_the_training_rows_are_seldom_flagged_at_any_number():
    types = {"town": "categorical", "review": "text"}
    fitted = model(mixed(200, 0), "y", "rmse", QUICK, column_types=types)
    pool = fitted._predictor.layout.parse(mixed(6000, 1))
    sizes = [1, 5, 30, 200, 1000] * 3 + [6000]
    found = [drift(fitted._predictor, pool.sample(n, random_state=s)) for s, n in enumerate(sizes)]
    assert sum(any(each.flagged for each in columns) for columns in found) <= 1

    rows = mixed(300, 2)
    rows["review"] = rows.review.str.replace("word", "wort")
    assert flagged(fitted.drift(rows)) == {"review": "distribution"}


def test_new_groups_with_many_rows_each_are_no_drift():
    def shops(count, seed):
        sizes = np.random.default_rng(seed).normal(size=count).repeat(40)
        return customers(40 * count, seed).assign(shop=np.arange(count).repeat(40), area=sizes)

    fitted = model(shops(20, 0), "spend", "rmse", QUICK, group_column="shop")
    assert not any(flagged(fitted.drift(shops(10, seed))) for seed in range(1, 6))
    rows = shops(10, 1)
    assert flagged(fitted.drift(rows.assign(noise=rows.noise + 0.5))) == {"noise": "distribution"}


def test_the_year_and_month_of_later_rows_are_no_drift():
    def dated(frame):
        return frame.assign(year=frame.joined.dt.year, month=frame.joined.dt.month)

    fitted = model(dated(customers(800)), "spend", "rmse", QUICK)
    assert not flagged(fitted.drift(dated(NEW.assign(joined=pd.Timestamp("2024-05-02")))))


def test_the_file_holds_no_training_row(tmp_path):
    frame = customers()
    frame["tenure"] += np.random.default_rng(0).random(400) / 1000
    reloaded(model(frame, "spend", "rmse", QUICK), tmp_path)
    with zipfile.ZipFile(tmp_path / "model.autogrd") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    held = [
        v for v in frame.tenure if repr(v).encode() in content or np.float64(v).tobytes() in content
    ]
    assert len(held) < 20  # the ends of the range, and a few quantiles
