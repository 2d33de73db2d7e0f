import json

import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.tree import DecisionTreeClassifier

import autogrd
from tests.client.proxy import LOSE_REPLY
from tests.client.tables import LDA, LOGISTIC, TARGET, patients

pytestmark = pytest.mark.live

FRAME = patients()
X, Y = FRAME.drop(columns=TARGET), FRAME[TARGET]
NUMBERS = X[["serum_level", "yearly_spend"]]


@pytest.fixture
def add(client, request):
    def add(source=FRAME, through=client, **options):
        details = {"name": request.node.name[:80], "visibility": "private"}
        return through.add_dataset(source, TARGET, **details | options)

    return add


def test_a_frame_is_uploaded_profiled_and_added_only_once(client, add):
    dataset = add()
    assert (dataset.status, dataset.task, dataset.rows) == ("ready", "classification", 120)
    assert (
        add().id == client.dataset(dataset.name).id == client.dataset(dataset.id).id == dataset.id
    )
    assert [found.id for found in client.datasets(name=dataset.name)] == [dataset.id]
    assert [(job.kind, job.state) for job in client.jobs(dataset)] == [("profile", "done")]

    client.delete_dataset(dataset)
    with pytest.raises(autogrd.NotFound):
        client.dataset(dataset.name)


def test_a_metric_settles_the_guessed_task_of_a_frame(client):
    ratings = NUMBERS.assign(stars=[1, 2, 3, 4, 5] * 24)
    assert client.recommend(ratings, "stars", metric="mae").task == "regression"


def test_the_local_and_the_uploaded_route_give_the_same_advice(server, client, add):
    options = {"time_column": "admitted_on", "column_types": {"yearly_spend": "ignore"}}
    uploaded = add(pl.from_pandas(FRAME.astype({"ward_number": str})), name="sent", **options)
    local = add(FRAME.astype({"ward_number": str}), name="kept", upload=False, **options)
    profiles = [server.api().get(f"datasets/{d.id}/profile/").json() for d in (uploaded, local)]
    assert profiles[0] == profiles[1]

    expected = client.recommend(uploaded)
    unstored = client.recommend(FRAME.astype({"ward_number": str}), TARGET, **options)
    for advice in (client.recommend(local), unstored):
        pd.testing.assert_frame_equal(advice.table, expected.table)
        assert advice.code() == expected.code() == advice.to_json()["algorithms"][0]["code"]


def test_a_frames_categories_and_dates_survive_the_upload(server, add):
    added = [add(name="typed"), add(name="typed here", upload=False)]
    sent, kept = (server.api().get(f"datasets/{each.id}/profile/").json() for each in added)
    assert sent == kept


def test_nothing_of_a_confidential_table_is_sent(server, proxy, add):
    client = autogrd.Client(proxy.url, server.token(), progress=False)
    dataset = add(through=client, upload=False)
    advice = client.verify(dataset, 1)
    client.recommend(FRAME, TARGET, verify=1, families="logistic-regression")
    own = advice.estimator(LOGISTIC).set_params(model__class_weight={"relapsed": 2})
    folds = client.splitter(dataset)
    client.submit(dataset, own, "accuracy", cross_val_score(own, X, Y, cv=folds), protocol=folds)

    sent = "".join(f"{each.path} {each.headers} {each.body.decode()}" for each in proxy.requests)
    cells = {str(cell).removesuffix(" 00:00:00") for cell in FRAME.stack().dropna()}
    assert [secret for secret in (*FRAME.columns, *cells) if secret in sent] == []
    assert advice.table["measured"].count() == 1
    assert (
        len({each.algorithm for each in client.evaluations(dataset, protocol=folds.protocol)}) == 2
    )


def test_a_confidential_table_is_not_run_twice_nor_without_the_table(server, client, add):
    dataset = add(upload=False)
    client.verify(dataset, algorithms=[LDA])
    stored = client.evaluations(dataset)
    client.verify(dataset, algorithms=[LDA])
    assert client.evaluations(dataset) == stored != []

    tomorrow = autogrd.Client(server.url, server.token(), progress=False)
    with pytest.raises(autogrd.InputError, match="only the profile"):
        tomorrow.splitter(dataset.name)
    assert add(through=tomorrow, upload=False).id == dataset.id
    assert tomorrow.splitter(dataset.name).get_n_splits() == 5


def test_the_splitter_reproduces_the_workers_score(client, add, tmp_path):
    FRAME.assign(**{TARGET: Y.mask(Y.index == 3)}).to_csv(path := tmp_path / "p.csv", index=False)
    dataset = add(path)
    advice = client.verify(dataset, algorithms=[LOGISTIC])
    measured = advice.table.set_index("algorithm")["measured"][LOGISTIC]
    raw = pd.read_csv(path).drop(columns=TARGET)
    model, folds = advice.estimator(LOGISTIC), client.splitter(dataset)
    assert cross_val_score(model, raw, Y, cv=folds).mean() == pytest.approx(measured)


def test_estimators_arrive_with_family_parameters_and_protocol(client, add):
    dataset = add(upload=False)
    folds, tree = client.splitter(dataset), DecisionTreeClassifier(max_depth=2)
    scores = cross_validate(tree, NUMBERS, Y, cv=folds, scoring=["accuracy", "neg_log_loss"])
    client.submit(dataset, tree, scores, protocol=folds)
    client.submit(dataset, GridSearchCV(tree, {"max_depth": [3, 4]}, cv=folds).fit(NUMBERS, Y))

    stored = client.evaluations(dataset)
    assert {(each.family, each.protocol) for each in stored} == {("decision-tree", folds.protocol)}
    assert sorted((each.metric, each.params["max_depth"]) for each in stored) == [
        ("accuracy", 2),
        ("accuracy", 3),
        ("accuracy", 4),
        ("log_loss", 2),
    ]
    (loss,) = client.evaluations(dataset, metric="log_loss")
    assert loss.value == pytest.approx(-scores["test_neg_log_loss"].mean())


def test_a_lost_reply_or_a_repeated_key_makes_no_duplicate(server, proxy, client, add):
    dataset = add(upload=False)
    proxy.script = [LOSE_REPLY]
    receipt = autogrd.Client(proxy.url, server.token()).submit(dataset, "xgb", "accuracy", 0.8)
    assert (len(proxy.requests), receipt.created, receipt.repeated) == (2, 0, 1)
    for _ in range(2):
        client.submit(dataset.name, "svm", "accuracy", 0.7, key="run 17")
    assert [each.algorithm for each in client.evaluations(dataset)] == ["svm", "xgboost"]


def test_a_list_is_refused_whole_by_row_and_field(client, add):
    dataset = add(upload=False)
    rows = [{"dataset": dataset, "algorithm": "svm", "value": value} for value in (0.9, 93)]
    with pytest.raises(autogrd.Refused, match=r"send 0\.93") as raised:
        client.submit(rows, metric="accuracy")
    assert [(error["row"], error["field"]) for error in raised.value.errors] == [(1, "value")]
    assert client.evaluations(dataset) == []


def test_long_lists_are_paged_and_results_can_be_retracted(client, add):
    dataset = add(upload=False)
    sweep = [{"algorithm": "knn", "value": 0.5, "params": {"k": k}} for k in range(1100)]
    receipt = client.submit(dataset, sweep, "accuracy")
    assert sorted(each.id for each in client.evaluations(dataset)) == sorted(receipt.ids)
    assert client.retract(client.evaluations(dataset, limit=3), "a typing error") == 3
    assert client.retract(receipt, "the target had leaked") == 1097
    assert client.evaluations(dataset) == []


def test_a_file_of_results_is_previewed_and_imported_once(client, add, tmp_path):
    dataset = add(upload=False)
    (path := tmp_path / "runs.csv").write_text("model;accuracy\nxgb;91,5\nsvm;88\n")
    options = {"dataset": dataset, "percent": True}
    assert client.import_results(path, dry_run=True, **options).rows == 2
    assert client.evaluations(dataset) == []
    assert [client.import_results(path, **options).created for _ in range(2)] == [2, 0]
    assert sorted(each.value for each in client.evaluations(dataset)) == pytest.approx(
        [0.88, 0.915]
    )


def test_an_older_profile_is_accepted_and_a_padded_one_is_not(server, proxy, add):
    add(through=autogrd.Client(proxy.url, server.token(), progress=False), upload=False)
    body = json.loads(proxy.requests[-1].body)
    older = body | {"profile": body["profile"] | {"probes": {}, "statistics": None}}
    padded = body | {"profile": body["profile"] | {"columns": list(FRAME)}}
    statuses = [server.api().post("datasets/", json=sent).status_code for sent in (older, padded)]
    assert statuses == [202, 400]


def test_refusals_carry_the_servers_message(server, client, add):
    with pytest.raises(autogrd.Refused, match="serum_level"):
        client.add_dataset(FRAME, "serum")
    with pytest.raises(autogrd.AuthenticationError):
        autogrd.Client(server.url, "not-a-token").datasets()
    with pytest.raises(autogrd.NotFound):
        autogrd.Client(server.url, server.token("bob")).recommend(add(upload=False))
    with pytest.raises(autogrd.InputError, match="Name its `target`"):
        client.recommend(FRAME)
