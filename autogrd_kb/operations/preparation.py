"""What a migrated knowledge base still needs before it serves."""

import itertools
import os
import secrets
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX

from autogrd_kb.accounts.models import Role, User
from autogrd_kb.advice.starter import load_starter
from autogrd_kb.datasets.profiles import queue_old_profiles
from autogrd_kb.operations.retention import bring_back_files


def prepare(say: Callable[[str], object]) -> None:
    bring_back_files()
    if load_starter():
        say("Loaded the starter pack.")
    queue_old_profiles()
    if settings.PASSWORDS:  # otherwise the sign-on settings name the admins
        _make_first_admin(say)


def _make_first_admin(say: Callable[[str], object]) -> None:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    # One that `create_token` made has no password, and cannot log in.
    if admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return
    names = (f"admin{number if number > 1 else ''}" for number in itertools.count(1))
    name = next(name for name in names if not User.objects.names_like(name))
    chosen = os.environ.get("AUTOGRD_ADMIN_PASSWORD")
    password = chosen or secrets.token_hex(10)
    User.objects.create_superuser(name, password=password)
    say(f"Made the first admin.\n  Username: {name}")
    say("  Password: as in AUTOGRD_ADMIN_PASSWORD" if chosen else f"  Password: {password}")
    if not chosen:
        say(f"It is shown only once. `autogrd manage changepassword {name}` sets another.")
