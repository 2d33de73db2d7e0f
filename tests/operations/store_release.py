"""Store a small knowledge base in this release's formats, for later releases to open.

    python -m tests.operations.store_release 1.0

Run it once for a release that changes a stored format, and never for one that is out.
"""

import json
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tests.harness.contributions import advice_for, results_for, submit, upload
from tests.harness.server import Server

DATASETS = 24  # enough for a model to hold learned rankers, not only averages


def store(release):
    release.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, AUTOGRD_RETRAIN_DELAY_SECONDS="60") as server,
    ):
        api = server.api("ann")
        datasets = [upload(api) for _ in range(DATASETS)]
        submit(api, upload(api, target="amount"), "rmse")
        upload(server.api("bob"), visibility="private")
        api.post("evaluations/", json=[each for d in datasets for each in results_for(d)])
        server.wait_until_idle()
        facts = {
            "token": server.token("ann"),
            "results": api.get("evaluations/").json()["count"],
            "dataset": datasets[0],
            "algorithms": [each["name"] for each in advice_for(api, datasets[0])["algorithms"]],
        }
        server.stop()
        server.sql("UPDATE jobs_job SET worker = ''")  # it names this machine
        server.sql("VACUUM")
        server.manage("export", release / "archive.zip")
        with ZipFile(release / "data-folder.zip", "w", ZIP_DEFLATED) as stored:
            for path in sorted(
                [*server.folder.glob("*.sqlite3"), *server.folder.glob("files/*/*")]
            ):
                stored.write(path, path.relative_to(server.folder))
    (release / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")


if __name__ == "__main__":
    store(Path(__file__).parent / "stored" / sys.argv[1])
