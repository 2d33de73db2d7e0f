"""Twenty clients submit and ask while a worker is killed and Redis is restarted.

    python -m benchmarks.load [--seconds 120]

It starts its own PostgreSQL, Redis and server on loopback, and fails unless every acknowledged
write is there once and no reply was a 5xx.
"""

import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import click
import httpx

from tests.harness.contributions import results_for, seed_knowledge, table_csv
from tests.harness.processes import family_of, kill_all
from tests.harness.server import Server
from tests.harness.services import Postgres, Redis

CLIENTS = 20
MOST_ROUNDS = 2_000
ROUNDS_PER_UPLOAD = 100


@dataclass
class Tally:
    """Clients only append, which is safe from any thread."""

    statuses: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def note(self, reply: httpx.Response) -> bool:
        self.statuses.append(reply.status_code)
        self.seconds.append(reply.elapsed.total_seconds())
        return reply.is_success


def run_load(server: Server, redis: Redis, seconds: float) -> Tally:
    datasets = seed_knowledge(server)
    tally, deadline = Tally(), time.monotonic() + seconds

    def client(number: int) -> None:
        api = server.api()
        for turn in range(MOST_ROUNDS):
            if time.monotonic() > deadline:
                return
            dataset = datasets[(number + turn) % len(datasets)]
            results = results_for(dataset)
            for _ in range(2 if turn % 5 == 0 else 1):  # as a client does that missed the reply
                if tally.note(api.post("evaluations/", json=results)):
                    tally.keys.extend([result["key"] for result in results])
            tally.note(api.get(f"datasets/{dataset}/recommendation/?metric=accuracy"))
            if (turn + 5 * number) % ROUNDS_PER_UPLOAD == 0:
                name = f"load-{number}-{turn}"
                files = {"file": (f"{name}.csv", table_csv([number, turn]))}
                if tally.note(api.post("datasets/", files=files, data={"target": "label"})):
                    tally.names.append(name)

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        time.sleep(seconds / 4)
        kill_all(family_of(server.worker().pid))
        time.sleep(seconds / 4)
        redis.kill()
        time.sleep(seconds / 12)
        redis.start()
        for finished in clients:
            finished.result()
    server.wait_until_idle()
    return tally


def problems(server: Server, tally: Tally) -> list[str]:
    found = [
        f"{count} replies had status {status}."
        for status, count in Counter(tally.statuses).items()
        if status >= 400
    ]
    for acknowledged, query in (
        (tally.keys, "SELECT key FROM evaluations_evaluation"),
        (tally.names, "SELECT name FROM datasets_dataset WHERE status = 'ready'"),
    ):
        stored = Counter(value for (value,) in server.sql(query))
        found += [f"{v} is stored {stored[v]} times." for v in set(acknowledged) if stored[v] != 1]
    return found


@click.command(help=__doc__)
@click.option("--seconds", type=click.IntRange(10, 600), default=120)
def main(seconds: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Redis() as redis,
        Server(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url) as server,
    ):
        tally = run_load(server, redis, seconds)
        found = problems(server, tally)
    percentiles = statistics.quantiles(tally.seconds, n=100)
    print(f"{len(tally.statuses):,} requests in {seconds} s: {dict(Counter(tally.statuses))}")
    print(f"Median {percentiles[49]:.2f} s, 99th percentile {percentiles[98]:.2f} s")
    print(f"Acknowledged: {len(set(tally.keys)):,} results and {len(tally.names)} datasets")
    print("\n".join(found) or "Each is stored exactly once.")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
