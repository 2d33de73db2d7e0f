from autogrd_kb.evaluations.models import Evaluation
from tests.portal.visitor import rows_of, text_of

FILE = b"dataset,algorithm,metric,value\ntable-0,xgboost,accuracy,0.9\ntable-0,SVC,accuracy,%s\n"


def send(visitor, dataset, **fields):
    result = {"algorithm": "xgboost", "metric": "accuracy", "value": 0.9, "status": "ok"}
    return visitor.post("/results/new/", **{"dataset": dataset, "key": "k", **result, **fields})


def test_a_form_sent_twice_stores_one_result(teammate, dataset):
    page = text_of(send(teammate, "table-0", params='{"max_depth": 4}'))
    assert "Stored 1 result" in page
    send(teammate, "table-0", params='{"max_depth": 4}')
    stored = Evaluation.objects.get()
    assert (stored.dataset_id, stored.submitter, stored.value) == (dataset, teammate.user, 0.9)
    assert stored.parameters == {"max_depth": 4}


def test_a_refusal_stands_beside_its_field(owner, dataset):
    for field, fields in {
        "value": {"value": 93},
        "dataset": {"dataset": "unheard of"},
        "params": {"params": "[1]"},
    }.items():
        response = send(owner, **{"dataset": dataset} | fields)
        assert f'id="id_{field}_error"' in response.text
    assert "send 0.93" in text_of(send(owner, dataset, value=93))
    assert not Evaluation.objects.exists()


def test_results_that_disagree_or_look_too_good_are_flagged(owner, dataset):
    send(owner, dataset, value=0.6, key="a")
    assert "Disagrees with a repeat" in text_of(send(owner, dataset, value=0.8, key="b"))
    assert "Looks too good" in text_of(send(owner, dataset, algorithm="knn", value=1, key="c"))
    assert len(owner.download("/results/", state="flagged")) == 3
    assert "knn Flagged" in owner.read(f"/datasets/{dataset}/")


def test_an_import_shows_its_mapping_and_errors_before_storing_anything(owner, dataset):
    preview = owner.send("/results/import/file/", "runs.csv", FILE % b"7")
    page = owner.read(preview)
    assert "1 problem" in page
    assert "Where each field comes from" in page
    [problem] = rows_of(owner.post(preview, problems=""))
    assert (problem["row"], problem["field"]) == ("3", "value")
    assert "1 problem" in text_of(owner.post(preview, confirm=""))
    assert not Evaluation.objects.exists()


def test_an_import_takes_what_the_file_lacks_from_the_form(owner, dataset):
    preview = owner.send("/results/import/file/", "runs.csv", b"model,got\nxgboost,91\nSVC,85\n")
    stated = {"dataset": "table-0", "metric": "accuracy", "column_value": "got", "percent": "on"}
    assert "2 new results" in text_of(owner.post(preview, **stated))
    assert not Evaluation.objects.exists()
    assert "Stored 2 results" in text_of(owner.post(preview, **stated, confirm=""))
    assert sorted(Evaluation.objects.values_list("value", flat=True)) == [0.85, 0.91]


def test_retracting_needs_a_reason_and_ones_own_result(owner, teammate, dataset):
    owner.api.submit(dataset, {"svm": 0.8, "knn": 0.7})
    page = f"/results/retract/?id={Evaluation.objects.get(algorithm__name='svm').pk}"
    assert teammate.post(page, reason="I doubt it").status_code == 403
    assert "This field is required" in text_of(owner.post(page, reason=" "))
    assert Evaluation.objects.live().count() == 2
    assert "Retracted olga: A leak" in text_of(owner.post(page, reason="A leak"))
    assert Evaluation.objects.live().get().algorithm.name == "knn"


def test_retracting_all_that_match_spares_others_results_and_later_ones(owner, teammate, dataset):
    owner.api.submit(dataset, {"svm": 0.8, "knn": 0.7}, protocol="leaky")
    owner.api.submit(dataset, {"svm": 0.8}, protocol="sound")
    teammate.api.submit(dataset, {"lda": 0.8}, protocol="leaky")
    page = "/results/retract/?matching=1&q=leaky"
    newest = owner.client.get(page).context["newest"]
    owner.api.submit(dataset, {"mlp": 0.8}, protocol="leaky")
    assert "Retracted 2 results" in text_of(owner.post(page, reason="A leak", newest=newest))
    left = Evaluation.objects.live().values_list("algorithm__name", "protocol")
    assert set(left) == {("svm", "sound"), ("lda", "leaky"), ("mlp", "leaky")}


def test_lists_and_counts_show_a_result_as_soon_as_it_is_stored(owner, viewer, dataset):
    assert "0 results" in viewer.read("/")
    assert "No results here" in viewer.read("/results/")
    owner.api.submit(dataset, {"svm": 0.8})
    assert "1 result " in viewer.read("/")
    assert "0.8000" in viewer.read("/results/")


def test_an_export_keeps_numbers_and_disarms_formulas(owner):
    dataset = owner.api.add_profile(task="regression", name="=SUM(A1)")
    owner.api.submit(dataset, {"svm": -0.5}, metric="r2", protocol="@naïve")
    [row] = owner.download("/results/")
    assert (row["dataset"], row["protocol"], row["value"]) == ("'=SUM(A1)", "'@naïve", "-0.5")
