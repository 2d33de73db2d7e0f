"""`python -m workers QUEUE`: one Celery worker, sized to this machine."""

import os
import socket

import click
from threadpoolctl import threadpool_limits

from ranking.runner.threads import THREADS_VARIABLE, thread_count

POOL_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
EVALUATION_NICENESS = 5


@click.command()
@click.argument("queue", type=click.Choice(["main", "evaluate"]), default="main")
@click.option("--processes", type=click.IntRange(1), help="Jobs at a time; they share the cores.")
@click.option("--sweep", is_flag=True, help="Be the sweeper too, which saves a process.")
def main(queue: str, processes: int | None, sweep: bool) -> None:
    """Run evaluations and fits (evaluate), or every other kind of job (main)."""
    cores = thread_count()
    if queue == "main":
        processes = processes or 2  # so that a long retraining holds up no upload or prediction
        threads = max(1, cores // processes)
    else:
        processes, threads = processes or max(1, cores // 2), 1
        os.nice(EVALUATION_NICENESS)

    os.environ.update(dict.fromkeys((THREADS_VARIABLE, *POOL_VARIABLES), str(threads)))
    threadpool_limits(threads)  # of the libraries that `serve` imported before it forked
    # The tracker frees a stopped pool's semaphores, and calls that a leak.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:semaphore_tracker")
    name = os.environ["AUTOGRD_WORKER"] = f"{queue}@{socket.gethostname()}:{os.getpid()}"

    # Libraries read the variables above as they are imported.
    from workers.app import app, sweep_once_ready

    if sweep:
        sweep_once_ready()
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={queue}",
            f"--concurrency={processes}",
            f"--hostname={name}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


if __name__ == "__main__":
    main()
