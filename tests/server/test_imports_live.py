import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier
from zipfile import ZipFile

import pytest

from tests.server.cast import made_up_profile

RELEASE = Path(__file__).parents[1] / "releases" / "stored" / "1.0"
pytestmark = [pytest.mark.live, pytest.mark.slow]


def serving(server):
    """With no workers, which importing does not need."""
    server.manage("prepare")
    server.spawn_web()
    server.wait_until_ready("/healthz")
    return server


def send(api, content, **fields):
    reply = api.post("evaluations/import/", files={"file": ("results.csv", content)}, data=fields)
    assert reply.is_success, reply.text
    return reply.json()


def test_what_the_first_release_imported_is_recognised(make_server):
    then, server = json.loads((RELEASE / "facts.json").read_text()), make_server(start=False)
    with ZipFile(RELEASE / "data-folder.zip") as stored:
        stored.extractall(server.folder)
    server.tokens["ann"] = then["token"]
    api, dataset = serving(server).api("ann"), then["imported_to"]
    grown = (RELEASE / "results.csv").read_bytes() + b"knn,accuracy,0.7,\n"

    reply = send(api, grown, dataset=dataset)

    assert (reply["created"], reply["repeated"]) == (1, 3)
    imported = api.get("evaluations/", params={"dataset": dataset, "source": "imported"}).json()
    assert len({each["protocol"] for each in imported["results"]}) == 1


@pytest.mark.team
def test_imports_at_once_store_each_row_once(make_server):
    server = serving(make_server("team", start=False, migrated=True))
    people = [server.api(name) for name in ("ann", "bob")]
    for name in ("left", "right"):
        body = {"name": name, "profile": made_up_profile(len(name))}
        people[0].post("datasets/", json=body).raise_for_status()
    start = Barrier(len(people))

    def at_once(rows):
        def one(api, order):
            lines = ["dataset,algorithm,family,param_n,accuracy", *rows[::order]]
            start.wait()
            return send(api, "\n".join(lines).encode())

        with ThreadPoolExecutor(len(people)) as pool:
            replies = list(pool.map(one, people, (1, -1)))
        return sorted((reply["created"], reply["superseded"]) for reply in replies)

    rows = [f"{name},net-{n % 7},NNET,{n},0.5" for name in ("left", "right") for n in range(1000)]
    assert at_once(rows) == [(0, 0), (2000, 0)]
    assert at_once([rows[0] + "5", *rows[1:]]) == [(0, 0), (1, 1)]
    assert people[0].get("evaluations/").json()["count"] == 2000
