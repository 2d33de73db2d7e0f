from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.imports.models import Import
from tests.portal.visitor import address_of, filled_in, rows_of, text_of

FILE = b"dataset,algorithm,metric,value\ntable-0,xgboost,accuracy,0.9\ntable-0,SVC,accuracy,%s\n"


def send(visitor, content):
    return visitor.send("/results/import/file/", "runs.csv", content)


def scores():
    return sorted(Evaluation.objects.live().values_list("value", flat=True))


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


def test_an_import_is_a_record_that_is_retracted_and_restored_as_one(owner, teammate, dataset):
    preview = send(owner, FILE % b"0.8")
    record = address_of(owner.post(preview, confirm=""))
    assert owner.get(preview).url == record  # which is where Back leads
    assert "runs.csv" in teammate.read("/imports/")
    assert teammate.post(record, reason="I doubt it").status_code == 403
    assert "Retracted 2 results" in text_of(owner.post(record, reason="The wrong file"))
    assert scores() == []
    owner.post(f"{record}restore/")
    assert scores() == [0.8, 0.9]


def test_the_preview_says_which_scores_it_corrects(owner, dataset):
    owner.post(send(owner, FILE % b"0.88"), confirm="")
    preview = send(owner, FILE % b"0.78")
    assert "0.8800 → 0.7800" in owner.read(preview)
    owner.post(preview, confirm="")
    assert scores() == [0.78, 0.9]


def test_one_of_two_datasets_of_a_name_is_chosen_in_the_preview(owner, dataset):
    twin = owner.api.add_profile(1, name="table-0")
    preview = send(owner, FILE % b"0.8")
    assert f"Number {twin}: olga" in owner.read(preview)
    owner.post(preview, **{"dataset.table-0": twin})
    owner.post(preview, **filled_in(owner.get(preview)), confirm="")
    assert set(Evaluation.objects.values_list("dataset", flat=True)) == {twin}


def test_an_unknown_name_among_several_is_pointed_at_a_dataset(owner, dataset):
    other = owner.api.add_profile(1)
    preview = send(owner, FILE % b"0.8" + b"Q3 churn,knn,accuracy,0.7\n")
    field = "named.Q3%20churn"
    assert field in filled_in(owner.get(preview))
    assert "'nonsense'" in text_of(owner.post(preview, **{field: "nonsense"}))

    owner.post(preview, **{field: "table-1"})
    owner.post(preview, **filled_in(owner.get(preview)), confirm="")

    assert Evaluation.objects.get(value=0.7).dataset_id == other


def test_a_column_is_marked_as_a_parameter_in_the_preview(owner, dataset):
    preview = send(owner, b"dataset,model,depth,accuracy\ntable-0,xgb,2,0.8\ntable-0,xgb,4,0.9\n")
    assert 'name="parameter.depth"' in owner.get(preview).text

    owner.post(preview, **{"parameter.depth": "on"})
    assert "parameter.depth" in filled_in(owner.get(preview))
    owner.post(preview, **{"parameter.depth": "on"}, confirm="")

    assert [row.parameters for row in Evaluation.objects.all()] == [{"depth": 4}, {"depth": 2}]
    assert "Under the protocol file: runs.csv" in owner.read(f"/datasets/{dataset}/")


def test_restore_is_offered_only_to_those_who_may(owner, admin, dataset):
    record = address_of(owner.post(send(owner, FILE % b"0.8"), confirm=""))
    admin.post(record, reason="A leak")

    for page in (record, f"/results/{Evaluation.objects.first().pk}/", "/results/?state=retracted"):
        offered = [">Restore" in each.client.get(page).text for each in (owner, admin)]
        assert offered == [False, True], page


def test_a_digest_that_release_1_1_stored_as_a_protocol_is_shown_as_its_file(owner, dataset):
    owner.post(send(owner, FILE % b"0.8"), confirm="")
    Evaluation.objects.update(protocol=Import.objects.get().series)

    for page in (
        f"/datasets/{dataset}/",
        "/results/",
        f"/results/{Evaluation.objects.first().pk}/",
    ):
        assert "file: runs.csv" in owner.read(page)
        assert "file-" not in owner.read(page)
