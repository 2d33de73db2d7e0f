from autogrd_kb.evaluations.models import Algorithm, Evaluation
from tests.server.cast import expect, places

LONG = b"""dataset,algorithm,family,metric,value
table-0,xgb,,accuracy,0.9
table-0,home-made,BST,accuracy,0.8
"""
SWEEP = b"""params,param_n_neighbors,mean_test_score,rank_test_score
{'n_neighbors': 1},1,0.7,2
{'n_neighbors': 5},5,0.8,1
"""


def send(person, content, **fields):
    return person.post_file("evaluations/import/", "results.csv", content, **fields)


def test_a_file_adds_nothing_the_second_time_whoever_sends_it(owner, teammate, dataset):
    assert expect(send(owner, LONG), 201)["created"] == 2
    again = expect(send(teammate, LONG), 200)
    assert (again["created"], again["repeated"]) == (0, 2)
    assert len(owner.list(f"datasets/{dataset}/leaderboard/")) == 1


def test_a_dry_run_shows_the_reading_and_stores_nothing(owner, dataset):
    reply = expect(send(owner, LONG, dry_run=True), 200)
    assert (reply["created"], reply["new_algorithms"]) == (2, ["home-made"])
    assert [row["value"] for row in reply["preview"]] == [0.9, 0.8]
    assert "value" in reply["mapping"]
    assert not Evaluation.objects.exists()
    assert not Algorithm.objects.filter(name="home-made").exists()


def test_faults_are_named_by_line(owner, dataset):
    content = LONG + b"table-0,mystery,,accuracy,0.8\nelsewhere,svm,,accuracy,0.8\n"
    expected = [(4, "family"), (5, "dataset")]
    assert places(expect(send(owner, content), 400)) == expected
    assert places(expect(send(owner, content, dry_run=True), 200)) == expected
    assert not Evaluation.objects.exists()


def test_unknown_datasets_can_be_left_out(owner, dataset):
    content = LONG + b"elsewhere,svm,,accuracy,0.8\n"
    reply = expect(send(owner, content, skip_unknown_datasets=True), 201)
    assert reply["created"] == 2
    assert "Left out" in reply["warnings"][-1]


def test_a_number_in_a_file_is_never_taken_for_one_of_our_ids(owner, dataset):
    content = LONG.replace(b"table-0", str(dataset).encode())
    assert places(expect(send(owner, content), 400)) == [(2, "dataset")]


def test_options_supply_what_a_sweep_lacks(owner, dataset):
    expect(send(owner, SWEEP, dataset=dataset, algorithm="knn", metric="accuracy"), 201)
    (board,) = owner.list(f"datasets/{dataset}/leaderboard/")
    assert [(s["algorithm"], s["value"], s["trials"]) for s in board["standings"]] == [
        ("knn", 0.8, 2)
    ]


def test_of_namesakes_ones_own_is_meant_and_a_tie_is_refused(owner, teammate, admin, dataset):
    theirs = teammate.add_profile(1, name="table-0")
    expect(send(teammate, LONG), 201)
    assert {row["dataset"] for row in owner.list("evaluations/")} == {theirs}
    assert f"{dataset}, {theirs}" in expect(send(admin, LONG), 400)["detail"]
