"""Importing again: what is new, what is a correction and what is a repeat."""

from hashlib import sha256

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from autogrd_kb.evaluations.models import Evaluation, Event, Source
from autogrd_kb.evaluations.store import store
from autogrd_kb.imports.models import Import
from autogrd_kb.imports.retention import prune
from ranking.results.result import Result
from tests.server.cast import expect, result

FIRST = ["xgb,0.88", "svm,0.8", "knn,0.7"]
CORRECTED = ["xgb,0.78", *FIRST[1:]]


def send(person, rows, name="results.csv", header="algorithm,accuracy", **fields):
    content = "\n".join([header, *rows]).encode()
    fields = ({} if "dataset" in header else {"dataset": "table-0"}) | fields
    response = person.post_file("evaluations/import/", name, content, **fields)
    assert response.status_code in (200, 201), response.content
    return response.json()


def counts(reply):
    return reply["created"], reply["repeated"], reply["superseded"]


def retract(person, imported):
    reply = person.post(f"imports/{imported['id']}/retract/", {"reason": "a test"})
    return expect(reply, 200)["retracted"]


def protocols(person):
    return {row["protocol"] for row in person.list("evaluations/")}


def boards(person, dataset):
    return [
        {each["algorithm"]: each["value"] for each in board["standings"]}
        for board in person.list(f"datasets/{dataset}/leaderboard/")
    ]


@pytest.mark.parametrize("name", ["results.csv", "results (1).csv"])
def test_a_grown_file_adds_its_new_rows_to_the_same_comparison(owner, teammate, dataset, name):
    first = send(owner, FIRST)

    again = send(teammate, ["mlp,0.6", *reversed(FIRST)], name)

    assert counts(again) == (1, 3, 0)
    assert again["ids"][1:] == first["ids"][::-1]
    assert boards(owner, dataset) == [{"xgboost": 0.88, "svm": 0.8, "knn": 0.7, "mlp": 0.6}]


def test_another_file_is_another_protocol_though_one_score_coincides(owner, dataset):
    send(owner, FIRST)

    assert counts(send(owner, ["xgb,0.5", "svm,0.6", "knn,0.7"], "holdout.csv")) == (3, 0, 0)
    assert len(boards(owner, dataset)) == 2


@pytest.mark.parametrize("fields", [{}, {"protocol": "cv5"}], ids=["unnamed", "named"])
@pytest.mark.parametrize("name", ["results.csv", "results-v2.csv"])
def test_a_corrected_score_supersedes_and_the_preview_says_so(
    owner, teammate, dataset, name, fields
):
    send(owner, FIRST, **fields)

    preview = send(teammate, CORRECTED, name, dry_run=True, **fields)
    assert [(row["fate"], row["old_value"]) for row in preview["preview"][:2]] == [
        ("supersedes", 0.88),
        ("repeated", None),
    ]
    assert "from 0.88 to 0.78" in preview["warnings"][0]
    assert boards(owner, dataset)[0]["xgboost"] == 0.88

    assert counts(send(teammate, CORRECTED, name, **fields)) == (1, 2, 1)
    assert boards(owner, dataset) == [{"xgboost": 0.78, "svm": 0.8, "knn": 0.7}]


def test_a_file_takes_back_its_correction_but_a_stale_copy_does_not(owner, dataset):
    send(owner, FIRST)
    send(owner, CORRECTED)

    assert counts(send(owner, FIRST, "old copy.csv")) == (0, 3, 0)
    assert counts(send(owner, FIRST)) == (1, 2, 1)
    assert boards(owner, dataset)[0]["xgboost"] == 0.88


def test_real_repeats_stay_repeats(owner, dataset):
    send(owner, ["xgb,0.88", "xgb,0.88"], protocol="cv5")

    assert counts(send(owner, ["xgb,0.88"] * 3 + ["xgb,0.78"], protocol="cv5")) == (2, 2, 0)
    elsewhere = send(owner, ["xgb,0.6"], "rerun.csv", protocol="cv5")
    assert counts(elsewhere) == (1, 0, 0)
    assert "count as repeats" in elsewhere["warnings"][0]


def test_seeds_say_which_run_was_corrected(owner, dataset):
    header = "algorithm,seed,accuracy"
    send(owner, ["xgb,1,0.8", "xgb,2,0.9"], header=header)

    assert counts(send(owner, ["xgb,2,0.7", "xgb,3,0.8"], header=header)) == (2, 0, 1)
    assert sorted(row["value"] for row in owner.list("evaluations/")) == [0.7, 0.8, 0.8]


@pytest.mark.parametrize(
    ("name", "changed", "superseded"), [("results.csv", "repeats", 0), ("b.csv", "corrections", 1)]
)
def test_the_sender_can_say_what_changed_scores_are(owner, dataset, name, changed, superseded):
    send(owner, ["xgb,0.88"])

    assert counts(send(owner, ["xgb,0.78"], name, changed=changed)) == (1, 0, superseded)
    assert len(boards(owner, dataset)) == 1


def test_results_imported_with_no_record_are_recognised(owner, dataset):
    old = [("xgboost", 0.88), ("svm", 0.8)]
    protocol = "file-0123456789ab"
    results = [Result(dataset, name, "accuracy", value, protocol=protocol) for name, value in old]
    for pk in store(owner.user, results, source=Source.IMPORTED).ids:
        Event.objects.create(evaluation_id=pk, dataset_id=dataset, kind="added")

    assert counts(send(owner, CORRECTED)) == (2, 1, 1)
    assert set(Evaluation.objects.values_list("protocol", flat=True)) == {protocol}


def test_an_import_is_retracted_and_restored_as_one(owner, teammate, dataset):
    send(owner, FIRST)
    second = send(owner, [*CORRECTED, "mlp,0.6", "lda,0.5"], "june.csv")
    expect(owner.post(f"evaluations/{second['ids'][-1]}/retract/", {"reason": "a slip"}), 200)
    path, why = f"imports/{second['id']}/", {"reason": "the wrong sheet"}

    expect(teammate.post(path + "retract/", why), 403)
    assert expect(owner.post(path + "retract/", why), 200) == {"retracted": 2}
    assert boards(owner, dataset) == [{"xgboost": 0.88, "svm": 0.8, "knn": 0.7}]
    record = teammate.read(path)
    assert (record["name"], record["results"], record["submitter"]) == ("june.csv", 3, "olga")
    assert record["retracted_at"] > record["created_at"]

    assert expect(owner.post(path + "restore/"), 200) == {"restored": 2}
    assert boards(owner, dataset) == [{"xgboost": 0.78, "svm": 0.8, "knn": 0.7, "mlp": 0.6}]


def test_an_import_is_as_private_as_its_dataset_and_goes_with_it(owner, teammate):
    secret = owner.add_profile(visibility="private")
    number = send(owner, FIRST, "merger-plans.csv")["id"]

    assert teammate.list("imports/") == []
    expect(teammate.post(f"imports/{number}/retract/", {"reason": "x"}), 404)
    expect(owner.delete(f"datasets/{secret}/"), 204)
    prune()
    assert not Import.objects.exists()


def test_the_preview_names_each_rows_dataset_and_namesakes_can_be_chosen(owner, teammate, admin):
    mine, theirs = owner.add_profile(), teammate.add_profile(1, name="table-0")
    rows, header = ["table-0,svm,0.8"], "dataset,algorithm,accuracy"

    stuck = send(admin, rows, header=header, dry_run=True)
    assert stuck["datasets"][0]["namesakes"] == [mine, theirs]
    assert "`datasets`" in stuck["errors"][0]["message"]
    guessed = send(owner, rows, header=header, dry_run=True)
    assert guessed["preview"][0]["dataset_id"] == mine
    assert f"go to id {mine}" in guessed["warnings"][0]

    send(admin, rows, header=header, datasets=f'{{"table-0": "{theirs}"}}')
    assert Evaluation.objects.get().dataset_id == theirs


def test_a_number_in_a_file_names_the_dataset_that_is_called_so(owner, dataset):
    numbered = owner.add_profile(1, name=str(dataset))

    send(owner, [f"{dataset},svm,0.8"], header="dataset,algorithm,accuracy")

    assert Evaluation.objects.get().dataset_id == numbered


def test_a_file_that_names_another_dataset_draws_a_warning_with_both(owner, dataset):
    reply = send(owner, ["wine,svm,0.8"], header="dataset,algorithm,accuracy", dataset=dataset)

    assert "'wine'" in reply["warnings"][0]
    assert "'table-0'" in reply["warnings"][0]


def test_a_halving_search_on_few_rows_is_not_filed_under_the_named_protocol(owner, dataset):
    rows, header = ["1,60,{},0.9"], "iter,n_resources,params,mean_test_accuracy"

    send(owner, rows, header=header, algorithm="svm", protocol="cv5")

    assert Evaluation.objects.get().protocol == "cv5, on 60 rows"


def test_a_trackers_runs_grow_one_import_and_a_faulty_run_is_skipped(owner, dataset):
    def runs(*more):
        body = {"name": "study", "results": [result(dataset, key="run:1"), *more]}
        return expect(owner.post("imports/", body), 201)

    first = runs()
    second = runs(result(dataset, key="run:2"), result(dataset, "mystery", key="run:3"))

    assert (second["id"], counts(second)) == (first["id"], (1, 1, 0))
    assert "'mystery' is a new algorithm" in second["skipped"][0]["reason"]


@pytest.mark.parametrize("name", ["results.csv", "results-v2.csv"])
@pytest.mark.parametrize(
    ("first", "second"),
    [("option", "none"), ("none", "option"), ("none", "column"), ("column", "none")],
)
def test_a_protocol_that_is_named_only_once_doubles_nothing(owner, dataset, first, second, name):
    def sent(rows, how, name):
        if how == "column":
            return send(
                owner, [f"{row},5-fold" for row in rows], name, "algorithm,accuracy,protocol"
            )
        return send(owner, rows, name, **({"protocol": "5-fold"} if how == "option" else {}))

    sent(FIRST, first, "results.csv")

    assert counts(sent([*FIRST, "mlp,0.6"], second, name)) == (1, 3, 0)
    assert [row["protocol"] for row in owner.list("evaluations/")] == ["5-fold"] * 4


def test_a_protocol_that_was_named_wrongly_is_undone_with_its_import(owner, dataset):
    send(owner, FIRST)
    retract(owner, send(owner, FIRST, protocol="5-flod"))
    assert protocols(owner) == {"file: results.csv"}

    send(owner, FIRST, protocol="5-fold")
    assert (protocols(owner), len(owner.list("evaluations/"))) == ({"5-fold"}, 3)


def test_other_scores_under_a_named_protocol_are_other_runs(owner, dataset):
    send(owner, FIRST)

    assert counts(send(owner, ["xgb,0.5", "svm,0.6", "knn,0.7"], protocol="holdout")) == (3, 0, 0)


def test_files_of_one_name_from_two_people_are_two_protocols(owner, teammate, dataset):
    send(owner, FIRST)
    send(teammate, ["xgb,0.5", "svm,0.6"])

    assert protocols(owner) == {"file: results.csv", "file: results.csv (2)"}


def test_a_mended_file_brings_back_the_other_rows_of_its_retracted_import(owner, dataset):
    first = send(owner, ["xgb,0.19", *FIRST[1:]])
    retract(owner, first)

    assert counts(send(owner, ["xgb,0.91", *FIRST[1:]])) == (3, 0, 0)
    right = [{"xgboost": 0.91, "svm": 0.8, "knn": 0.7}]
    assert boards(owner, dataset) == right
    expect(owner.post(f"imports/{first['id']}/restore/"), 200)
    assert boards(owner, dataset) == right


@pytest.mark.parametrize("earlier", [[], [FIRST]], ids=["first", "second"])
def test_an_unchanged_file_does_not_undo_its_retraction(owner, dataset, earlier):
    for rows in earlier:
        send(owner, rows)
    before = boards(owner, dataset)
    retract(owner, retracted := send(owner, CORRECTED))

    again = send(owner, CORRECTED)

    assert (counts(again), boards(owner, dataset)) == ((0, 3, 0), before)
    assert f"restore import {retracted['id']}" in again["notes"][0]


def test_the_first_of_two_retracted_versions_is_restored_whole(owner, dataset):
    first, second = send(owner, FIRST), send(owner, CORRECTED)
    assert [retract(owner, first), retract(owner, second)] == [0, 3]

    assert expect(owner.post(f"imports/{first['id']}/restore/"), 200) == {"restored": 3}
    assert boards(owner, dataset) == [{"xgboost": 0.88, "svm": 0.8, "knn": 0.7}]


def test_one_row_of_a_retracted_import_can_be_restored_alone(owner, dataset):
    retract(owner, first := send(owner, FIRST))

    expect(owner.post(f"evaluations/{first['ids'][1]}/correct/", {"value": 0.5}), 400)
    expect(owner.post(f"evaluations/{first['ids'][1]}/restore/"), 200)

    assert boards(owner, dataset) == [{"svm": 0.8}]


def test_a_score_corrected_by_hand_and_in_the_sheet_is_one_and_goes_with_them(owner, dataset):
    first = send(owner, FIRST)
    expect(owner.post(f"evaluations/{first['ids'][0]}/correct/", {"value": 0.78}), 201)
    assert counts(send(owner, FIRST)) == (0, 3, 0)

    second = send(owner, CORRECTED)

    assert sorted(row["value"] for row in owner.list("evaluations/")) == [0.7, 0.78, 0.8]
    assert [retract(owner, first), retract(owner, second)] == [0, 3]
    assert owner.list("evaluations/") == []


def test_a_correction_in_the_sheet_keeps_the_note_from_the_page(owner, dataset):
    expect(owner.patch(f"evaluations/{send(owner, FIRST)['ids'][0]}/", {"note": "On GPU"}), 200)

    assert owner.read(f"evaluations/{send(owner, CORRECTED)['ids'][0]}/")["note"] == "On GPU"


@pytest.mark.parametrize(
    ("before", "after", "fields"),
    [
        ("depth", "param_depth", {}),
        ("depth", "depth", {"parameters": ["depth"]}),
        ("param_deep", "param_depth", {}),
    ],
)
def test_rows_whose_columns_become_parameters_are_replaced(owner, dataset, before, after, fields):
    rows = ["xgb,2,0.8", "xgb,4,0.9", "xgb,6,0.8", "svm,,0.7"]
    send(owner, rows, header=f"algorithm,{before},accuracy")

    rows[1] = "xgb,4,0.85"
    assert counts(send(owner, rows, header=f"algorithm,{after},accuracy", **fields)) == (3, 1, 3)
    stored = {row["params"].get("depth"): row["value"] for row in owner.list("evaluations/")}
    assert (stored, len(owner.list("evaluations/"))) == ({2: 0.8, 4: 0.85, 6: 0.8, None: 0.7}, 4)


def test_a_wider_grid_under_the_same_name_replaces_nothing(owner, dataset):
    send(owner, ["svm,1,0.8", "svm,2,0.7", "svm,3,0.6"], header="algorithm,param_C,accuracy")

    rows = ["svm,1,5,0.8", "svm,2,5,0.75", "svm,3,5,0.65"]
    assert counts(send(owner, rows, header="algorithm,param_C,param_gamma,accuracy")) == (3, 0, 0)


def study(hour, fraction):
    rows = [f"{n},0.8,2026-03-01 {hour}:0{n}{fraction},1,COMPLETE" for n in range(3)]
    return {"rows": rows, "header": "number,value,datetime_start,params_C,state"}


@pytest.mark.parametrize("fraction", [".123456", ""])
def test_a_study_is_the_same_in_every_time_zone(owner, teammate, dataset, fraction):
    given = {"algorithm": "svm", "metric": "accuracy"}
    send(owner, **study("09:20", fraction), **given)

    in_kathmandu = send(teammate, **study("15:05", fraction), name="other.csv", **given)
    assert counts(in_kathmandu) == (0, 3, 0)
    assert counts(send(owner, **study("09:21", fraction), **given)) == (3, 0, 0)


def test_a_trial_is_recognised_by_the_id_that_release_1_1_gave_it(owner, dataset):
    key = "run:" + sha256(b"0 20260301092000123456").hexdigest()[:24]
    body = {"name": "study", "results": [result(dataset, "svm", 0.8, key=key, params={"C": 1})]}
    expect(owner.post("imports/", body), 201)

    again = send(owner, **study("09:20", ".123456"), algorithm="svm", metric="accuracy")

    assert (counts(again), len(boards(owner, dataset))) == ((2, 1, 0), 1)


@pytest.mark.slow
def test_queries_do_not_grow_with_a_files_rows(owner, dataset):
    def queries(size, algorithm):
        def sent(value, **fields):
            rows = [f"{algorithm},{n},{value if n % 3 == 0 else 0.5}" for n in range(size)]
            return send(owner, rows, f"{algorithm}.csv", "algorithm,param_n,accuracy", **fields)

        with CaptureQueriesContext(connection) as captured:
            sent(0.6)
            retract(owner, sent(0.7, protocol=algorithm))
        return len(captured)

    queries(3, "svm")
    assert queries(60, "knn") < queries(3, "mlp") + 10  # a few depend on which runs are flagged


def test_a_parameter_with_a_decimal_comma_is_a_number_and_doubles_nothing(owner, dataset):
    rows, header = ["xgb;0,30;0,88", "svm;2;0,8"], "algorithm;param_eta;accuracy"
    send(owner, rows, header=header)
    assert [row["params"] for row in owner.list("evaluations/")] == [{"eta": 2}, {"eta": 0.3}]

    Evaluation.objects.filter(value=0.88).update(params='{"eta":"0,30"}')  # as 1.1 stored it
    assert counts(send(owner, rows, header=header)) == (0, 2, 0)
