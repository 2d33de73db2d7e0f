"""What each role may do. No user means a command or a worker, which may do anything."""

from django.core.exceptions import PermissionDenied

from autogrd_kb.accounts.models import User


def require_contributor(user: User | None) -> None:
    if user is not None and not user.can_contribute:
        raise PermissionDenied("A viewer can only read. Ask an admin for the contributor role.")


def require_admin(user: User | None) -> None:
    if user is not None and not user.is_admin:
        raise PermissionDenied("Only an admin can do this.")
