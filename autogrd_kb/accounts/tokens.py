"""Issue, check and revoke API tokens."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import OperationalError, transaction
from django.utils import timezone

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, Scope, Token, User
from autogrd_kb.accounts.rights import require_admin
from ranking.vocabulary.errors import InputError

MARK = "agrd_"  # lets a scanner spot a token that was committed by mistake
LONGEST_DAYS = 3650
USE_RESOLUTION = timedelta(hours=1)  # so that reading does not turn into writing


@dataclass(frozen=True)
class NewToken:
    token: Token
    secret: str  # cannot be had again


def digest_of(secret: str) -> str:
    # A secret of 256 random bits cannot be guessed, so it needs no slow or salted hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def create_token(
    user: User, name: str, scope: str = Scope.WRITE, days: int | None = None
) -> NewToken:
    if days is not None and not 1 <= days <= LONGEST_DAYS:
        raise InputError(f"A token lasts from 1 to {LONGEST_DAYS} days, or for ever.")
    secret = MARK + secrets.token_urlsafe(32)
    token = Token.objects.create(
        user=user,
        name=name.strip()[:100] or "token",
        prefix=secret[: len(MARK) + 4],
        digest=digest_of(secret),
        scope=Scope(scope),
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    audit.record(user, Action.TOKEN_CREATED, token, token.get_scope_display())
    return NewToken(token, secret)


def use_token(secret: str) -> Token:
    """The token with this secret, if it still opens the door."""
    try:
        token = Token.objects.select_related("user").get(digest=digest_of(secret))
    except Token.DoesNotExist:
        raise InputError("This token is not known. Create one on your account page.") from None
    if not token.user.is_active:
        raise InputError("This token's account is switched off. Ask an admin.")
    if token.state != "active":
        raise InputError(f"This token is {token.state}. Create another on your account page.")
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_RESOLUTION:
        with suppress(OperationalError):  # a full disk must not stop anyone reading
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


@transaction.atomic
def revoke_token(user: User, token: Token) -> None:
    if token.user_id != user.pk:
        require_admin(user)
    if token.revoked_at is None:
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        audit.record(user, Action.TOKEN_REVOKED, token, f"Of {token.user}")
