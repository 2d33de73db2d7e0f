"""From what the provider vouches for to an account."""

import itertools
import re
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.db import transaction

from autogrd_kb.accounts import audit, people
from autogrd_kb.accounts.claims import Claims
from autogrd_kb.accounts.models import Action, Role, User
from autogrd_kb.accounts.provider import configured
from ranking.vocabulary.errors import InputError


class SignOnBackend(ModelBackend):
    """Holds the sessions that began at the provider. It accepts no password."""

    def authenticate(self, *args: Any, **credentials: Any) -> None:
        return None


@transaction.atomic
def sign_on(claims: Claims) -> User:
    """The account of this identity. A first login finds one by its address, or else makes one."""
    _require_allowed(claims)
    user = User.objects.filter(identity=claims.identity).first()
    user = user or link(_with_address(claims.email) or _add(claims), claims)
    if not user.is_active:
        raise InputError(f"The account {user} is switched off. Ask an admin.")
    if claims.email in configured().admins:
        people.set_role(None, user, Role.ADMIN)
    return user


@transaction.atomic
def link(user: User, claims: Claims) -> User:
    """From now on, this identity logs in as `user`."""
    _require_allowed(claims)
    if other := User.objects.filter(identity=claims.identity).exclude(pk=user.pk).first():
        raise InputError(f"That login already opens the account {other}. An admin can unlink it.")
    user.identity, user.email = claims.identity, claims.email or user.email
    user.save(update_fields=["identity", "email"])
    audit.record(user, Action.USER_LINKED, user, claims.identity)
    return user


def _require_allowed(claims: Claims) -> None:
    allowed = configured()
    if allowed.limits_domains:
        if not claims.email:
            raise InputError(claims.why_no_email)
        if claims.email.rpartition("@")[2] not in allowed.domains:
            raise InputError(f"{claims.email} is not in a domain that may log in. Ask an admin.")
    if allowed.groups and not allowed.groups & claims.groups:
        cause = "" if claims.groups else f": the provider names none in {allowed.groups_claim!r}"
        raise InputError(f"You are not in a group that may log in here{cause}. Ask an admin.")


def _with_address(email: str) -> User | None:
    """Both sides are trusted: the provider verified its address, and only admins set ours."""
    unlinked = User.objects.filter(identity="").exclude(email="")
    found = [user for user in unlinked if user.email.lower() == email]
    if len(found) > 1:
        raise InputError(f"Several accounts have the address {email}. Ask an admin to keep one.")
    return found[0] if found else None


def _add(claims: Claims) -> User:
    wanted = User.normalize_username(claims.name.partition("@")[0])
    stem = re.sub(r"[^\w.+-]+", "-", wanted).strip("-")[:100] or "user"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    free = next(name for name in names if not User.objects.names_like(name))
    return people.add_user(free, configured().role)
