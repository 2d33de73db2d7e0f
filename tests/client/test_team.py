"""What the team gets back, with two members and a real server."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import autogrd
from autogrd.cli import team
from tests.client.tables import TARGET, patients

pytestmark = pytest.mark.live

FRAME = patients(seed=5)[["serum_level", "yearly_spend", "home_town", TARGET]]
X, Y = FRAME.drop(columns=TARGET), FRAME[TARGET]


def pipeline(levels, C=1.0, **settings):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), (OneHotEncoder(), levels)
    )
    return make_pipeline(columns, LogisticRegression(C=C, **settings))


@pytest.fixture
def bob(server):
    with autogrd.Client(server.url, server.token("bob"), progress=False) as connected:
        yield connected


@pytest.fixture
def add(client, request):
    def add(through=client, **options):
        details = {"name": request.node.name[:80], "visibility": "private", "upload": False}
        return through.add_dataset(FRAME, TARGET, **details | options)

    return add


def test_a_champion_that_came_as_a_name_with_parameters_is_rebuilt(client, add):
    dataset = add()
    with pytest.raises(autogrd.NotFound):
        client.best(dataset)
    for leaves, value in ((23, 0.9), (24, 0.89), (90, 0.7)):
        client.submit(dataset, "lightgbm", "accuracy", value, params={"num_leaves": leaves})
    champion = client.best(dataset)
    assert (champion.params, champion.trials, champion.low) == ({"num_leaves": 23}, 3, None)
    assert "the best of 3 trials" in str(champion)
    model = champion.estimator().fit(X, Y)
    assert (model[-1].num_leaves, set(model.predict(X))) == (23, set(Y))
    assert client.recommend(dataset).estimator("LGBMClassifier")[-1].num_leaves == 23
    assert client.trials(dataset, "lightgbm", n=2) == [{"num_leaves": 23}, {"num_leaves": 90}]

    client.submit(dataset, "our-net", "accuracy", 0.99, family="neural-network")
    with pytest.raises(autogrd.InputError, match="our-net cannot be rebuilt"):
        client.best(dataset).estimator()


def test_advice_shows_intervals_ties_and_other_protocols(client, add):
    dataset = add()
    folds = {"svm": [0.9, 0.8, 0.85, 0.95, 0.9], "knn": [0.8, 0.9, 0.9, 0.85, 0.9]}
    for name, scores in (*folds.items(), ("lda", [0.5, 0.42, 0.45, 0.56, 0.5])):
        client.submit(dataset, name, "accuracy", scores, protocol="5-fold")
    client.submit(dataset, "mlp", "accuracy", 0.97, protocol="holdout")
    assert [client.compare(dataset, a, "knn").verdict for a in ("svm", "lda")] == ["tied", "worse"]
    lines = client.recommend(dataset).to_text(top=100).splitlines()
    shown = {line.split()[1]: line for line in lines if re.match(r" ?\d+  ", line)}
    assert re.search(r"0\.8800 +0\.7\d+ to 0\.9\d+ +tied for best", shown["svm"])
    assert "tied" not in shown["lda"]
    assert "under holdout" in shown["mlp"]


def test_a_result_has_its_story_and_is_corrected_in_one_step(client, add):
    dataset = add()
    client.submit(dataset, "knn", "accuracy", 0.6)
    receipt = client.submit(dataset, "svm", "accuracy", 0.98, params={"C": 3}, tags="nightly")
    client.annotate(receipt, url="https://ci.example.com/7")
    new = client.correct(receipt, np.array([0.8, 0.9]), note="It saw the test rows.")
    assert (new.value, new.supersedes) == (pytest.approx(0.85), receipt.ids[0])
    assert (new.url, new.tags) == ("https://ci.example.com/7", ("nightly",))
    for wanted in ({"tag": "nightly"}, {"param": {"C": 3}}, {"algorithm": "svm", "author": "ann"}):
        assert client.evaluations(dataset, **wanted) == [new]
    assert client.evaluations(dataset, until=pd.Timestamp("2020-01-01").date()) == []
    assert [old.value for old in client.evaluations(dataset, retracted=True)] == [0.98]
    assert (client.retract(new, "a slip"), client.restore(new)) == (1, 1)


def test_a_teammates_recipe_runs_where_a_confidential_table_is(server, proxy, bob, add):
    by_dtype = make_column_selector(dtype_exclude="number")
    versions = [bob.register("by-dtype", pipeline(by_dtype, C)).version for C in (0.1, 0.1, 5)]
    assert versions == [1, 1, 2]
    client = autogrd.Client(proxy.url, server.token(), progress=False)
    dataset = add(through=client)
    advice = client.verify(dataset, algorithms=["by-dtype"])
    scores = cross_val_score(pipeline(by_dtype, 5), X, Y, cv=client.splitter(dataset))
    (run,) = client.evaluations(dataset, metric="accuracy")
    assert (run.params, run.folds) == ({"version": 2}, pytest.approx(tuple(scores)))
    assert advice.estimator("by-dtype").fit(X, Y)["model"][-1].C == 5

    for telling in (
        pipeline(["home_town"]),
        pipeline(make_column_selector("^home_town$")),
        pipeline(by_dtype, class_weight={"relapsed": 3}),
    ):
        client.submit(dataset, telling, "accuracy", 0.99)
        with pytest.raises(autogrd.InputError, match="reveal=True"):
            client.register("telling", telling)
    sent = "".join(f"{each.path} {each.body.decode()}" for each in proxy.requests)
    assert [word for word in (*FRAME, *Y.unique(), *X.home_town.unique()) if word in sent] == []


def test_a_recipe_is_followed_only_on_request_and_retired_by_its_author(server, client, bob):
    first = bob.register("bobs-own", pipeline(["age"]))
    with pytest.raises(autogrd.InputError, match="new_version=True"):
        client.register("Bobs Own", pipeline(["age"], 5))
    with pytest.raises(autogrd.Forbidden):
        client.update_recipe(first, retired=True)
    assert client.register("Bobs Own", pipeline(["age"], 5), new_version=True).version == 2

    command = ["edit", "Bobs Own", "--retire", "--description", "Too slow."]
    login = {"AUTOGRD_URL": server.url, "AUTOGRD_TOKEN": server.token("bob")}
    assert CliRunner().invoke(team.recipes, command, env=login).output == "bobs-own is retired.\n"
    assert "bobs-own" not in [recipe.name for recipe in client.recipes()]
    assert "Too slow." in CliRunner().invoke(team.recipes, ["--retired"], env=login).output


def test_a_private_recipe_is_seen_by_no_one_else(client, bob, add):
    dataset = add()
    client.register("our-secret", pipeline(["home_town"]), dataset=dataset, reveal=True)
    assert "our-secret" in [recipe.name for recipe in client.recipes()]
    assert "our-secret" not in [recipe.name for recipe in bob.recipes()]


def test_the_server_refuses_a_recipe_that_skipped_the_clients_guard(server, client):
    step = FunctionTransformer(np.log1p)
    with pytest.raises(autogrd.InputError, match=r"'functiontransformer'.*client\.submit"):
        client.register("logged", make_pipeline(step, LogisticRegression()))
    recipe = {"version": 1, "model": {"call": "builtins.print"}}
    reply = server.api().post("algorithms/", json={"name": "printed", "recipe": recipe})
    assert reply.status_code == 400
    assert "builtins.print" in json.dumps(reply.json())


@pytest.mark.parametrize("upload", [True, False])
def test_rerunning_the_cell_that_added_a_dataset_keeps_it_private(client, bob, add, upload):
    first = add(visibility=None, upload=upload, tags="pilot")
    client.update_dataset(first, visibility="private", notes="Holds patients.")
    again = add(visibility=None, upload=upload, tags="pilot")
    assert (again.id, again.visibility, again.notes) == (first.id, "private", "Holds patients.")
    assert first.id in [each.id for each in client.datasets(tag="pilot")]
    assert bob.datasets(tag="pilot") == []
    client.delete_dataset(first)
