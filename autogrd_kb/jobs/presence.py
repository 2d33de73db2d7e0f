"""Which workers and sweepers are alive."""

from collections import Counter
from datetime import timedelta

from django.db.models.functions import Now

from autogrd_kb.jobs.models import Process

SWEEPER = "sweeper"
ANNOUNCE_SECONDS = 5
ABSENT_AFTER = timedelta(seconds=30)


def announce(name: str, duty: str) -> None:
    Process.objects.update_or_create(name=name, duty=duty, defaults={"seen_at": Now()})


def leave(name: str) -> None:
    Process.objects.filter(name=name).delete()


def present() -> Counter[str]:
    """How many live processes have each duty."""
    alive = Process.objects.filter(seen_at__gte=Now() - ABSENT_AFTER)
    return Counter(alive.values_list("duty", flat=True))


def forget_absent() -> None:
    Process.objects.filter(seen_at__lt=Now() - ABSENT_AFTER).delete()
