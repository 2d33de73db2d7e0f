"""Catches a real worker at its worst moment: the work is done, and about to be written.

Python imports this at start-up when its folder is on PYTHONPATH. `tests.faults.scene` sets the
traps, which are files in the folder that TRAPS names.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path


def spring(job):
    folder = Path(os.environ["TRAPS"])
    if (folder / f"die-{job.kind}").exists():
        os.kill(os.getpid(), signal.SIGKILL)  # as the kernel does when memory runs out
    caught = folder / f"caught-{job.kind}-{os.getpid()}"
    try:
        (folder / f"hold-{job.kind}").rename(caught)  # a trap catches one process
    except FileNotFoundError:
        return
    while caught.exists():
        time.sleep(0.05)


def is_silenced():
    """A caught process whose trap says "silent" has no heartbeat, as if it were cut off."""
    with suppress(FileNotFoundError):
        caught = Path(os.environ["TRAPS"]).glob(f"caught-*-{os.getpid()}")
        return any(trap.read_text() == "silent" for trap in caught)


def watch_folds(worker):
    """Leave a file for each fold of a search. One waits if `gate-SEED` lets fewer folds through."""
    from autogrd_kb.fits import journal
    from ranking.fitting import plan, shared_search
    from ranking.runner.cross_fit import FoldData
    from tests.harness.seeded_plan import next_seed, seed_of

    folder, fit = Path(os.environ["TRAPS"]), FoldData.fit

    def watched(data, task, *more):
        if (seed := seed_of(task)) and data.splitter.protocol != "bagging":
            (folder / f"fold-{worker}-{seed}-{task.fold}").touch()
            place = data.splitter.order.index(task.fold)
            with suppress(FileNotFoundError):
                while place >= int((folder / f"gate-{seed}").read_text()):
                    time.sleep(0.05)
        return fit(data, task, *more)

    FoldData.fit, plan.Plan.next = watched, next_seed
    shared_search.LEAST_SECONDS = journal.SAVE_SECONDS = 0


def install(**kwargs):
    from autogrd_kb.jobs.attempt import Attempt

    writing, beat = Attempt.writing, Attempt.beat
    Attempt.beat = lambda attempt, **changes: is_silenced() or beat(attempt, **changes)
    Attempt.writing = lambda attempt: spring(attempt.job) or writing(attempt)
    if worker := os.environ.get("WATCHED_EVALUATOR"):
        watch_folds(worker)


# A worker, whose pool inherits this by a fork; or a process that a worker has spawned.
if {"serve", "workers"} & set(sys.orig_argv) or "AUTOGRD_WORKER" in os.environ:
    from celery.signals import worker_process_init

    worker_process_init.connect(install)
