"""The list of datasets, and a dataset's details, leaderboards, champion and group."""

import pytest

from autogrd_kb.datasets.models import Dataset
from tests.harness.contributions import table_csv
from tests.portal.visitor import column, filled_in, links_on, text_of
from tests.server.cast import expect, result

FOLDS = {
    "xgboost": [0.91, 0.89, 0.90, 0.92, 0.88],
    "svm": [0.88, 0.92, 0.87, 0.93, 0.89],  # ahead on some folds, behind on others
    "knn": [0.71, 0.70, 0.69, 0.72, 0.68],
}


def submit_folds(visitor, dataset, folds, **fields):
    batch = [
        result(dataset, name, None, folds=own, protocol="5-fold", **fields)
        for name, own in folds.items()
    ]
    return expect(visitor.api.post("evaluations/", batch), 201)


def edit(visitor, dataset, **changes):
    page = f"/datasets/{dataset}/edit/"
    return visitor.post(page, **filled_in(visitor.get(page)) | changes)


def test_datasets_are_searched_filtered_and_paged(owner, teammate):
    for seed in range(27):
        owner.api.add_profile(seed)
    teammate.api.add_profile(99, "regression", name="Prices")
    assert "26–28 of 28" in owner.read("/datasets/", page=2)
    assert len(owner.download("/datasets/", page=2)) == 28
    for filters in ({"search": "PRIC"}, {"owner": "Tom"}, {"task": "regression"}):
        assert column(owner.download("/datasets/", **filters), "name") == ["Prices"]
    assert column(teammate.download("/datasets/", whose="mine"), "name") == ["Prices"]
    assert "No dataset matches" in owner.read("/datasets/", search="nothing")


def test_a_dataset_has_a_leaderboard_for_each_metric_and_protocol(owner, dataset):
    owner.api.submit(dataset, {"svm": 0.8, "knn": 0.6}, protocol="holdout")
    owner.api.submit(dataset, {"svm": 0.7, "knn": 0.7, "lda": 0.35}, protocol="5-fold")
    owner.api.submit(dataset, {"svm": 0.5, "knn": 0.25}, protocol="5-fold", metric="log_loss")
    page = f"/datasets/{dataset}/"
    assert "1 knn 0.7000 0.0% 1 svm 0.7000 0.0% 3 lda 0.3500 50.0%" in owner.read(page)
    assert "1 svm 0.8000 0.0% 2 knn 0.6000 25.0%" in owner.read(page, protocol="holdout")
    assert "1 knn 0.2500 0.0% 2 svm 0.5000 50.0%" in owner.read(page, metric="log_loss")
    assert len(owner.download(page, "leaderboards")) == 7


def test_only_its_owner_changes_or_deletes_a_dataset(owner, teammate, dataset):
    for page in ("edit", "delete", "correct"):
        assert teammate.get(f"/datasets/{dataset}/{page}/").status_code == 403
        assert teammate.post(f"/datasets/{dataset}/{page}/", confirm="").status_code == 403
    refused = owner.post(f"/datasets/{dataset}/edit/", name="", visibility="team")
    assert "Give the dataset a name" in text_of(refused)
    assert "Deleted table-0" in text_of(owner.post(f"/datasets/{dataset}/delete/"))
    assert not Dataset.objects.exists()


def test_a_form_opened_earlier_does_not_share_a_dataset_since_made_private(owner, dataset):
    page = f"/datasets/{dataset}/edit/"
    opened = filled_in(owner.get(page))
    edit(owner, dataset, visibility="private")
    refused = owner.post(page, **opened, notes="Typed at length")
    assert "has been changed since this form was opened" in text_of(refused)
    assert "Typed at length" in text_of(refused)
    assert not Dataset.objects.get().is_shared


def test_joining_a_group_publishes_no_private_name(owner, teammate):
    owner.api.add_table(0, name="layoffs-plan", visibility="private")
    shared = owner.api.add_table(content=table_csv(1), name="staff")
    assert "Join the group" in owner.read(f"/datasets/{shared}/")
    owner.post(f"/datasets/{shared}/group/", group="layoffs-plan")
    assert set(Dataset.objects.values_list("group", flat=True)) == {"staff"}
    for page in ("/datasets/", f"/datasets/{shared}/", "/activity/", "/groups/?name=staff"):
        assert "layoffs" not in teammate.client.get(page).text


def test_tags_and_notes_are_shown_searched_and_filtered(owner, teammate, dataset):
    owner.api.add_profile(1)
    page = edit(owner, dataset, tags="Churn, EU", notes="Sampled in <b>March</b>")
    assert "Sampled in <b>March</b>" in text_of(page)
    assert links_on(page)["churn"] == "/datasets/?tag=churn"
    for filters in ({"tag": "eu"}, {"search": "march"}, {"search": "CHURN"}):
        assert column(teammate.download("/datasets/", **filters), "name") == ["table-0"]
    assert teammate.download("/datasets/", tag="unused") == []


def test_the_champion_heads_a_leaderboard_with_intervals_and_ties(owner, viewer, dataset):
    story = {"params": {"max_depth": 4}, "url": "https://runs.test/7"}
    submit_folds(owner, dataset, {"xgboost": FOLDS["xgboost"]}, **story)
    submit_folds(owner, dataset, {name: FOLDS[name] for name in ("svm", "knn")})
    page = viewer.get(f"/datasets/{dataset}/")
    said = text_of(page)
    assert "Champion xgboost Boosting max_depth=4 Submitted by olga" in said
    # 0.9 ± t(4) × s × √(1/5 + 1/4), with s = 0.01581
    assert "xgboost Tied 0.9000 0.8706 to 0.9294" in said
    assert "svm Tied 0.8980" in said
    assert "knn 0.7000" in said
    assert links_on(page)["Open the run"] == "https://runs.test/7"
    assert "XGBClassifier" in page.context["code"]


def test_two_entries_are_compared_fold_by_fold(owner, dataset):
    page = f"/datasets/{dataset}/compare/"
    assert "It takes two scores" in owner.read(page)
    submit_folds(owner, dataset, FOLDS)
    owner.api.submit(dataset, {"lda": 0.5}, protocol="5-fold")
    assert "They are tied" in owner.read(page)
    assert "knn is worse" in owner.read(page, a="knn", b="svm")
    assert "no fold scores for lda" in owner.read(page, b="lda")
    assert "Name two algorithms" in owner.read(page, a="svm", b="svm")
    gaps = column(owner.download(page, b="knn"), "difference", float)
    assert gaps == pytest.approx([0.2, 0.19, 0.21, 0.2, 0.2])


def test_a_leaderboard_opens_to_its_trials_and_to_settings_worth_trying(owner, dataset):
    for depth, value in {2: 0.7, 4: 0.9, 8: 0.8}.items():
        owner.api.submit(dataset, {"xgboost": value}, params={"max_depth": depth})
    links = links_on(owner.get(f"/datasets/{dataset}/"))
    trials = text_of(owner.client.get(links["Best of 3"]))
    assert "max_depth=4 0.9000 max_depth=8 0.8000 max_depth=2 0.7000" in trials
    assert "max_depth=4 0.9000 on this table" in text_of(owner.client.get(links["Settings to try"]))


def test_a_groups_page_follows_its_champion_over_the_visible_snapshots(owner, teammate):
    for month, (name, visibility) in enumerate(
        {"jan": "team", "feb": "private", "mar": "team"}.items()
    ):
        snapshot = owner.api.add_profile(month, name=name, group="a/b", visibility=visibility)
        owner.api.submit(snapshot, {"svm": 0.8, "knn": 0.7 + month / 10}, metric="roc_auc")
    history = teammate.download("/groups/", name="a/b")
    assert [(row["dataset"], row["algorithm"]) for row in history] == [
        ("jan", "svm"),
        ("mar", "knn"),
    ]
    page = teammate.get("/groups/", name="a/b")
    assert "Champion, on mar knn" in text_of(page)
    assert [point.title for point in page.context["plot"].points] == [
        "jan: svm, 0.8",
        "mar: knn, 0.9",
    ]
    assert teammate.get("/groups/", name="feb").status_code == 404
