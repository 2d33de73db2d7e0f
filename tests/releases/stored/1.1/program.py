"""A user's program, written against release 1.1. It uses the new names, and is never edited.

It needs AUTOGRD_URL and AUTOGRD_TOKEN, of a server with the starter pack that allows webhooks to
127.0.0.1, and WEBHOOK_URL, where one may go.
"""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import optuna
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import autogrd

HERE = Path(__file__).parent
TABLE, RESULTS = HERE / "table.csv", HERE / "results.csv"
frame = pd.read_csv(TABLE)
X, y = frame.drop(columns="label"), frame["label"]
columns = make_column_transformer((StandardScaler(), ["size"]), (OneHotEncoder(), ["plan"]))
pipeline = make_pipeline(columns, LogisticRegression(C=3, class_weight={"no": 1, "yes": 2}))


def has(record, names):
    for name in names.split():
        getattr(record, name)


def command(line, *paths):
    words = [sys.executable, "-m", "autogrd", *line.split(), *map(str, paths)]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in line else done.stdout


def fitting():
    model = autogrd.fit(
        TABLE, target="label", metric="f1", budget=600, threads=1, seed=1, task="classification",
        sample_weight=np.ones(len(frame)), positive_class="yes", top=2, method="auto",
        column_types={"plan": "categorical"}, max_fit_seconds=60, progress=False,
    )  # fmt: skip
    assert isinstance(model, autogrd.Model) and model.low <= model.score <= model.high
    assert 0 < model.threshold < 1 and list(model.classes_) == ["no", "yes"]
    has(model.leaderboard, "algorithm score low high seconds weight status note")
    assert model.importance.idxmax() in ("size", "amount") and str(model)
    has(model, "notes")
    assert json.loads(json.dumps(model.to_json()))["metric"] == "f1"
    exec(model.code(), pasted := {"__name__": "pasted", "sample_weight": np.ones(len(frame))})
    assert set(pasted["model"].predict(X)) == {"no", "yes"}
    model.save("ours.autogrd")
    loaded = autogrd.load("ours.autogrd")
    assert list(loaded.predict(TABLE)) == list(model.predict(X))
    assert np.allclose(loaded.predict_proba(X), model.predict_proba(X))

    scorer, quickly = make_scorer(f1_score, pos_label="yes"), {"top": 1, "progress": False}
    assert autogrd.fit(frame, "label", scorer, interpretable=True, **quickly).score > 0.5
    autogrd.fit(frame, "amount", "mae", time_column="joined", families=["linear"], **quickly)
    classifier = autogrd.AutoGRDClassifier(top=1).fit(X, y)
    assert classifier.score(X, y) > 0.6 and isinstance(classifier.model_, autogrd.Model)
    assert autogrd.AutoGRDRegressor(top=1).fit(X[["size"]], X.amount).score(X[["size"]], X.amount)

    advice = autogrd.recommend(frame, "label", metric="roc_auc", verify=1, progress=False)
    has(advice.table, "measured low high tied trials protocol")


def stories(client, dataset):
    receipt = client.submit(
        dataset, "our-net", "roc_auc", 0.9, family="neural-network", tags="pilot", note="First.",
        url="https://ci.example.com/runs/16",
    )  # fmt: skip
    client.annotate(receipt, url="https://ci.example.com/runs/17")
    corrected = client.correct(receipt, 0.6, note="The first was on the training rows.")
    (result,) = client.evaluations(dataset, tag="pilot", since="2020-01-01")
    assert (result.value, result.supersedes) == (0.6, receipt.ids[0])
    has(result, "folds url tags note")
    assert client.retract(corrected, "a leak") == client.restore(corrected) == 1

    imported = client.import_results(RESULTS, dataset=dataset, protocol="old", changed="repeats")
    (record,) = client.imports()
    has(record, "id name format results submitter created_at retracted_at")
    assert client.retract_import(imported, "in doubt") == client.restore_import(record) == 3


def tuning(client, dataset, folds):
    def objective(trial):
        leaves = trial.suggest_int("num_leaves", 2, 128)
        trial.set_user_attr("folds", [0.6 + leaves / 10_000] * folds.get_n_splits())
        return 0.6 + leaves / 10_000

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 3)
    sent = client.import_study(
        study, dataset=dataset, algorithm="lightgbm", metric="roc_auc", protocol=folds
    )
    assert sent.created == 3 and callable(client.import_mlflow)
    callback = client.study_callback(dataset, "lightgbm", "roc_auc", folds)
    study.optimize(objective, 1, callbacks=[callback])
    assert len(client.evaluations(dataset, algorithm="lightgbm", param="num_leaves")) == 4
    for params in client.trials(dataset, "lightgbm", n=3, metric="roc_auc"):
        study.enqueue_trial(params)


def with_the_team(client):
    march = client.add_dataset(frame, "label", name="march", group="churn", tags=["monthly"])
    assert client.update_dataset(march, notes="Exported.").notes == "Exported."
    assert [each.tags for each in client.datasets(tag="monthly")] == [("monthly",)]
    folds = client.splitter(march)
    stories(client, march)
    tuning(client, march, folds)

    recipe = client.register("ours", pipeline)
    assert isinstance(recipe, autogrd.Recipe) and [recipe] == client.recipes()
    has(recipe, "name version author packages")
    scores = cross_val_score(pipeline, X, y, cv=folds, scoring="roc_auc")
    client.submit(march, pipeline, "roc_auc", scores, protocol=folds, tags=["production"])
    comparison = client.compare(march, "ours", "lightgbm", metric="roc_auc")
    assert isinstance(comparison, autogrd.Comparison) and comparison.verdict in ("better", "tied")
    assert comparison.low < comparison.difference < comparison.high
    has(comparison, "note")
    champion = client.best(group="churn", metric="roc_auc")
    assert isinstance(champion, autogrd.Champion) and champion.algorithm == "ours"
    has(champion, "params value low high trials protocol dataset submitter created_at url notes")
    assert client.best(march, metric="roc_auc", protocol=folds).value == champion.value
    assert champion.estimator().fit(X, y).score(X, y) > 0.6
    compile(champion.code(), "champion.py", "exec")

    april = client.add_dataset(frame.tail(100), "label", name="april", group="churn")
    verified = client.verify(april, algorithms=["ours"], metric="roc_auc").table
    assert verified.set_index("algorithm")["measured"]["ours"] > 0.6
    model = client.fit(april, metric="roc_auc", budget=600)
    assert "ours" in set(model.leaderboard.algorithm) and model.score > 0.6
    secret = client.add_dataset(frame, "amount", name="secret", upload=False, visibility="private")
    assert client.fit(secret, budget=600).task == "regression" and client.evaluations(secret)

    webhook = client.add_webhook(os.environ["WEBHOOK_URL"], ["job.failed", "best.changed"])
    assert isinstance(webhook, autogrd.Webhook) and webhook.secret.startswith("whsec_")
    assert [each.id for each in client.webhooks()] == [webhook.id]
    routes(client, march.id, april.id, webhook.id, model)
    client.delete_webhook(webhook)


def routes(client, march, april, webhook, model):
    headers = {"Authorization": f"Bearer {os.environ['AUTOGRD_TOKEN']}"}
    root = f"{os.environ['AUTOGRD_URL']}/api/v1/"
    with httpx.Client(base_url=root, headers=headers, timeout=120) as api:
        (fit,) = api.get("fits/", params={"dataset": april}).json()["results"]
        assert list(client.model(fit["id"]).predict(X)) == list(model.predict(X))
        assert {"state", "error", "report"} <= api.get(f"fits/{fit['id']}/").json().keys()
        api.post(f"webhooks/{webhook}/test/").raise_for_status()
        for path in (
            *(f"fits/{fit['id']}/file/", f"fits/{fit['id']}/code/", "imports/"),
            *(f"datasets/{march}/best/?relatives=true", "groups/best/?group=churn"),
            f"datasets/{march}/compare/?a=ours&b=lightgbm&metric=roc_auc",
            f"datasets/{march}/trials/?algorithm=lightgbm&n=5",
            f"evaluations/?dataset={march}&metric=roc_auc&ordering=score&retracted=true",
            f"webhooks/{webhook}/deliveries/",
        ):
            api.get(path).raise_for_status()
        api.delete(f"fits/{fit['id']}/").raise_for_status()


def shell():
    command("fit --target label --metric f1 --budget 3 --output shell.autogrd", TABLE)
    printed = pd.read_csv(io.StringIO(command("predict --probabilities shell.autogrd", TABLE)))
    assert len(printed) == len(frame) and set(printed["label"]) == {"no", "yes"}
    assert command("best march --metric roc_auc --json")["algorithm"] == "ours"
    command("trials march lightgbm -n 3")
    command("compare march ours lightgbm --metric roc_auc")
    command("datasets edit march --notes Again")
    assert "our-net" in command("results --dataset march --tag pilot --since 2020-01-01")
    assert RESULTS.name in command("imports")
    for name in (
        "register",
        "import-study",
        "import-mlflow",
        "results correct",
        "results annotate",
    ):
        command(f"{name} --help")


fitting()
with autogrd.Client(progress=False) as connected:
    with_the_team(connected)
shell()
