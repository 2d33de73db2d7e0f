"""The exchange with an OpenID Connect provider. Authlib checks state, nonce and signatures."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.http import Http404, HttpRequest

from autogrd_kb.accounts.claims import VERIFICATION_CLAIMS, Claims, read_claims
from autogrd_kb.accounts.settings import SignOn
from ranking.vocabulary.errors import InputError

TIMEOUT_SECONDS = 10
GROUPS_PER_REQUEST = 20  # Microsoft Graph's limit
logger = logging.getLogger(__name__)


def configured() -> SignOn:
    if settings.SIGN_ON is None:
        raise Http404("Single sign-on is not set up.")
    return settings.SIGN_ON


def authorization_url(request: HttpRequest, callback: str) -> str:
    with _provider() as provider:
        return provider.authorize_redirect(request, callback).url


def claims_from(request: HttpRequest) -> Claims:
    """Redeem the code that the browser has brought back."""
    sign_on = configured()
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        id_token = token["userinfo"]
        found = _user_info(provider, token)
        if sign_on.groups and _has_too_many_groups(id_token):
            found[sign_on.groups_claim] = _groups_from_graph(provider, token)
        return read_claims(id_token, found, sign_on)


def _user_info(provider: Any, token: Mapping[str, Any]) -> dict[str, Any]:
    """Several providers keep the address or the groups out of the ID token."""
    if "userinfo_endpoint" not in provider.server_metadata:
        return {}
    id_token = token["userinfo"]
    try:
        found = provider.userinfo(token=token)
        if found.get("sub") != id_token["sub"]:  # OpenID Connect Core, section 5.3.2
            raise ValueError("The user info is about someone else than the ID token.")
    except Exception as error:
        if not _is_complete(id_token):
            raise
        logger.warning("The user info was left out: %r", error)
        return {}
    return found


def _is_complete(id_token: Mapping[str, Any]) -> bool:
    """Whether the ID token alone decides if its person may log in."""
    sign_on = configured()
    has_email = any(flag in id_token for flag in VERIFICATION_CLAIMS)
    has_groups = sign_on.groups_claim in id_token or _has_too_many_groups(id_token)
    return (has_email or not sign_on.limits_domains) and (has_groups or not sign_on.groups)


def _has_too_many_groups(id_token: Mapping[str, Any]) -> bool:
    """Above 200 groups, Entra ID leaves the claim out and says so in one of two ways."""
    claim = configured().groups_claim
    left_out = id_token.get("_claim_names") or (["groups"] if id_token.get("hasgroups") else [])
    return claim in left_out


def _groups_from_graph(provider: Any, token: Mapping[str, Any]) -> list[str]:
    """Which of the allowed groups the person is in. Entra ID's user info is on Graph's host."""
    url = urljoin(provider.server_metadata["userinfo_endpoint"], "/v1.0/me/checkMemberGroups")
    allowed, found = sorted(configured().groups), []
    try:
        for start in range(0, len(allowed), GROUPS_PER_REQUEST):
            asked = {"groupIds": allowed[start : start + GROUPS_PER_REQUEST]}
            reply = provider.post(url, json=asked, token=token)
            reply.raise_for_status()
            found += reply.json()["value"]
    except OSError as error:  # the base of requests' errors
        logger.warning("Microsoft Graph did not list the groups: %r", error)
        raise InputError(
            "You are in too many groups for the provider to list them. Ask an admin to give this "
            "application the permission User.Read, or to send only the groups assigned to it."
        ) from None
    return found


@contextmanager
def _provider() -> Iterator[Any]:
    # Imported here, so that a server without single sign-on does not hold it in memory.
    from authlib.integrations.django_client import OAuth

    sign_on = configured()
    provider = OAuth().register(
        "provider",
        client_id=sign_on.client_id,
        client_secret=sign_on.client_secret,
        server_metadata_url=f"{sign_on.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": f"openid email profile {sign_on.scopes}".strip(),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )
    try:
        yield provider
    except InputError:
        raise
    except Exception as error:  # Authlib lets through those of requests, json and joserfc
        logger.warning("Single sign-on failed: %r", error)
        raise InputError(_explanation(getattr(error, "error", None))) from None


def _explanation(code: str | None) -> str:
    """In our own words: the provider's arrive in an address, which anyone can write."""
    match code:
        case "access_denied":
            return "The provider did not let you in. Try again, or ask whoever runs it for access."
        case "mismatching_state":
            return "This login has expired, or began in another browser. Try again."
    return "The provider could not confirm who you are. Try again; the server's log has the cause."
