"""Add people, by link or by command, and say what they may do."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, Invitation, InvitationQuerySet, Role, User
from autogrd_kb.accounts.rights import require_admin
from autogrd_kb.accounts.tokens import digest_of
from ranking.vocabulary.errors import InputError

INVITATION_LIFE = timedelta(days=7)


@dataclass(frozen=True)
class NewInvitation:
    invitation: Invitation
    secret: str  # goes into the link, and cannot be had again


@transaction.atomic
def add_user(
    username: str, role: str, password: str | None = None, *, by: User | None = None
) -> User:
    """With no password, the account works through tokens and single sign-on only."""
    user = User(username=username.strip(), role=role)
    try:
        user.full_clean(exclude=["password"], validate_constraints=False)
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.set_password(password)
    user.save()
    audit.record(by, Action.USER_ADDED, user, f"As {role}")
    return user


@transaction.atomic
def invite(admin: User, role: str, note: str = "") -> NewInvitation:
    require_admin(admin)
    if not settings.PASSWORDS:
        raise InputError("Passwords are switched off, so people join by logging in.")
    secret = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        digest=digest_of(secret),
        role=Role(role),
        note=note[:200],
        created_by=admin,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    audit.record(admin, Action.USER_INVITED, invitation.note or "Someone", f"As {role}")
    return NewInvitation(invitation, secret)


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


def open_invitations() -> InvitationQuerySet:
    """An invitation leads to a password, so none is open while passwords are off."""
    return Invitation.objects.open() if settings.PASSWORDS else Invitation.objects.none()


@transaction.atomic
def accept_invitation(secret: str, username: str, password: str) -> User:
    invitation = find_invitation(secret)
    unused = Invitation.objects.filter(digest=digest_of(secret), accepted_at=None)
    # Of two people who send the form at once, only one finds the row still open.
    if invitation is None or not unused.update(accepted_at=timezone.now()):
        raise InputError("This invitation is used up or has expired. Ask an admin for another.")
    user = add_user(username, invitation.role, password, by=invitation.created_by)
    Invitation.objects.filter(pk=invitation.pk).update(accepted_by=user)
    return user


@transaction.atomic
def withdraw_invitation(admin: User, invitation: Invitation) -> None:
    require_admin(admin)
    if _expire(Invitation.objects.filter(pk=invitation.pk)):
        audit.record(admin, Action.INVITATION_WITHDRAWN, invitation.note or "Someone")
    invitation.refresh_from_db()
    if user := invitation.accepted_by:
        raise InputError(
            f"{user} has already joined by this link. To keep them out, switch them off."
        )


@transaction.atomic
def set_role(admin: User | None, user: User, role: str) -> None:
    require_admin(admin)
    if role != user.role:
        _keep_an_admin(user)
        change = f"From {user.role} to {role}"
        user.role = Role(role)
        user.save()
        _expire(user.invitations.all())
        audit.record(admin, Action.ROLE_CHANGED, user, change)


@transaction.atomic
def set_active(admin: User | None, user: User, active: bool) -> None:
    """Someone who leaves is switched off, not deleted: their contributions keep their name.

    No session, token or invitation of theirs works again when they are switched back on.
    """
    require_admin(admin)
    if active != user.is_active:
        _keep_an_admin(user)
        user.is_active = active
        user.session_epoch += 1
        user.save(update_fields=["is_active", "session_epoch"])
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        _expire(user.invitations.all())
        audit.record(admin, Action.ACCESS_CHANGED, user, "Allowed" if active else "Switched off")


@transaction.atomic
def unlink(admin: User | None, user: User) -> None:
    """Forget who `user` is at the provider, and the address that would link them again."""
    require_admin(admin)
    if user.identity:
        audit.record(admin, Action.USER_UNLINKED, user, user.identity)
        user.identity = user.email = ""
        user.session_epoch += 1
        user.save(update_fields=["identity", "email", "session_epoch"])


def _expire(invitations: QuerySet[Invitation]) -> int:
    now = timezone.now()
    return invitations.filter(accepted_at=None, expires_at__gt=now).update(expires_at=now)


def _keep_an_admin(leaving: User) -> None:
    admins = User.objects.select_for_update(no_key=True).filter(role=Role.ADMIN, is_active=True)
    if list(admins) == [leaving]:
        raise InputError(f"{leaving} is the only admin. Make someone else an admin first.")
