"""What a process imports before it forks, so that its children share one copy in memory."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from django.urls import get_resolver

FORKS = sys.platform == "linux"  # macOS's own libraries do not survive a fork


@contextmanager
def shared_with_forks() -> Iterator[None]:
    """Hide what is made within from the garbage collector, which writes to all that it visits."""
    gc.disable()  # new objects would also fill the gaps that it leaves in shared pages
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_for_requests() -> None:
    """Import the views and the rankers' libraries now, so that no request waits for them.

    Not on a thread: two threads that enter scikit-learn's imports at once can see it half-made.
    """
    from ranking.catalogue.packages import load  # it imports pandas, so not before it is asked for

    get_resolver().url_patterns  # noqa: B018
    import_module("sklearn.ensemble")
    load("xgboost")


def import_for_jobs() -> None:
    from autogrd_kb.jobs.registry import load_handlers  # it imports models, so Django is set up

    load_handlers()
    import_module("ranking.profiles.compute")
    import_module("celery.bin.worker")
    import_module("celery.apps.worker")
