from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from autogrd_kb.accounts.management.base import UseCaseCommand
from autogrd_kb.accounts.models import Role, Scope, User
from autogrd_kb.accounts.people import add_user, set_role
from autogrd_kb.accounts.tokens import create_token
from ranking.vocabulary.errors import InputError


class Command(UseCaseCommand):
    help = "Print a new API token, and nothing else. A user who does not exist is added."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--role", choices=Role.values, help="a new user is a contributor")
        parser.add_argument("--name", default="command line", help="what the token is for")
        parser.add_argument("--read-only", action="store_true")
        parser.add_argument("--days", type=int, help="after which it expires")

    @transaction.atomic
    def handle(self, username: str, role: str | None, **options: Any) -> str:
        user = User.objects.named(username)
        if user is None:
            user = add_user(username, role or Role.CONTRIBUTOR)
        elif not user.is_active:
            raise InputError(f"The account {username!r} is switched off, so no token would work.")
        elif role:
            set_role(None, user, role)
        scope = Scope.READ if options["read_only"] else Scope.WRITE
        return create_token(user, options["name"], scope, options["days"]).secret
