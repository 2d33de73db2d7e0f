"""How well a second worker pays in one long fit, whose budget does not bind."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import click

from benchmarks.speed.row import HEADER, Row
from tests.harness.contributions import upload
from tests.harness.processes import wait_until
from tests.harness.server import Server
from tests.harness.services import Postgres, Redis

BUDGET = 3600

Model = list[tuple[str, str, float]]  # each trial's name, status and weight


def measure(data: Path) -> Iterator[Row]:
    yield compare(data / "delgado2014" / "datasets" / "spambase.csv.gz", "target")


def compare(table: Path, target: str) -> Row:
    (one, alone), (two, shared) = (_fit(table, target, workers) for workers in (1, 2))
    if shared != alone:
        raise click.ClickException(f"The two fits did other work: {alone} and {shared}.")
    work = f"A fit of {len(alone)} members to `{table.name.split('.')[0]}`"
    return Row(f"{work} on two one-thread workers", "on one", two, one, "s", at_least_faster=1.7)


def _fit(table: Path, target: str, workers: int) -> tuple[float, Model]:
    """The seconds of the whole job, from reading the table to the stored model."""
    with _team_server(workers) as server:
        api, files = server.api(), {"file": (table.name, table.read_bytes())}
        fields = {"target": target, "visibility": "private"}  # which trains no ranking model
        dataset = api.post("datasets/", data=fields, files=files).raise_for_status().json()["id"]
        _warm_up(server, workers)
        job = api.post(f"datasets/{dataset}/fit/", json={"budget": BUDGET}).json()
        wait_until(lambda: api.get(f"jobs/{job['id']}/").json()["finished_at"], "", BUDGET, 1)
        done, fit = api.get(f"jobs/{job['id']}/").json(), api.get(f"fits/{job['fit']}/").json()
    started, finished = (datetime.fromisoformat(done[f"{x}_at"]) for x in ("started", "finished"))
    model = [(t["algorithm"], t["status"], t["weight"]) for t in fit["report"]["leaderboard"]]
    return (finished - started).total_seconds(), model


@contextmanager
def _team_server(workers: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres, Redis() as redis:
        services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        with closing(Server(folder, **services)) as server:
            _start(server, workers)
            yield server


def _start(server: Server, workers: int) -> None:
    server.manage("prepare")
    server.spawn_web()
    server.spawn("autogrd", "manage", "sweep")
    for queue in ("main", *["evaluate"] * workers):
        server.spawn("python", "-m", "workers", queue, "--processes", "1")
    server.wait_until_ready()
    evaluators = "SELECT 1 FROM jobs_process WHERE duty = 'evaluate'"
    wait_until(lambda: len(server.sql(evaluators)) == workers)


def _warm_up(server: Server, workers: int) -> None:
    """An evaluator imports its libraries in its first job."""
    tiny = upload(server.api(), visibility="private")
    server.wait_until_idle()
    while len(server.sql("SELECT DISTINCT worker FROM jobs_job WHERE kind = 'fit'")) < workers:
        for seed in range(workers):
            server.api().post(f"datasets/{tiny}/fit/", json={"seed": seed}).raise_for_status()
        server.wait_until_idle()


@click.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("target")
def main(table: Path, target: str) -> None:
    """Measure it on another table."""
    click.echo(f"{HEADER}\n{compare(table, target)}")


if __name__ == "__main__":
    main()
