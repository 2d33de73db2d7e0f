"""Who may use each route. A new route fails test_routes.py until it has a line here."""

from dataclasses import dataclass
from enum import Enum

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.server.cast import made_up_profile, result


class Who(Enum):
    """Those who are let through, if the record is not hidden from them."""

    ANYONE = ("anonymous", "viewer", "teammate", "owner", "admin")
    READERS = ANYONE[1:]
    CONTRIBUTORS = ANYONE[2:]
    OWNER = ANYONE[3:]
    ADMIN = ANYONE[4:]


@dataclass(frozen=True)
class Call:
    route: str
    method: str
    who: Who
    about: str = ""  # which of the test's records the address names
    body: object = None  # or a function of those records
    query: str = ""  # in the address of a call that is no GET


ANYONE, READERS, CONTRIBUTORS, OWNER, ADMIN = Who
GROUP = "group=everyday"
REASON = {"reason": "a mistake"}
METRIC = {"name": "profit", "task": "regression", "higher_is_better": True}
RECIPE = {"version": 1, "columns": "standardised", "model": {"call": "sklearn.svm.SVC"}}
WEBHOOK = {"url": "http://127.0.0.1/never-called", "events": ["job.done"]}


def runs(dataset, name="a study"):
    return {"name": name, "results": [result(dataset, "mlp", key=f"run:{name}")]}


def predictions(ids):
    return {"algorithm": "mlp", "file": SimpleUploadedFile("oof.csv", b"yes\n" * 80)}


def new_rows(ids):
    return {"file": SimpleUploadedFile("new.csv", b"a,b,c\n1,2,3\n")}


def gets(who, routes, about="", query=None):
    return [Call(route, "get", who, about, query) for route in routes.split()]


def posts(who, routes, about="", body=None):
    return [Call(route, "post", who, about, body) for route in routes.split()]


API = [
    *gets(ANYONE, "schema docs"),
    *gets(READERS, "me datasets-list evaluations-list recommendations-list jobs-list"),
    *gets(READERS, "families-list algorithms-list metrics-list models-list rules-list"),
    *gets(READERS, "datasets-detail datasets-profile datasets-file datasets-similar", "dataset"),
    *gets(READERS, "datasets-leaderboard datasets-recommendation", "dataset"),
    *gets(READERS, "evaluations-detail", "evaluation"),
    *gets(READERS, "jobs-detail", "job"),
    *gets(READERS, "models-detail", "model"),
    *posts(READERS, "recommendations-list", body={"profile": made_up_profile()}),
    *posts(CONTRIBUTORS, "datasets-list", body={"profile": made_up_profile()}),
    *posts(CONTRIBUTORS, "datasets-verify", "dataset", {"all": True}),
    *posts(CONTRIBUTORS, "evaluations-list", body=lambda ids: result(ids["dataset"])),
    *posts(CONTRIBUTORS, "evaluations-import-file", body=lambda ids: ids["results file"]()),
    *posts(CONTRIBUTORS, "algorithms-fill-in", body=lambda ids: {"algorithm": ids["runnable"]}),
    *posts(CONTRIBUTORS, "metrics-list", body=METRIC),
    Call("datasets-detail", "patch", OWNER, "dataset", {"group": "another"}),
    Call("datasets-detail", "delete", OWNER, "dataset"),
    *posts(OWNER, "datasets-reprofile", "dataset"),
    *posts(OWNER, "evaluations-retract", "evaluation", REASON),
    *posts(
        OWNER, "evaluations-retract-many", body=lambda ids: {"ids": [ids["evaluation"]]} | REASON
    ),
    *posts(OWNER, "jobs-cancel jobs-retry", "job"),
    *gets(READERS, "datasets-best datasets-fit", "dataset"),
    *gets(READERS, "datasets-compare", "dataset", {"a": "svm", "b": "knn"}),
    *gets(READERS, "datasets-trials", "dataset", {"algorithm": "svm"}),
    *gets(READERS, "groups-best", query={"group": "everyday"}),
    *gets(READERS, "algorithms-detail algorithms-versions", "algorithm"),
    Call("algorithms-detail", "patch", ADMIN, "algorithm", {"description": "Ours."}),
    *posts(CONTRIBUTORS, "algorithms-list", body={"name": "ours", "recipe": RECIPE}),
    Call("evaluations-detail", "patch", OWNER, "evaluation", {"note": "Checked."}),
    *posts(OWNER, "evaluations-correct", "evaluation", {"value": 0.5}),
    *posts(OWNER, "evaluations-restore", "retracted"),
    *posts(OWNER, "evaluations-restore-many", body=lambda ids: {"ids": [ids["retracted"]]}),
    *gets(READERS, "imports-list fits-list webhooks-list"),
    *gets(READERS, "imports-detail", "import"),
    *posts(CONTRIBUTORS, "imports-list", body=lambda ids: runs(ids["dataset"])),
    *posts(OWNER, "imports-retract", "import", REASON),
    *posts(OWNER, "imports-restore", "import"),
    *gets(READERS, "fits-detail fits-file fits-code", "fit"),
    *posts(CONTRIBUTORS, "datasets-fit", "dataset"),
    *posts(READERS, "fits-predict fits-explain", "fit", {"rows": [{"a": 1, "b": 2, "c": 3}]}),
    *posts(CONTRIBUTORS, "fits-predict-file fits-evaluate fits-drift", "fit", new_rows),
    *posts(CONTRIBUTORS, "fits-refit", "fit", lambda ids: {"dataset": ids["dataset"]}),
    *gets(READERS, "fits-threshold", "fit"),
    *posts(OWNER, "fits-threshold", "fit", {"recall": 0.5}),
    *gets(READERS, "predictions-list"),
    *gets(READERS, "predictions-detail predictions-file", "own prediction"),
    *gets(READERS, "datasets-folds", "dataset"),
    *posts(CONTRIBUTORS, "datasets-out-of-fold", "dataset", predictions),
    *posts(CONTRIBUTORS, "datasets-local-scores", "profile", {"results": [result(1, "mlp")]}),
    Call("fits-detail", "delete", OWNER, "fit"),
    *posts(CONTRIBUTORS, "webhooks-list", body=WEBHOOK),
    *gets(READERS, "webhooks-detail webhooks-deliveries", "own webhook"),
    *posts(CONTRIBUTORS, "webhooks-test", "own webhook"),
    Call("webhooks-detail", "delete", CONTRIBUTORS, "own webhook"),
    *gets(READERS, "groups-status groups-track-record", query={"group": "everyday"}),
    Call("groups-status", "patch", CONTRIBUTORS, body={"challengers": "build"}, query=GROUP),
    Call("groups-fit", "post", CONTRIBUTORS, query=GROUP),
    Call("groups-predict", "post", READERS, body={"rows": []}, query=GROUP),
    *posts(CONTRIBUTORS, "fits-promote", "fit"),
    *gets(READERS, "datasets-predictions", "snapshot"),
    *gets(ADMIN, "audit-list"),
    *posts(ADMIN, "models-pin models-unpin", "model"),
    *posts(ADMIN, "models-retrain"),
]

PORTAL = [
    *gets(ANYONE, "login"),
    *gets(ANYONE, "join", "invitation secret"),
    *posts(ANYONE, "logout"),
    *gets(READERS, "home activity upload datasets map results algorithms rules models jobs"),
    *gets(READERS, "tokens password"),
    *gets(READERS, "dataset advice progress scores", "dataset"),
    *gets(READERS, "algorithm", "algorithm"),
    *gets(READERS, "family", "family"),
    *posts(READERS, "tokens password"),
    *posts(READERS, "token-revoke", "own token"),
    *gets(CONTRIBUTORS, "result-new import retract"),
    *gets(CONTRIBUTORS, "upload-preview import-preview", "own draft"),
    *posts(CONTRIBUTORS, "upload-file upload-example import-file result-new retract"),
    *posts(CONTRIBUTORS, "upload-preview import-preview", "own draft"),
    *posts(CONTRIBUTORS, "verify run", "dataset"),
    *gets(OWNER, "dataset-edit dataset-correct dataset-delete", "dataset"),
    *posts(OWNER, "dataset-edit dataset-correct dataset-delete", "dataset"),
    *posts(OWNER, "dataset-group dataset-reprofile", "dataset"),
    *posts(OWNER, "job-cancel job-retry", "job"),
    *gets(READERS, "imports recipes webhooks"),
    *gets(READERS, "compare trials build", "dataset"),
    *gets(CONTRIBUTORS, "out-of-fold", "dataset"),
    *gets(READERS, "group", query={"name": "everyday"}),
    *gets(READERS, "result result-correct result-story", "evaluation"),
    *gets(READERS, "import-record", "import"),
    *gets(READERS, "fit fit-progress fit-file fit-code predictions", "fit"),
    *gets(CONTRIBUTORS, "recipe-new"),
    *posts(ADMIN, "recipe-change", "algorithm", {"description": "Ours."}),
    *posts(CONTRIBUTORS, "recipe-new restore"),
    *posts(CONTRIBUTORS, "webhooks", body=WEBHOOK),
    *posts(CONTRIBUTORS, "build", "dataset", {"metric": "accuracy", "budget": 5}),
    *posts(CONTRIBUTORS, "predict fit-evaluate fit-drift fit-refit", "fit"),
    *gets(READERS, "fit-threshold fit-newer-rows", "fit"),
    *posts(OWNER, "fit-threshold-save", "fit", {"threshold": 0.3}),
    *gets(READERS, "prediction", "own prediction"),
    *posts(OWNER, "result-correct result-story", "evaluation", {"value": 0.7, "note": "a typo"}),
    *posts(OWNER, "import-record import-restore", "import", REASON),
    *posts(OWNER, "fit-delete", "fit"),
    *gets(READERS, "group-progress", query={"name": "everyday"}),
    *gets(READERS, "snapshot-predictions", "snapshot"),
    *posts(CONTRIBUTORS, "fit-promote", "fit"),
    Call("group-fit", "post", CONTRIBUTORS, body={"budget": 5}, query="name=everyday"),
    Call("group-challengers", "post", CONTRIBUTORS, query="name=everyday"),
    Call("group-snapshot", "post", CONTRIBUTORS, query="name=everyday"),
    *gets(ADMIN, "people"),
    *posts(ADMIN, "people retrain"),
    *posts(ADMIN, "model-pin model-unpin", "model"),
    *posts(ADMIN, "person-role person-access", "person"),
    *posts(ADMIN, "invitation-withdraw", "invitation"),
]

# They need a provider, or are one person's alone. The portal's own tests hold their rules.
TESTED_ELSEWHERE = {
    *("sign-on", "sign-on-callback", "sign-on-link"),
    *("webhook-remove", "webhook-test", "redeliver", "prediction-file"),
}

CALLS = {"api:": API, "portal:": PORTAL, "": gets(ADMIN, "prometheus")}
