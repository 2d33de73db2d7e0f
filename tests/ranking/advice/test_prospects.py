import json

import pytest

from ranking.advice.advise import advise
from ranking.advice.relatives import Relative
from ranking.advice.search_prior import SearchPrior
from ranking.profiles.profile import Profile
from ranking.vocabulary.tasks import Task
from tests.ranking.worlds import FAMILIES, boards, profile

BARE = Profile(Task.CLASSIFICATION, 500, 10, 2)


def test_prospects_agree_with_the_advice(model):
    prospects, advice = SearchPrior.of(model, profile("bumpy")), advise(model, profile("bumpy"))

    assert tuple(prospects.order()[:2]) == advice.try_next[:2]
    for pick in advice.algorithms:
        assert prospects.seconds(pick.name) == pick.fit_seconds
        assert prospects.expected_regret(pick.name) == pytest.approx(pick.expected_regret, abs=1e-6)


def test_without_probes_two_scores_tell_what_to_try_next(model):
    prospects = SearchPrior.of(model, BARE)

    flat = prospects.given({"lda-shrinkage": 0.88, "random-forest-calibrated": 0.74})
    bumpy = prospects.given({"lda-shrinkage": 0.72, "random-forest-calibrated": 0.88})

    assert (flat.order()[0], bumpy.order()[0]) == ("logistic-ridge", "xgboost-deep")
    assert max(flat.gains(), key=flat.gains().get) == "logistic-ridge"
    assert flat.order(["knn-close", "lda-shrinkage", "unheard-of"]) == ["knn-close"]


def test_one_score_or_a_new_name_is_taken_in(model):
    prospects = SearchPrior.of(model, BARE)

    for scores in ({"knn-close": 0.6}, {"ours": 0.9}, {"ours": 0.9, "knn-close": 0.6}):
        assert set(prospects.given(scores).order()) == FAMILIES.keys() - scores.keys()


def test_prospects_survive_json_with_the_winner_on_a_relative(model):
    january = Relative("january", BARE, boards({"ours": 0.99, "xgboost-deep": 0.9}))
    prospects = SearchPrior.of(model, profile("bumpy"), relatives=[january])

    sent = SearchPrior.from_json(json.loads(json.dumps(prospects.to_json(), allow_nan=False)))

    assert sent.order()[:2] == ["ours", "xgboost-deep"]
    scores = {"ours": 0.8, "svm-rbf-soft": 0.85}
    assert sent.given(scores).gains() == pytest.approx(prospects.given(scores).gains(), abs=1e-3)
