"""The sweeper: the recurring chores, done outside the workers' pools."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from django.db import close_old_connections

from autogrd_kb.jobs import presence, recovery
from autogrd_kb.jobs.outages import describe_outage
from autogrd_kb.operations.retention import prune

TICK_SECONDS = 0.5

logger = logging.getLogger(__name__)


def sweep_until(
    stop: threading.Event, each_round: Callable[[], AbstractContextManager[object]] = nullcontext
) -> None:
    name = f"{presence.SWEEPER}@{socket.gethostname()}:{os.getpid()}"
    seconds_between: dict[Callable[[], object], float] = {
        partial(presence.announce, name, presence.SWEEPER): presence.ANNOUNCE_SECONDS,
        recovery.requeue_stale: 5,
        recovery.send_due: 0,
        recovery.resend_lost: 5,
        prune: 600,
    }
    next_run = dict.fromkeys(seconds_between, 0.0)

    while not stop.is_set():
        with each_round():
            close_old_connections()
            for chore, seconds in seconds_between.items():
                if time.monotonic() >= next_run[chore]:
                    pause = seconds if _try(chore) else max(seconds, 2)
                    next_run[chore] = time.monotonic() + pause
        time.sleep(TICK_SECONDS)
    _try(partial(presence.leave, name))


def _try(chore: Callable[[], object]) -> bool:
    """One chore's failure stops neither the others nor its own next turn."""
    try:
        chore()
    except Exception as error:
        logger.error("A chore failed: %s", error, exc_info=not describe_outage(error))
        return False
    return True
