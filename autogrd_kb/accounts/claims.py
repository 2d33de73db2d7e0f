"""What a provider's claims prove about a person. Providers differ, most of all on addresses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autogrd_kb.accounts.settings import SignOn

# Entra ID sends the second in place of the first.
VERIFICATION_CLAIMS = ("email_verified", "xms_edov")
_TRUE = (True, "true", "1")
_GOOGLE = "accounts.google.com"
_GMAIL = ("gmail.com", "googlemail.com")
# How Entra ID's `idp` or `iss` names the home of a personal account. The last is a tenant's id.
_PERSONAL_HOMES = ("live.com", "google.com", "9188040d-6c67-4c5b-b112-36a304b66dad")

_UNVERIFIED = "The provider has not verified your email address. Verify it there."
_UNSTATED = (
    "The provider does not say whether your email address is verified. Ask an admin to have it "
    "send the claim email_verified or, for Entra ID, xms_edov."
)
_PERSONAL = (
    "This is a personal account, which does not prove that {email} is still yours. "
    "Log in with the account that your organisation manages."
)


@dataclass(frozen=True)
class Claims:
    """What the provider vouches for."""

    identity: str  # its issuer and the person's subject, which never pass to someone else
    name: str
    email: str  # empty unless the provider vouches for it
    why_no_email: str
    groups: frozenset[str]


def read_claims(
    id_token: Mapping[str, Any], user_info: Mapping[str, Any], sign_on: SignOn
) -> Claims:
    both = {**id_token, **user_info}
    # An address counts only with the flag that came beside it.
    email = _verified_email(id_token) or _verified_email(user_info)
    problem = ""
    if not email:
        problem = _UNVERIFIED if both.keys() & VERIFICATION_CLAIMS else _UNSTATED
    elif _is_personal(id_token, email, sign_on):
        email, problem = "", _PERSONAL.format(email=email)
    groups = both.get(sign_on.groups_claim) or []
    return Claims(
        identity=f"{id_token['iss']} {id_token['sub']}",
        name=both.get("preferred_username") or both.get("email") or "",
        email=email,
        why_no_email=problem,
        groups=frozenset(map(str, groups if isinstance(groups, list) else [groups])),
    )


def _verified_email(claims: Mapping[str, Any]) -> str:
    verified = any(claims.get(flag) in _TRUE for flag in VERIFICATION_CLAIMS)
    return (claims.get("email") or "").lower() if verified else ""


def _is_personal(id_token: Mapping[str, Any], email: str, sign_on: SignOn) -> bool:
    """Anyone can make a personal account on their work address, and keep it after they leave.

    Google names the domain of a managed account in `hd`, which may be the organisation's primary
    domain and not that of the address.
    """
    if id_token["iss"].removeprefix("https://") == _GOOGLE:
        domain, managed_by = email.rpartition("@")[2], id_token.get("hd", "").lower()
        return domain not in _GMAIL and managed_by not in {domain, *sign_on.domains}
    home = id_token.get("idp") or id_token["iss"]
    return "xms_edov" in id_token and any(name in home for name in _PERSONAL_HOMES)
