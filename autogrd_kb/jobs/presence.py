"""Which workers and sweepers are alive. Each is named DUTY@MACHINE:PID."""

import socket
from collections import Counter
from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from autogrd_kb.jobs.broker import QUEUES
from autogrd_kb.jobs.models import Process

SWEEPER = "sweeper"
DUTIES = (*QUEUES, SWEEPER)
ANNOUNCE_SECONDS = 5
ABSENT_AFTER = timedelta(seconds=30)


def announce(name: str, duty: str, slots: int = 1) -> None:
    Process.objects.update_or_create(
        name=name, duty=duty, defaults={"seen_at": Now(), "slots": slots}
    )


def leave(name: str) -> None:
    Process.objects.filter(name=name).delete()


def _alive() -> QuerySet[Process]:
    return Process.objects.filter(seen_at__gte=Now() - ABSENT_AFTER)


def present() -> Counter[str]:
    """How many live processes have each duty."""
    return Counter(_alive().values_list("duty", flat=True))


def slots(queue: str) -> int:
    """How many of a queue's jobs can run at a time."""
    return sum(_alive().filter(duty=queue).values_list("slots", flat=True))


def is_alive_here(duty: str) -> bool:
    return _alive().filter(name__startswith=f"{duty}@{socket.gethostname()}:").exists()


def forget_absent() -> None:
    Process.objects.exclude(pk__in=_alive()).delete()
