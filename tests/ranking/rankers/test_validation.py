from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from ranking.rankers.average import AverageRanker
from ranking.rankers.evidence import gather
from ranking.rankers.registry import RANKERS
from ranking.rankers.validation import study
from ranking.rankers.validation.comparison import run_contest
from ranking.rankers.validation.measures import judge, summarise
from ranking.vocabulary.errors import InputError
from tests.ranking.frames import shaped
from tests.ranking.worlds import ACCURACY, from_scores, two_kinds


def contest(evidence, *methods):
    return run_contest(evidence, {m: RANKERS[m] for m in methods}, "accuracy", "algorithm", 5)


def test_measures_equal_those_worked_by_hand():
    boards = [{"a": 0.8, "b": 1.0, "c": 0.5, "d": 0.6}, {"b": 0.5, "c": 0.5, "d": 0.4}]
    evidence = gather(from_scores(boards), ACCURACY)
    predicted = np.array([[4, 1, 3, 2], [4, 1, 3, 2]])  # a, c, d, b; a did not run on the second

    measures = summarise(judge(predicted, evidence), evidence, np.ones(2, bool))

    assert (measures.rmv_at_1, measures.rmv_at_3) == pytest.approx((90, 90))
    assert (measures.best_share, measures.mrr) == (0.5, (1 / 4 + 1) / 2)
    assert measures.top_k[3] == 100
    by_scipy = [spearmanr([4, 1, 3, 2], [0.8, 1, 0.5, 0.6]), spearmanr([1, 3, 2], [0.5, 0.5, 0.4])]
    assert measures.spearman == pytest.approx(np.mean([found.statistic for found in by_scipy]))


def test_a_real_pattern_beats_the_average_ranking_significantly():
    report = contest(gather(two_kinds(30), ACCURACY), "auto", "average", "random-forest")

    auto, average = report.methods["auto"], report.methods["average"]
    assert auto.intervals["regret_at_1"][1] < average.intervals["regret_at_1"][0]
    assert report.wilcoxon_p["auto"] < 0.01
    assert report.friedman_p < 0.01
    assert list(report.by_size) == ["300 to 1,999 rows"]
    assert list(report.by_origin) == ["team"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "knn+hmr", "art+hmr", "autogrd"])
def test_shuffled_results_show_no_gain_over_the_average_ranking(method):
    evidence = gather(two_kinds(80), ACCURACY)
    shuffled = np.random.default_rng(0).permutation(len(evidence))
    evidence = replace(evidence, features=evidence.features[shuffled])

    found = contest(evidence, method, "average").methods

    assert found[method].spearman <= found["average"].spearman + 0.05
    assert found[method].regret_at_1 >= 0.8 * min(found["average"].regret_at_1, 5.5)  # the SVM's


def test_no_fit_sees_a_relative_of_the_datasets_that_it_is_scored_on():
    knowledge = two_kinds(30)
    datasets = [replace(d, group=f"group-{n % 7}") for n, d in enumerate(knowledge.datasets)]
    evidence = gather(replace(knowledge, datasets=datasets), ACCURACY)
    absent = []

    def spy(training):
        assert all(
            (training.groups == g).sum() == (evidence.groups == g).sum() for g in training.groups
        )
        absent.extend(set(evidence.keys) - set(training.keys))
        return AverageRanker.fit(training)

    run_contest(evidence, {"spy": spy}, "accuracy", "algorithm", 5)

    assert sorted(absent) == sorted(evidence.keys)


@pytest.fixture
def files(tmp_path):
    index, results = ["name,file,task,target,group"], ["dataset,algorithm,metric,value"]
    for number in range(3):
        shaped(lambda a, *_: a > 0, 40 + number).to_csv(tmp_path / f"{number}.csv", index=False)
        index.append(f"t{number},{number}.csv,classification,y,g{number}")
        results += [f"t{number},xgboost,accuracy,0.8", f"t{number},SVC,accuracy,0.6"]
    (tmp_path / "index.csv").write_text("\n".join(index))
    (tmp_path / "results.csv").write_text("\n".join(results))
    return tmp_path / "index.csv", tmp_path / "results.csv"


def test_files_are_validated_and_their_profiles_cached(files, tmp_path, monkeypatch):
    options = {"level": "family", "methods": ["average", "knn"], "cache": tmp_path / "cache"}
    report = study.validate_files(*files, **options)
    monkeypatch.delattr(study, "compute_profile")

    assert (report.datasets, report.methods["knn"].rmv_at_1) == (3, 100)
    assert study.validate_files(*files, **options) == report


def test_a_metric_that_the_results_lack_is_refused(files):
    with pytest.raises(InputError, match="Use one of: accuracy"):
        study.validate_files(*files, level="family", methods=["auto"], metric="log_loss")
