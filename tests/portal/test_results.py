from dataclasses import replace

import pytest

from autogrd_kb.advice.starter import include_starter
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.portal.forms.pasted import FoldsField, ParametersField
from ranking.starter.pack import load_pack
from tests.portal.visitor import address_of, column, filled_in, text_of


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
    page = "/results/retract/?matching=1&search=leaky"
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


@pytest.mark.parametrize(
    "typed",
    [
        '{"depth": 4, "loss": "l1", "early": null}',
        "{'depth': 4, 'loss': 'l1', 'early': None,}",
        "depth=4, loss='l1',\nearly=None",
        "{“depth”: 4, “loss”: “l1”, “early”: null}",
    ],
)
def test_parameters_are_read_as_people_paste_them(typed):
    assert ParametersField().clean(typed) == {"depth": 4, "loss": "l1", "early": None}


@pytest.mark.parametrize(
    "typed",
    [
        "0.8,0.75",
        "0,8; 0,75",
        "0.8\t0.75",
        "array([0.8 , 0.75])",
        "[np.float64(0.8), np.float64(0.75)]",
    ],
)
def test_fold_scores_are_read_as_people_paste_them(typed):
    assert FoldsField().clean(typed) == [0.8, 0.75]


def test_a_protocol_in_another_letter_case_joins_the_one_on_offer(owner, dataset):
    send(owner, dataset, protocol="5-Fold", key="a")
    assert owner.get("/results/new/").context["protocols"] == ["5-Fold"]
    send(owner, dataset, protocol="5-fold", algorithm="svm", key="b")
    assert column(owner.download(f"/datasets/{dataset}/"), "protocol") == ["5-Fold"] * 2


def test_a_score_is_corrected_in_one_step_and_keeps_its_story(owner, teammate, dataset):
    send(owner, dataset, value="", folds="0.87, 0.89", tags="Tuned", url="https://runs.test/7")
    Evaluation.objects.update(note="On GPU")
    page = f"/results/{Evaluation.objects.get().pk}/"
    assert teammate.post(f"{page}correct/", value=0.5).status_code == 403
    assert "send 0.78" in text_of(owner.post(f"{page}correct/", value=78))
    corrected = owner.post(f"{page}correct/", value=0.78, reason="A typo")
    assert "An earlier score of 0.8800 Run https://runs.test/7 Tags tuned Note On GPU" in text_of(
        corrected
    )
    assert "A typo 0.7800" in text_of(corrected)
    assert "This score was corrected to 0.7800" in teammate.read(page)

    story = f"{address_of(corrected)}story/"
    assert 'id="id_url_error"' in owner.post(story, url="javascript:void(0)").text
    owner.post(story, url="", tags="final", note="")
    assert column(owner.download("/results/", tag="Final"), "value") == ["0.78"]


def test_results_sort_by_score_and_filter_by_author_parameter_and_date(owner, teammate, dataset):
    owner.api.submit(dataset, {"svm": 0.3, "knn": 0.5}, metric="log_loss", params={"C": 1})
    teammate.api.submit(dataset, {"lda": 0.4}, metric="log_loss", params={"C": 10})

    def shown(**filters):
        return [row.algorithm.name for row in owner.get("/results/", **filters).context["page"]]

    assert shown(ordering="score") == ["svm", "lda", "knn"]
    assert shown(author="Tom") == shown(param="C=10") == ["lda"]
    assert (len(shown(since="2001-01-01")), shown(until="2001-01-01")) == (3, [])


@pytest.mark.slow
def test_retracting_the_starter_packs_results_comes_with_a_warning_and_a_way_back(admin, dataset):
    pack = load_pack()
    include_starter(None, replace(pack, tables=pack.tables[:2]))
    admin.api.submit(dataset, {"random-forest": 0.9})
    everything, page = (
        Evaluation.objects.live().count(),
        "/results/retract/?matching=1&search=forest",
    )
    assert "are the starter pack's" in text_of(admin.client.get(page))
    assert "Retracted 1 result." in text_of(admin.post(page, reason="Mine", spare_starter=""))

    undo = admin.post(page, reason="All of them").redirect_chain[-1][0].partition("?")[2]
    assert Evaluation.objects.live().count() < everything - 1
    admin.post(f"/results/restore/?{undo}")
    assert Evaluation.objects.live().count() == everything - 1
    admin.post("/results/restore/?matching=1&state=retracted")
    assert Evaluation.objects.live().count() == everything


@pytest.mark.parametrize("from_dataset", [True, False])
def test_a_winner_sent_with_the_forms_defaults_is_the_champion(owner, dataset, from_dataset):
    owner.api.submit(dataset, {"svm": 0.8, "knn": 0.7}, metric="roc_auc", protocol="autogrd-cv")
    owner.api.submit(dataset, {"svm": 0.8}, metric="roc_auc", protocol="newer")
    if from_dataset:
        path, typed = f"/results/new/?dataset={dataset}", {}
        form = owner.client.get(path)
        assert form.context["protocols"] == ["autogrd-cv", "newer"]
        assert "the workers' cross-validation" in text_of(form)
    else:
        path, typed = "/results/new/", {"dataset": "table-0", "metric": "roc_auc"}

    owner.post(
        path, **filled_in(owner.client.get(path)) | typed | {"algorithm": "mlp", "value": 0.9}
    )

    assert owner.api.read(f"datasets/{dataset}/best/")["algorithm"] == "mlp"


def test_parameters_are_pasted_as_numpy_and_scikit_learn_print_them(owner, dataset):
    pasted = (
        "{'eta': np.float64(0.1), 'missing': nan, 'top': -np.inf, 'sizes': array([8, 4]), "
        "'word': 'np.float64(nan)', 'bias': np.True_, 'base': SVC(C=2)}"
    )
    send(owner, dataset, params=pasted)
    assert Evaluation.objects.get().parameters == {
        **{"eta": 0.1, "missing": "nan", "top": "-inf", "sizes": [8, 4]},
        **{"word": "np.float64(nan)", "bias": True, "base": "SVC(C=2)"},
    }
    assert "plain values" in text_of(send(owner, dataset, params="{'a': open('x')}"))
