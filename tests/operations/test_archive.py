import json
import threading
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from tests.harness.contributions import advice_for, seed_knowledge, status_of, submit, upload
from tests.harness.fixtures import MODES

pytestmark = [pytest.mark.live, pytest.mark.slow]


def contents(path):
    """An archive's records and files, less the two times that are those of its making."""
    with ZipFile(path) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    for name in found:
        if name.endswith(".jsonl"):
            found[name] = [json.loads(line) for line in found[name].splitlines()]
    del found["manifest.json"]
    for pack in found["records/advice.starterpack.jsonl"]:
        del pack["changed_at"]
    return found


@pytest.fixture(scope="module")
def source(make_shared_server, tmp_path_factory):
    """A running server, its archive, and what it advised."""
    server = make_shared_server()
    server.datasets = seed_knowledge(server, datasets=5)
    server.private = upload(server.api("bob"), visibility="private")
    server.deleted = upload(server.api())
    assert server.api().delete(f"datasets/{server.deleted}/").status_code == 204
    server.wait_until_idle()
    server.advice = advice_for(server.api(), server.datasets[0])
    server.archive = tmp_path_factory.mktemp("archive") / "kb.zip"
    server.manage("export", server.archive)
    return server


@pytest.mark.parametrize("mode", MODES)
def test_a_round_trip_gives_the_same_records_and_advice(source, make_server, mode, tmp_path):
    copy = make_server(mode, start=False, migrated=True)
    copy.manage("prepare")
    copy.manage("import", source.archive)
    copy.manage("export", tmp_path / "again.zip")
    assert contents(tmp_path / "again.zip") == contents(source.archive)

    copy.tokens = dict(source.tokens)
    api = copy.start().api()
    assert advice_for(api, source.datasets[0]) == source.advice
    assert api.get(f"datasets/{source.private}/").status_code == 404
    assert status_of(copy.api("bob"), source.private) == "ready"
    assert seed_knowledge(copy, datasets=1)[0] > source.deleted


@pytest.mark.parametrize("mode", MODES)
def test_an_archive_made_during_contributions_is_of_one_moment(make_server, mode, tmp_path):
    server = make_server(mode, start=False, migrated=True).start_web()
    api, stop = server.api(), threading.Event()

    def contribute():
        for _ in range(500):
            submit(api, upload(api))
            if stop.is_set():
                return

    submit(api, upload(api))
    with ThreadPoolExecutor(1) as pool:
        contributing = pool.submit(contribute)
        try:
            server.manage("export", tmp_path / "kb.zip")
        finally:
            stop.set()
        contributing.result()
    server.close()

    found = contents(tmp_path / "kb.zip")
    actions = [event["action"] for event in found["records/accounts.auditevent.jsonl"]]
    assert actions.count("dataset.added") == len(found["records/datasets.dataset.jsonl"])
    assert actions.count("results.added") * 4 == len(found["records/evaluations.evaluation.jsonl"])
    make_server(start=False, migrated=True).manage("import", tmp_path / "kb.zip")


def test_an_import_replaces_contributions_only_when_told_to(source, make_server):
    assert "Stop it" in source.manage("import", source.archive, "--replace", check=False).stderr
    copy = make_server(start=False, migrated=True)
    copy.manage("import", source.archive)
    refused = copy.manage("import", source.archive, check=False)
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)
    copy.manage("import", source.archive, "--replace")
    assert len(list((copy.folder / "files" / "datasets").iterdir())) == 6
