import time
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from django.core.management.base import CommandError

from autogrd_kb.accounts.management.base import (
    UseCaseCommand,
    add_user_option,
    progress_bar,
    user_named,
)
from autogrd_kb.advice import verification
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.jobs.models import Job, State
from ranking.vocabulary.errors import InputError

POLL_SECONDS = 1


class Command(UseCaseCommand):
    help = (
        "Have the workers cross-validate catalogue algorithms: a dataset's top recommendations, "
        "the whole catalogue on it, or, with no dataset, --algorithm on every stored dataset."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", nargs="?", help="an id or a name")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--top", type=int, default=verification.DEFAULT_TOP)
        which.add_argument("--all", action="store_true", help="the whole catalogue")
        which.add_argument("--algorithm", action="append", help="may be repeated")
        parser.add_argument("--metric", help="by which the top ones are chosen")
        parser.add_argument("--wait", action="store_true", help="until the jobs have finished")
        add_user_option(parser)

    def handle(self, dataset: str | None, algorithm: list[str] | None, **options: Any) -> None:
        user = user_named(options["user"])
        if dataset is None:
            if not algorithm:
                raise InputError("Name a dataset, or an --algorithm to run on every dataset.")
            jobs = [job for name in algorithm for job in verification.fill_in(user, name)]
        elif algorithm or options["all"]:
            jobs = [verification.run_algorithms(user, find_dataset(user, dataset), algorithm)]
        else:
            stored = find_dataset(user, dataset)
            jobs = [verification.verify(user, stored, options["top"], options["metric"])]
        self.stdout.write(f"Jobs queued: {len(jobs):,}.")
        if options["wait"]:
            _wait_for(jobs)


def _wait_for(jobs: Sequence[Job]) -> None:
    watched = Job.objects.filter(pk__in=[job.pk for job in jobs])
    with progress_bar("Running") as progress:
        while shares := list(watched.unfinished().values_list("progress", flat=True)):
            progress(len(jobs) - len(shares) + sum(shares), len(jobs))
            time.sleep(POLL_SECONDS)
    if failed := watched.exclude(state=State.DONE).first():
        raise CommandError(f"The {failed} ended as {failed.state}. {failed.error_for(None)}")
