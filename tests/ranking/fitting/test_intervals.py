import pickle

import numpy as np
import pandas as pd
import pytest

import autogrd
from autogrd import InputError
from tests.ranking.fitting.fits import customers, model, reloaded


def prices(rows, seed):
    """The noise is skewed, grows with the price, and is four times as large at auctions."""
    random = np.random.default_rng(seed)
    area, auction = random.uniform(1, 5, rows), random.random(rows) < 0.3
    noise = area * np.where(auction, 4, 1) * (random.exponential(size=rows) - 1)
    return pd.DataFrame({"area": area, "auction": auction, "price": 10 * area + noise})


def covered(fitted, rows, target, coverage=0.9):
    low, high = fitted.predict_interval(rows, coverage).T
    return (low <= rows[target]) & (rows[target] <= high)


def test_intervals_cover_every_fifth_and_widen_where_the_noise_is(tmp_path):
    fitted, rows = model(prices(3000, 0), "price", "rmse", ["lightgbm-smooth"]), prices(5000, 1)
    loaded = reloaded(fitted, tmp_path)
    bounds, predicted = loaded.predict_interval(rows), loaded.predict(rows)
    np.testing.assert_array_equal(bounds, fitted.predict_interval(rows))
    assert ((bounds[:, 0] <= predicted) & (predicted <= bounds[:, 1])).all()
    inside, widths = covered(loaded, rows, "price"), pd.Series(np.ptp(bounds, axis=1))
    assert 0.87 <= inside.mean() <= 0.93
    assert inside.groupby(pd.qcut(predicted, 5)).mean().min() >= 0.83
    assert inside.groupby(rows.auction).mean().min() >= 0.85
    assert widths[rows.auction].mean() > 3 * widths[~rows.auction].mean()
    assert widths.mean() < 3 * 1.9 * np.log(19)  # between the true 5% and 95% quantiles
    assert covered(loaded, rows, "price", 0.5).mean() == pytest.approx(0.5, abs=0.04)


def test_an_amount_that_is_often_zero_has_no_negative_bound():
    frame = customers(600)
    frame["spend"] = frame.spend.clip(lower=0)
    assert model(frame, "spend", "rmse", ["additive-rich"]).predict_interval(frame).min() == 0


@pytest.mark.slow
def test_known_entities_get_narrower_intervals_than_new_ones():
    def visits(patients, seed):
        random = np.random.default_rng(seed)
        levels = np.random.default_rng(9).normal(0, 5, 400)
        ids, dose = random.choice(patients, 1200), random.normal(size=1200)
        columns = {"patient_id": [f"p{n}" for n in ids], "dose": dose}
        return pd.DataFrame(columns | {"y": levels[ids] + dose + random.normal(size=1200)})

    fitted = model(visits(range(100), 0), "y", "rmse", ["lightgbm-smooth"])
    known, new = visits(range(100), 1), visits(range(100, 400), 2)
    with pytest.warns(UserWarning, match="unseen"):
        assert covered(fitted, new, "y").mean() > 0.8
    assert 0.85 < covered(fitted, known, "y").mean() < 0.97


def test_what_cannot_be_promised_is_refused(saved_churn, saved_spend):
    rows, loaded = customers(5), autogrd.load(saved_spend)
    with pytest.raises(InputError, match="regression"):
        autogrd.load(saved_churn).predict_interval(rows)
    with pytest.raises(InputError, match=r"such as 0\.9"):
        loaded.predict_interval(rows, 90)
    with pytest.raises(InputError, match="needs 19,999 held-out rows"):
        loaded.predict_interval(rows, 0.9999)
    assert loaded.predict_interval(rows[:0]).shape == (0, 2)


def test_a_pickle_has_the_intervals_and_not_the_rows_behind_them():
    fitted = pickle.loads(pickle.dumps(model(customers(60), "spend", "rmse", ["additive-rich"])))
    assert fitted._predictor.residuals is None
    assert covered(fitted, customers(300, 1)[:60], "spend").mean() > 0.75
