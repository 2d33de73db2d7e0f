"""A knowledge base in use: its data folder, its archive, its PostgreSQL dump and its replies."""

import gzip
import json
import subprocess
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import optuna
import pandas as pd
from sklearn.model_selection import cross_val_score

import autogrd
from tests.harness.contributions import advice_for, results_for, submit, upload
from tests.harness.processes import program
from tests.harness.receiver import Receiver
from tests.harness.server import Server
from tests.harness.services import Postgres
from tests.releases.observations import observe_model
from tests.releases.store.models import team_pipeline
from tests.releases.store.tables import table

DATASETS = 24  # enough for a model to hold learned rankers, not only averages
USERS = ("ann", "bob", "admin")
RESULTS = """algorithm,metric,value,param_max_depth
xgboost,accuracy,0.81,3
xgboost,accuracy,0.83,6
svm,accuracy,0.78,
"""
# Each ranking model of classification takes 200 kB, and there are dozens by the end.
DROP_SPARE_MODELS = """
models = TrainedModel.objects.filter(metric__task="classification", pinned=False)
models.exclude(pk=models.filter(metric__name="accuracy").latest("version").pk).delete()
"""


def send(client, folder, name, text, dataset, **options):
    (path := folder / name).write_text(text)
    return client.import_results(path, dataset=dataset, **options)


def import_files(ann, folder, datasets):
    """Each dataset gets one history. Returns the imports that the tests go on with."""
    first, second = RESULTS, RESULTS.replace("0.83", "0.85") + "knn,accuracy,0.7,\n"
    send(ann, folder, "results.csv", first, datasets[0])

    send(ann, folder, "corrected.csv", first, datasets[1])
    send(ann, folder, "corrected.csv", second, datasets[1])

    send(ann, folder, "withdrawn.csv", first, datasets[2])
    withdrawn = send(ann, folder, "withdrawn.csv", second, datasets[2])
    ann.retract_import(withdrawn, "scored on the training rows")

    restored = send(ann, folder, "restored.csv", first, datasets[3])
    ann.retract_import(restored, "in doubt")
    ann.restore_import(restored)

    edited = send(ann, folder, "edited.csv", first, datasets[4])
    ann.retract(edited.ids[0], "a failed machine")
    ann.correct(edited.ids[1], 0.8, note="Read from the wrong column.")

    send(ann, folder, "monday.csv", first, datasets[5], protocol="nightly")
    send(ann, folder, "tuesday.csv", second, datasets[5], protocol="nightly", changed="repeats")

    folds = "algorithm,fold1,fold2,fold3\nsvm,0.8,0.82,0.79\nknn,0.7,0.72,0.75\nlda,timeout,,\n"
    send(ann, folder, "folds.csv", folds, datasets[6], metric="accuracy")
    return {
        "files": [
            ["results.csv", first, datasets[0]],
            ["corrected.csv", second, datasets[1]],
            ["withdrawn.csv", second, datasets[2]],
            ["restored.csv", first, datasets[3]],
            ["edited.csv", first, datasets[4]],
        ],
        "retracted_import": {"id": withdrawn.id, "dataset": datasets[2]},
    }


def import_trackers(ann, folder, dataset):
    def objective(trial):
        trial.set_user_attr("folds", folds := [0.7 + trial.number / 100, 0.72, 0.69])
        trial.suggest_int("num_leaves", 2, 128)
        return float("nan") if trial.number == 2 else sum(folds) / 3

    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(study_name="tuning", direction="maximize", sampler=sampler)
    for _ in range(2):  # its import grows
        study.optimize(objective, 3)
        ann.import_study(study, dataset, "lightgbm", "accuracy")
    runs = (
        "run_id,experiment_id,status,metrics.test_accuracy,params.C,params.model\n"
        "0a1b2c3d4e5f60718293a4b5c6d7e8f9,1,FINISHED,0.74,1,svm\n"
        "1a1b2c3d4e5f60718293a4b5c6d7e8f9,1,FINISHED,0.76,9,svm\n"
    )
    send(ann, folder, "mlflow-runs.csv", runs, dataset)


def submit_by_hand(ann, dataset):
    story = {"url": "https://wiki.example.com/17", "tags": ["pilot"], "note": "A first try."}
    net = ann.submit(dataset, "our-net", "accuracy", 0.99, family="neural-network", **story)
    ann.correct(ann.correct(net, 0.95), 0.85, note="The first two had leaked.")
    ann.retract(ann.submit(dataset, "svm", "accuracy", 0.5), "a slip")
    doubted = ann.submit(dataset, "lda", "accuracy", [0.6, 0.7, 0.65], protocol="3-fold", key="k1")
    ann.retract(doubted, "in doubt")
    ann.restore(doubted)
    ann.submit(dataset, "knn", "accuracy", status="timeout", protocol="3-fold")


def work_for_two_months(ann, bob):
    frames = [table(150, seed).drop(columns="amount") for seed in (1, 2)]
    march = ann.add_dataset(frames[0], "label", name="march", group="churn", tags=["monthly"])
    pipeline, folds = team_pipeline(), ann.splitter(march)
    ann.register("ours", team_pipeline().set_params(logisticregression__C=9))
    ann.register("ours", pipeline, description="Splines of the size.")
    features = frames[0].astype({"plan": "category"})
    scores = cross_val_score(pipeline, features, features.pop("label"), cv=folds)
    ann.submit(march, pipeline, "accuracy", scores, protocol=folds, tags="production")
    ann.verify(march, algorithms=["logistic-ridge", "ours"])
    ann.fit(march, "accuracy", budget=600)
    april = bob.add_dataset(frames[1], "label", name="april", group="churn", notes="Bob's turn.")
    bob.fit(april, "f1", budget=600)
    dated = ann.add_dataset(table(seed=3), "amount", name="dated", time_column="joined")
    ann.verify(dated, algorithms=["ridge-tuned"])


def work_in_private(bob, folder):
    frame = table(90, seed=4).drop(columns="amount").rename(columns={"price": "salary"})
    secret = bob.add_dataset(frame, "label", name="payroll", group="people", visibility="private")
    bob.submit(secret, "secret-net", "accuracy", 0.8, family="neural-network")
    bob.register("secret-recipe", team_pipeline().set_params(selectkbest__k=4), dataset=secret)
    send(bob, folder, "payroll-runs.csv", RESULTS, secret)
    bob.fit(secret, budget=600)

    hidden = bob.add_dataset(frame.head(70).drop(columns="joined"), "label", name="once-shared")
    bob.submit(hidden, "svm", "accuracy", 0.7)
    bob.update_dataset(hidden, name="now-hidden", visibility="private")

    frame = frame.tail(60).drop(columns="salary")
    shown = bob.add_dataset(frame, "label", name="once-hidden", visibility="private")
    bob.submit(shown, "published-net", "accuracy", 0.7, family="neural-network")
    bob.update_dataset(shown, name="now-shared", visibility="team")

    bob.delete_dataset(bob.add_dataset(table(50, seed=5), "plan", name="deleted"))


def contribute(server, receiver, release, scratch):
    api, admin = server.api("ann"), server.api("admin")
    datasets = [upload(api) for _ in range(DATASETS)]
    submit(api, upload(api, target="amount"), "rmse")
    api.post("evaluations/", json=[each for d in datasets for each in results_for(d)])
    server.wait_until_idle()
    pinned = admin.get("models/", params={"metric": "accuracy"}).json()["results"][0]
    admin.post(f"models/{pinned['id']}/pin/").raise_for_status()

    ann, bob = (autogrd.Client(server.url, server.token(name)) for name in ("ann", "bob"))
    webhook = ann.add_webhook(f"{receiver.url}/hook", ["best.changed", "job.failed"])
    refused = {"url": f"{receiver.url}/gone", "events": ["job.failed"], "form": "slack"}
    refused = server.api("bob").post("webhooks/", json=refused).json()
    server.api("bob").post(f"webhooks/{refused['id']}/test/").raise_for_status()
    metric = {"name": "lift", "task": "classification", "higher_is_better": True}
    api.post("metrics/", json=metric).raise_for_status()
    ann.submit(datasets[9], "svm", "lift", 2.5)

    (release / "results.csv").write_text(RESULTS)
    imports = import_files(ann, scratch, datasets[1:])
    import_trackers(ann, scratch, datasets[8])
    submit_by_hand(ann, datasets[9])
    work_for_two_months(ann, bob)
    work_in_private(bob, scratch)
    kept = ann.add_dataset(release / "table.csv", "label", name="kept", upload=False)
    ann.verify(kept, algorithms=["logistic-ridge"])
    server.wait_until_idle()

    advice, rows = advice_for(api, datasets[0]), pd.read_csv(release / "table.csv")
    reader = autogrd.Client(server.url, server.token("admin"))
    fits = [each["id"] for each in admin.get("fits/").json()["results"]]
    return imports | {
        "token": server.token("ann"),
        "admin_token": server.token("admin"),
        "tokens": server.tokens,
        "results": api.get("evaluations/").json()["count"],
        "dataset": datasets[0],
        "never_uploaded": kept.id,
        "pinned": advice["model"],
        "algorithms": [each["name"] for each in advice["algorithms"]],
        "webhook": {"id": webhook.id, "secret": webhook.secret},
        "rows": (rows := rows.head(5).assign(salary=rows.price)).to_dict("list"),
        "fits": {number: observe_model(reader.model(number), rows) for number in fits},
    }


def replies_to(api):
    """By path, every record that this user can read, and the status where they are refused."""
    replies = {}

    def read(path):
        reply = api.get(path)
        replies[path] = body = reply.json() if reply.is_success else reply.status_code
        assert not isinstance(body, dict) or not body.get("next")
        return body.get("results", []) if isinstance(body, dict) else []

    def read_all(name, *parts):
        for record in read(f"{name}/?page_size=1000"):
            for part in parts:
                read(f"{name}/{record['id']}/{part}")

    read_all("datasets", "", "leaderboard/", "best/")
    read_all("fits", "")
    read_all("webhooks", "deliveries/")
    for name in ("evaluations", "imports", "jobs", "models", "recommendations", "audit", "metrics"):
        read_all(name)
    for algorithm in read("algorithms/?page_size=1000"):
        if algorithm["name"] in ("ours", "secret-recipe"):
            read(f"algorithms/{algorithm['id']}/versions/")
    for path in ("me/", "evaluations/?retracted=true", "groups/best/?group=churn"):
        read(path)
    return replies


def dump_from_postgres(archive, folder):
    with Postgres() as postgres:
        url = postgres.new_database()
        team = Server(folder, DATABASE_URL=url)
        team.manage("prepare")
        team.manage("import", archive)
        return subprocess.check_output([program("pg_dump"), "--no-owner", url])


def store_data(server, release, scratch):
    server.sql("UPDATE jobs_job SET worker = ''")  # it names this machine
    server.sql("DELETE FROM jobs_process")
    server.sql("VACUUM")
    server.manage("export", release / "archive.zip")
    with ZipFile(release / "data-folder.zip", "w", ZIP_DEFLATED) as stored:
        for path in sorted([*server.folder.glob("*.sqlite3"), *server.folder.glob("files/*/*")]):
            stored.write(path, path.relative_to(server.folder))
    dump = dump_from_postgres(release / "archive.zip", scratch / "team")
    (release / "postgresql.sql.gz").write_bytes(gzip.compress(dump))


def store(release):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Receiver(lambda request: 404 if request.path == "/gone" else 200) as receiver,
        Server(
            Path(scratch) / "embedded",
            AUTOGRD_RETRAIN_DELAY_SECONDS="20",
            AUTOGRD_WEBHOOK_HOSTS=f"127.0.0.1:{receiver.server_port}",
        ) as server,
    ):
        facts = contribute(server, receiver, release, Path(scratch))
        server.manage("shell", "-c", DROP_SPARE_MODELS)
        replies = {user: replies_to(server.api(user)) for user in USERS}
        server.stop()
        (release / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
        (release / "replies.json.gz").write_bytes(gzip.compress(json.dumps(replies).encode()))
        store_data(server, release, Path(scratch))
