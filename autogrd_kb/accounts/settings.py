"""How people log in, from the variables that docs/sign-on.md lists."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ranking.vocabulary.errors import InputError

__all__ = ["AUTHENTICATION_BACKENDS", "PASSWORDS", "SIGN_ON"]

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
SIGN_ON_BACKEND = "autogrd_kb.accounts.sign_on.SignOnBackend"
ANY_DOMAIN = "*"
_PREFIX = "AUTOGRD_OIDC_"


@dataclass(frozen=True)
class SignOn:
    """An OpenID Connect provider, and whom to let in from it."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: str
    role: str
    domains: frozenset[str]
    groups: frozenset[str]
    groups_claim: str
    admins: frozenset[str]

    @property
    def limits_domains(self) -> bool:
        return bool(self.domains) and ANY_DOMAIN not in self.domains


def login_settings(environment: Mapping[str, str]) -> tuple[SignOn | None, bool, list[str]]:
    """The provider, whether passwords work, and the backends.

    A session names its backend, so switching a way in off also ends the sessions that used it.
    """
    stated = {
        name.removeprefix(_PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(_PREFIX) and value.strip()
    }
    sign_on = _sign_on(stated) if stated else None
    switch = environment.get("AUTOGRD_PASSWORDS") or "1"
    if switch not in ("0", "1"):
        raise InputError("AUTOGRD_PASSWORDS must be 1, or 0 to switch passwords off.")
    passwords = switch == "1"
    if not (passwords or sign_on):
        raise InputError(f"With AUTOGRD_PASSWORDS=0 nobody could log in. Set {_PREFIX}ISSUER too.")
    backends = {PASSWORD_BACKEND: passwords, SIGN_ON_BACKEND: sign_on}
    return sign_on, passwords, [backend for backend, used in backends.items() if used]


def _sign_on(stated: dict[str, str]) -> SignOn:
    def listed(name: str) -> list[str]:
        return [entry.strip() for entry in stated.pop(name, "").split(",") if entry.strip()]

    found = SignOn(
        issuer=stated.pop("ISSUER", ""),
        client_id=stated.pop("CLIENT_ID", ""),
        client_secret=stated.pop("CLIENT_SECRET", ""),
        name=stated.pop("NAME", "single sign-on"),
        scopes=stated.pop("SCOPES", ""),
        role=stated.pop("ROLE", "contributor").lower(),
        domains=frozenset(domain.lower().removeprefix("@") for domain in listed("DOMAINS")),
        groups=frozenset(listed("GROUPS")),
        groups_claim=stated.pop("GROUPS_CLAIM", "groups"),
        admins=frozenset(map(str.lower, listed("ADMINS"))),
    )
    address = urlsplit(found.issuer)
    local = address.scheme == "http" and address.hostname in ("localhost", "127.0.0.1", "::1")
    if stated:  # a misspelt limit would let everyone in
        raise InputError(f"{_PREFIX}{min(stated)} is not a setting. docs/sign-on.md lists them.")
    if address.scheme != "https" and not local:
        raise InputError(f"{_PREFIX}ISSUER must be the provider's address, starting with https://.")
    if not (found.client_id and found.client_secret):
        raise InputError(f"Set {_PREFIX}CLIENT_ID and {_PREFIX}CLIENT_SECRET, from the provider.")
    if found.role not in ("viewer", "contributor"):
        raise InputError(f"{_PREFIX}ROLE is viewer or contributor. List admins in {_PREFIX}ADMINS.")
    if not (found.domains or found.groups):
        raise InputError(
            f"Say who may log in, with {_PREFIX}DOMAINS or {_PREFIX}GROUPS. "
            f"{_PREFIX}DOMAINS={ANY_DOMAIN} lets in everyone whom the provider knows."
        )
    return found


SIGN_ON, PASSWORDS, AUTHENTICATION_BACKENDS = login_settings(os.environ)
