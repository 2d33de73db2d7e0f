from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest

import autogrd
from autogrd import InputError
from ranking.fitting import explanation
from tests.ranking.fitting.fits import customers, model

NEW = customers(30, seed=1).set_axis(range(100, 130))


def exact_shapley(predict, rows, background):
    """From the definition: every coalition, against every background row."""
    names, worth = list(rows), {}
    for taken in product([False, True], repeat=len(names)):
        mixed = background.iloc[np.tile(np.arange(len(background)), len(rows))].copy()
        for name in np.compress(taken, names):
            mixed[name] = rows[name].to_numpy().repeat(len(background))
        worth[taken] = predict(mixed).reshape(len(rows), -1).mean(axis=1)
    return pd.DataFrame(
        {
            name: sum(
                (worth[(*taken[:n], True, *taken[n + 1 :])] - value)
                / (len(names) * comb(len(names) - 1, sum(taken)))
                for taken, value in worth.items()
                if not taken[n]
            )
            for n, name in enumerate(names)
        },
        rows.index,
    )


def error(found, exact):
    return np.linalg.norm(found[list(exact)] - exact) / np.linalg.norm(exact)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_reasons_are_close_to_exact_shapley_values_and_sum_to_the_probability(saved_churn):
    loaded = autogrd.load(saved_churn)
    names, training = list(loaded.feature_names_in_), customers(1500)

    def chance(rows):
        return loaded.predict_proba(rows)[:, 1]

    found = loaded.explain(NEW)
    assert list(found) == ["baseline", *names]
    np.testing.assert_allclose(found.sum(axis=1), chance(NEW), atol=1e-12)
    assert found.baseline.iloc[0] == pytest.approx(chance(training).mean(), abs=0.02)
    assert error(found[:3], exact_shapley(chance, NEW[names][:3], training[names])) < 0.05
    few = training[names][::150]
    assert error(loaded.explain(NEW, background=few), exact_shapley(chance, NEW[names], few)) < 0.03


def test_a_rows_reasons_do_not_depend_on_the_rows_beside_it(saved_spend, monkeypatch):
    loaded = autogrd.load(saved_spend)
    together = loaded.explain(NEW[:6])
    np.testing.assert_allclose(together.sum(axis=1), loaded.predict(NEW[:6]), atol=1e-12)
    monkeypatch.setattr(explanation, "_CELLS_AT_ONCE", 1100)
    pd.testing.assert_frame_equal(loaded.explain(NEW[3:6]), together[3:])
    assert list(loaded.explain(NEW[:0])) == list(together)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_many_classes_text_unseen_levels_and_a_column_named_baseline():
    frame = customers().rename(columns={"noise": "baseline"})
    frame["left"] = pd.cut(frame.spend, [-99, -1, 1, 99], labels=["low", "mid", "top"]).astype(str)
    frame["note"] = [f"a {kind} customer of {n} days" for n, kind in enumerate(frame.plan)]
    fitted = model(frame, "left", "log_loss", ["additive-rich"], column_types={"note": "text"})
    rows = frame[:4].assign(plan=["new", None, "pro", "new"], note=[None, "odd", "", "a pro"])
    chances, found = fitted.predict_proba(rows), fitted.explain(rows)
    assert "baseline (input)" in found
    np.testing.assert_allclose(found.sum(axis=1), chances.max(axis=1), atol=1e-9)
    np.testing.assert_allclose(fitted.explain(rows, "mid").sum(axis=1), chances[:, 1], atol=1e-9)
    with pytest.raises(InputError, match="not a class"):
        fitted.explain(rows, "middle")


def test_top_reasons_are_the_largest_in_either_direction():
    explained = pd.DataFrame({"baseline": [9, 9], "a": [1, 0], "b": [-3, 1], "c": [2, 5]})
    assert explanation.top_reasons(explained, 2).to_numpy().tolist() == [
        ["b", -3, "c", 2],
        ["c", 5, "b", 1],
    ]
