"""Catches a real worker at its worst moment: the work is done, and about to be written.

Python imports this at start-up when its folder is on PYTHONPATH. `tests.faults.scene` sets the
traps, which are files in the folder that TRAPS names.
"""

import os
import signal
import time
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


def install(**kwargs):
    from autogrd_kb.jobs.attempt import Attempt

    writing = Attempt.writing
    Attempt.writing = lambda attempt: spring(attempt.job) or writing(attempt)


if "AUTOGRD_WORKER" in os.environ:
    from celery.signals import worker_process_init

    worker_process_init.connect(install)
