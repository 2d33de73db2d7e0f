"""What `benchmarks.speed.portal` runs on an empty data folder. It prints a JSON row to a line.

Pages are asked for through the whole Django stack, as a contributor, with no socket in between.
"""

# ruff: noqa: E402 (Django must be set up before its models are imported)

import json
import os
import statistics
import timeit
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "autogrd_kb.settings"
django.setup()

from django.core.cache import cache
from django.core.management import call_command
from django.test import Client

from autogrd_kb.accounts.people import add_user
from autogrd_kb.advice.evidence import Evidence
from autogrd_kb.advice.serving import install
from autogrd_kb.advice.starter import include_starter
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import current_revision
from autogrd_kb.evaluations.models import Algorithm, Metric
from benchmarks.speed.packs import starter_pack_times
from benchmarks.speed.row import Row
from ranking.advice.training import train
from ranking.starter.pack import starter_model

VISITS = 30


def pages() -> dict[str, str]:
    dataset = Dataset.objects.filter(task="classification").earliest("pk").pk
    algorithm = Algorithm.objects.filter(task="classification", runnable=True).earliest("pk").pk
    return {
        "home": "/",
        "advice": f"/datasets/{dataset}/advice/",
        "dataset": f"/datasets/{dataset}/",
        "datasets": "/datasets/",
        "map": "/datasets/map/",
        "results": "/results/",
        "submit": "/results/new/",
        "algorithms": "/algorithms/",
        "algorithm": f"/algorithms/{algorithm}/",
        "family": "/families/boosting/",
        "meta-rules": "/rules/",
        "models": "/models/",
        "jobs": "/jobs/",
        "account": "/account/",
    }


def visit(client: Client, path: str) -> None:
    reply = client.get(path)
    assert reply.status_code == 200, path


def milliseconds(client: Client, path: str) -> tuple[float, float]:
    """The median visit, and one that finds the portal's cache empty."""
    once = partial(visit, client, path)
    usual = statistics.median(timeit.repeat(once, number=1, repeat=VISITS))
    return 1000 * usual, 1000 * timeit.timeit(once, setup=cache.clear, number=1)


def refit_accuracy() -> None:
    """The prebuilt model knows one pack, and several pages draw on what the model knows."""
    metric = Metric.objects.get(name="accuracy")
    records = Evidence(metric.task).records([metric.name])
    model = train(records, metric.definition, starter_model(metric.definition), contest=False)
    install(metric, model, revision=current_revision(metric.task), evidence_hash="")


def rows() -> Iterator[Row]:
    call_command("migrate", verbosity=0)
    client = Client(headers={"Host": "localhost"})
    client.force_login(add_user("bench", "contributor"))
    include_starter(None)
    paths = pages()
    small = {name: milliseconds(client, path) for name, path in paths.items()}
    include_starter(None, starter_pack_times(10))
    refit_accuracy()
    large = {name: milliseconds(client, path) for name, path in paths.items()}

    reference = "with the starter pack"
    for name in paths:
        work = f"The portal's {name} page, with ten times the starter pack"
        yield Row(work, reference, large[name][0], small[name][0], "ms", at_most=1.5)
    slowest = max(paths, key=lambda name: large[name][1])
    work = f"The slowest page with nothing cached ({slowest}), with ten times the starter pack"
    yield Row(work, reference, large[slowest][1], small[slowest][1], "ms")


if __name__ == "__main__":
    for row in rows():
        print(json.dumps(asdict(row)))
