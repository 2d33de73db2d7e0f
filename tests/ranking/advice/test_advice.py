import io
import json
import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest

from ranking.advice.advice import Question
from ranking.advice.advise import advise
from ranking.advice.model import DamagedModel, RankingModel
from ranking.advice.training import train
from ranking.rankers.knowledge import Knowledge
from ranking.rankers.methods import METHODS
from ranking.results.result import Status
from ranking.results.standings import Standing
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task
from tests.ranking.worlds import ACCURACY, FAMILIES, boards, from_scores, names, profile, two_kinds


def measured(**scores):
    return boards({name.replace("_", "-"): value for name, value in scores.items()})


@pytest.mark.parametrize("method", METHODS)
def test_every_method_ranks_both_levels_best_first(model, method):
    advice = advise(model, profile("bumpy"), Question(method))

    assert set(names(advice.algorithms)) == set(FAMILIES)
    assert set(names(advice.families)) == set(FAMILIES.values())
    for picks in (advice.algorithms, advice.families):
        assert [p.score for p in picks] == sorted((p.score for p in picks), reverse=True)
    assert json.loads(json.dumps(asdict(advice), allow_nan=False))["method"] == method


def test_advice_says_what_drove_it_and_gives_its_context(model):
    advice = advise(model, profile("bumpy"))

    assert advice.algorithms[0].name == "xgboost-deep"
    assert advice.algorithms[0].fit_seconds == pytest.approx(20)
    assert advice.algorithms[-1].expected_regret == pytest.approx(1 / 3, abs=0.05)
    assert advice.drivers[0].source == "probes"
    assert "deep boosting" in advice.drivers[0].text
    assert {neighbour.winner for neighbour in advice.similar} == {"xgboost-deep"}
    assert advice.record.regret_at_1 < advice.record.average_regret_at_1
    assert (advice.enough_evidence, advice.warnings) == (True, ())


def test_the_papers_ranker_is_driven_by_the_embedding_alone(model):
    sources = {d.source for d in advise(model, profile("bumpy"), Question("autogrd")).drivers}

    assert "embedding" in sources
    assert sources <= {"embedding", "record"}


def test_only_rules_that_passed_validation_are_offered(model):
    def offered(by):
        return [rule for kind in ("flat", "bumpy") for rule in advise(by, profile(kind)).rules]

    failed = [
        replace(split, rules=tuple(replace(rule, passed=False) for rule in split.rules))
        for split in model.splits
    ]

    assert len(model.splits) == len(FAMILIES) - 1
    assert offered(model)
    assert not offered(replace(model, splits=tuple(failed)))


def test_a_datasets_own_results_overrule_the_prediction(model):
    known = measured(knn_close=0.99, xgboost_deep=0.7)

    advice = advise(model, profile("bumpy"), known=known)

    assert (advice.algorithms[0].name, advice.algorithms[0].measured) == ("knn-close", 0.99)
    assert advice.families[0].name == "nearest-neighbors"
    assert advice.drivers[0].source == "results"
    assert not {"knn-close", "xgboost-deep"} & set(advice.try_next)


def test_an_algorithm_known_only_on_this_dataset_is_ranked(model):
    known = measured(in_house=0.99, xgboost_deep=0.9)

    advice = advise(model, profile("bumpy"), known=known, families={"in-house": "other"})

    assert (advice.algorithms[0].name, advice.algorithms[0].code) == ("in-house", None)
    assert advice.families[0].name == "other"


def test_what_failed_on_this_dataset_comes_last(model):
    known = {"cv": [Standing("xgboost-deep", None, Status.TIMEOUT, 1, 1)]}

    last = advise(model, profile("bumpy"), known=known).algorithms[-1]

    assert (last.name, last.status, last.measured) == ("xgboost-deep", "timeout", None)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (Question(interpretable=True), {"logistic-ridge", "lda-shrinkage"}),
        (Question(max_fit_seconds=1), set(FAMILIES) - {"xgboost-deep"}),
        (Question(families=("SVM", "boosting")), {"svm-rbf-soft", "xgboost-deep"}),
        (Question(top=1), {"xgboost-deep"}),
        (Question(max_fit_seconds=0.001), set()),
    ],
)
def test_filters_narrow_the_algorithms_and_the_families(model, question, expected):
    advice = advise(model, profile("bumpy"), question)

    assert set(names(advice.algorithms)) == expected
    assert set(names(advice.families)) == {FAMILIES[name] for name in expected}


def test_a_huge_table_draws_a_warning_and_nothing_that_cannot_run_on_it(model):
    advice = advise(model, profile("flat", rows=5_000_000))

    assert "5,000,000 rows" in advice.warnings[0]
    assert not {"svm-rbf-soft", "knn-close"} & set(names(advice.algorithms))


@pytest.mark.parametrize("question", [Question("magic"), Question(families=("trees",))])
def test_an_unknown_name_is_refused_with_the_choices(model, question):
    with pytest.raises(InputError, match=r"Use (one|any) of"):
        advise(model, profile("flat"), question)


@pytest.mark.parametrize("count", [0, 1, 3])
@pytest.mark.parametrize("method", ["auto", "autogrd"])
def test_with_too_little_evidence_the_answer_says_what_would_help(count, method):
    stored = train(two_kinds(count), ACCURACY).to_bytes()

    advice = advise(RankingModel.from_bytes(stored), profile("flat"), Question(method))

    assert not advice.enough_evidence
    assert "Submit results" in advice.notes[0]
    assert bool(advice.algorithms) == (count > 0)


def test_results_within_one_family_still_give_advice():
    knowledge = replace(from_scores([{"a": 0.9, "b": 0.8}] * 2), families={"a": "svm", "b": "svm"})

    advice = advise(train(knowledge, ACCURACY), profile("flat"))

    assert (names(advice.algorithms), names(advice.families)) == (["a", "b"], ["svm"])


def test_a_metric_with_little_evidence_borrows_and_says_so(knowledge):
    cost = Metric("cost", Task.CLASSIFICATION, higher_is_better=False, minimum=0)

    advice = advise(train(knowledge, cost, contest=False), profile("bumpy"))

    assert advice.algorithms[0].name == "xgboost-deep"
    assert "borrows from accuracy" in advice.notes[0]


@pytest.mark.slow
def test_a_small_contribution_is_a_quick_refit_and_a_large_one_a_contest(model):
    small = train(two_kinds(41), ACCURACY, model)
    large = train(two_kinds(9), ACCURACY, small)

    assert (small.contested, small.datasets, small.reports) == (False, 41, model.reports)
    assert (large.contested, large.reports["family"].datasets) == (True, 9)


def test_a_model_does_not_depend_on_the_order_of_the_knowledge(knowledge, model):
    backwards = Knowledge(
        knowledge.datasets[::-1], dict(reversed(knowledge.boards.items())), knowledge.families
    )

    again = train(backwards, ACCURACY, model)

    assert advise(again, profile("flat")) == advise(model, profile("flat"))


def test_damaged_bytes_and_pickles_are_refused(model):
    stored, pickled_array = model.to_bytes(), io.BytesIO()
    np.savez(pickled_array, index=np.array([{}], object))
    flipped = stored[:200] + bytes([stored[200] ^ 1]) + stored[201:]

    for data in (b"", stored[:-50], flipped, pickle.dumps(model.metric), pickled_array.getvalue()):
        with pytest.raises(DamagedModel):
            RankingModel.from_bytes(data)
