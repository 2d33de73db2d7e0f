"""Monthly snapshots of a table in which `x` decides the outcome, until a break turns it round."""

import numpy as np
import pandas as pd

from tests.harness.inline import run_jobs
from tests.server.cast import expect

QUICK = {"budget": 1e-9, "metric": "log_loss"}  # it leaves only the linear model, on any machine


def month(number, rows=150, sign=1, shift=0):
    random = np.random.default_rng(number)
    x, other = random.normal(size=(2, rows)).round(4)
    label = np.where(4 * sign * x + random.logistic(size=rows) > 0, "yes", "no")
    return pd.DataFrame({"x": x, "other": other + shift, "label": label})


def upload(person, frame, name, **fields):
    content = frame.to_csv(index=False).encode()
    return person.add_table(content=content, name=name, **{"group": "churn"} | fields)


def work():
    return run_jobs("profile", "watch", "fit")


def arrive(person, frame, name, **fields):
    dataset = upload(person, frame, name, **fields)
    work()
    return dataset


def fit_group(person, **asked):
    job = expect(person.post("groups/fit/?group=churn", QUICK | asked), 202)
    work()
    return job["fit"]


def promote(person, model, reason=""):
    return expect(person.post(f"fits/{model}/promote/", {"reason": reason}), 200)


def ask_for(person, challengers):
    return expect(person.patch("groups/status/?group=churn", {"challengers": challengers}), 200)


def status(person):
    return person.read("groups/status/", group="churn")


def track_record(person):
    return person.list("groups/track-record/", group="churn")
