"""Small tables and results, contributed over HTTP."""

import itertools
import secrets

import numpy as np
import pandas as pd

ALGORITHMS = ("xgboost", "random-forest", "svm", "knn")
_seeds = itertools.count()


def table_csv(seed, rows=80):
    """Three columns, and two targets: `label` has two classes and `amount` is a number."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=["a", "b", "c"])
    frame["amount"] = (frame.a * frame.b + random.normal(size=rows)).round(3)
    frame["label"] = np.where(frame.a + random.normal(size=rows) > 0, "yes", "no")
    return frame.to_csv(index=False).encode()


def upload(api, *, rows=80, target="label", **fields):
    """Add a table that no other call has added, and return the dataset's id."""
    seed = next(_seeds)
    files = {"file": (f"table-{seed}.csv", table_csv(seed, rows))}
    reply = api.post("datasets/", files=files, data={"target": target, **fields})
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def results_for(dataset, metric="accuracy"):
    """A new score for each of `ALGORITHMS`."""
    random = np.random.default_rng(next(_seeds))
    return [
        {
            "dataset": dataset,
            "algorithm": algorithm,
            "metric": metric,
            "value": round(random.uniform(0.6, 0.9), 4),
            "key": secrets.token_hex(8),
        }
        for algorithm in ALGORITHMS
    ]


def submit(api, dataset, metric="accuracy"):
    results = results_for(dataset, metric)
    reply = api.post("evaluations/", json=results)
    assert reply.is_success, reply.text
    return results


def seed_knowledge(server, datasets=3, metric="accuracy"):
    """Add enough to train a model, wait for it, and return the datasets' ids."""
    ids = [upload(server.api()) for _ in range(datasets)]
    for dataset in ids:
        submit(server.api(), dataset, metric)
    server.wait_until_idle()
    return ids


def status_of(api, dataset):
    return api.get(f"datasets/{dataset}/").json()["status"]


def advice_for(api, dataset, metric="accuracy"):
    reply = api.get(f"datasets/{dataset}/recommendation/", params={"metric": metric})
    assert reply.status_code == 200, reply.text
    return reply.json()
