"""What the knowledge base's commands share."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.management.base import BaseCommand
from tqdm import tqdm

from autogrd_kb.accounts.models import User
from ranking.vocabulary.errors import InputError


class UseCaseCommand(BaseCommand):
    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except PermissionDenied as error:  # with --user, that is bad input like any other
            raise InputError(str(error)) from None


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[float, float], None]]:
    """Gives a function of the work done and its total. It draws only on a terminal."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=what, total=1, bar_format=layout, disable=None, leave=False) as bar:
        yield lambda done, total: bar.update(done / total - bar.n)


def add_user_option(parser: ArgumentParser) -> None:
    parser.add_argument("--user", help="act as this user, who then owns what is added")


def user_named(name: str | None) -> User | None:
    user = User.objects.named(name) if name else None
    if name and user is None:
        raise InputError(f"There is no user {name!r}. The command create_token adds one.")
    return user
