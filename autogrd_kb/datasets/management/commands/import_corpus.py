from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from autogrd_kb.accounts.management.base import (
    UseCaseCommand,
    add_user_option,
    progress_bar,
    user_named,
)
from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.details import Details
from autogrd_kb.datasets.intake import AddedDataset, add_table
from autogrd_kb.datasets.models import Origin
from ranking.tables import IndexEntry, ReadOptions, read_index
from ranking.vocabulary.errors import InputError


class Command(UseCaseCommand):
    help = (
        "Add every table of an index with the columns name, file, task, target and group. "
        "The workers then profile them. Running it again adds only what is missing."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("index", type=Path)
        add_user_option(parser)

    def handle(self, index: Path, **options: Any) -> None:
        user, entries = user_named(options["user"]), read_index(index)
        created, refused = 0, []
        with progress_bar("Adding tables") as progress:
            for done, entry in enumerate(entries):
                progress(done, len(entries))
                try:
                    created += _add(user, entry).created
                except InputError as error:
                    refused.append(f"{entry.name}: {error}")
        known = len(entries) - created - len(refused)
        self.stdout.write(f"Added {created:,} datasets; {known:,} were there already.")
        if refused:
            raise InputError("\n".join([f"{len(refused):,} could not be added.", *refused]))


def _add(user: User | None, entry: IndexEntry) -> AddedDataset:
    try:
        stream = entry.file.open("rb")
    except OSError as error:
        raise InputError(f"{entry.file} cannot be opened: {error.strerror}.") from None
    with stream:
        return add_table(
            user,
            File(stream, entry.file.name),
            ReadOptions(target=entry.target, task=entry.task),
            Details(name=entry.name, group=entry.group, source=entry.source),
            Origin.CORPUS,
        )
