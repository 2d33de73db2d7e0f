import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from ranking.fitting.assembly import fit_model
from ranking.fitting.blend_prior import BlendPrior, KnownBlend
from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.budget import Budget
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.record_table import USUAL, RecordTable
from ranking.fitting.refit import refit
from ranking.fitting.settings import FitSettings
from ranking.tables import ReadOptions
from tests.ranking.fitting.fits import Expectations, customers, entries, fit, output, read

RATIOS, PAIRS = "lightgbm-on-ratios", "lightgbm-on-pairs"


def record_of(errors, seconds=None, dropped=()):
    """From each member's errors on the same rows."""
    losses = [[np.mean((a + b) ** 2) / 4 for b in errors.values()] for a in errors.values()]
    seconds = seconds or (1.0,) * len(errors)
    return BlendRecord(tuple(errors), tuple(map(tuple, losses)), seconds, True, dropped)


def where_it_helps(helper, own_share=1.0, **more):
    """All members make the same errors, except that `own_share` of the helper's are others."""
    usual, other = np.array([1.0, 1.0]), np.array([1.0, -1.0])
    own = np.sqrt(1 - own_share) * usual + np.sqrt(own_share) * other
    return record_of({n: own if n == helper else usual for n in (USUAL, RATIOS, PAIRS)}, **more)


def best(gains):
    return max(gains, key=gains.get)


def test_a_record_tells_the_loss_of_the_best_blend_of_any_members():
    random = np.random.default_rng(0)
    errors = random.normal(size=(4, 500)) + random.normal(size=500)
    found = RecordTable([record_of(dict(zip("abcd", errors, strict=True)))])
    searched = minimize(
        lambda w: np.mean((w @ errors[:3]) ** 2),
        np.ones(3) / 3,
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert np.exp(found.blend_log_losses("abc")) == pytest.approx(searched.fun**0.5, rel=2e-3)
    assert found.gains("abc")[0, :3] == pytest.approx(0, abs=1e-4)
    assert found.gains("abc")[0, 3] > 0.01


def test_a_table_expects_what_helped_on_tables_like_it():
    known = [KnownBlend(where_it_helps(RATIOS), (1 + n, None)) for n in range(5)]
    known += [KnownBlend(where_it_helps(PAIRS), (100 + n, 1)) for n in range(5)]
    assert best(BlendPrior(known, (2, None)).gains({USUAL: 1})) == RATIOS
    assert best(BlendPrior(known, (102, None)).gains({USUAL: 1})) == PAIRS


def test_the_scores_so_far_tell_which_tables_are_alike():
    def known(linear_errors, helper):
        errors = {n: np.array([1.0, -1 if n == helper else 1]) for n in (USUAL, RATIOS, PAIRS)}
        return KnownBlend(record_of(errors | {"linear": errors[USUAL] * linear_errors}), ())

    prior = BlendPrior([known(1, RATIOS), known(1.01, RATIOS), known(2, PAIRS), known(3, PAIRS)])
    assert best(prior.gains({USUAL: 5, "linear": 5.02})) == RATIOS
    assert best(prior.gains({USUAL: 5, "linear": 12})) == PAIRS


def test_a_relative_outweighs_all_other_tables_and_what_it_dropped_counts_as_no_help():
    others = [KnownBlend(where_it_helps(RATIOS), ())] * 50
    relative = record_of({USUAL: np.array([1.0, 1]), PAIRS: np.array([1.0, -1])}, dropped=(RATIOS,))
    sent = json.dumps(BlendPrior(others, (), relative).to_json(), allow_nan=False)
    gains = BlendPrior.from_json(json.loads(sent)).gains({USUAL: 1})
    assert gains[PAIRS] == pytest.approx(3 * gains[RATIOS])


def searched(record, seconds=60, rows=120):
    data, blends = read(customers(rows), "spend"), BlendPrior([KnownBlend(record, ())])
    prospects = Expectations(["lightgbm-averaged"], "regression", cost=1)
    known = PriorKnowledge(prospects, members=(USUAL,), blends=blends)
    return fit_model(data, FitSettings(), lambda _: known, Budget(seconds, 1, int))


def test_a_member_is_tried_only_if_its_gain_is_worth_its_time():
    assert set(entries(searched(where_it_helps(PAIRS)))) == {USUAL, PAIRS}
    assert set(entries(searched(where_it_helps(PAIRS, seconds=(1, 1, 500))))) == {USUAL}


@pytest.mark.slow
def test_a_larger_budget_buys_smaller_gains_and_tuned_settings_and_still_ends():
    slight = where_it_helps(PAIRS, 0.008)
    assert (
        set(entries(searched(slight, rows=1000))) == set(entries(searched(slight, 600))) == {USUAL}
    )
    long = entries(searched(slight, 600, 1000))
    assert PAIRS in long and any(name.endswith(")") for name in long) and len(long) < 13


def test_a_tuned_member_is_refitted_and_gives_no_stored_result():
    name, frame = f"{USUAL} (shallow)", customers(120)
    known = PriorKnowledge(None, members=(name,))
    outcome = fit_model(read(frame, "spend"), FitSettings(), lambda _: known, Budget(60, 1, int))
    again = refit(outcome.predictor, frame, ReadOptions("spend"), Budget(60, 1, int))
    assert [row.algorithm for row in again.report.members] == [name]
    assert again.blend.members[0].model.num_leaves == 5
    assert outcome.results() == []


def test_a_fit_leaves_a_record_of_its_members_against_the_constant_guess(churn):
    record, board = churn.predictor.report.blend_record, entries(churn)
    shares = [board[name].score / churn.predictor.report.baseline for name in record.members]
    assert np.diag(record.losses) == pytest.approx(shares, rel=0.02)
    assert not record.is_squared


@pytest.mark.slow
def test_a_derived_column_is_named_in_the_tables_terms_and_the_code_derives_it_too():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(size=(400, 3)), columns=["price", "area", "age"])
    frame["y"] = np.sin(2 * np.log(frame.price / frame.area))
    outcome = fit(frame, "y", None, ["ridge-tuned", "lightgbm-on-derived-smooth"])
    (note,) = outcome.predictor.report.notes
    assert "gained most from: price ÷ area" in note or "gained most from: area ÷ price" in note
    exec(outcome.predictor.code, names := {"frame": frame})
    assert names["model"].predict(frame) == pytest.approx(output(outcome, frame))
