"""A company's OpenID Connect provider: Django OAuth Toolkit. `provider.py` runs this file.

It is built on oauthlib and jwcrypto, so it shares no protocol code with the client under test.
A login such as `nina+expired` makes it misbehave, in the ways that `Validator` lists.
"""

import json
import sys

import django
from django.conf import settings
from django.contrib import auth
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import include, path
from jwcrypto.jwk import JWK

CLIENT = {"client_id": "kb", "client_secret": "a-secret-for-tests"}
CALLBACKS = "http://testserver/login/sso/callback/ http://127.0.0.1/login/sso/callback/"
PEOPLE = {
    "nina": {"email": "Nina@corp.test", "email_verified": True, "groups": ["data", "all"]},
    "sam": {"email": "sam@corp.test", "email_verified": True, "groups": ["sales", "all"]},
    "guest": {"email": "guest@notcorp.test", "email_verified": True, "groups": ["data"]},
    "Olga": {"email": "olga@corp.test", "email_verified": False, "groups": ["data"]},
    # In more groups than Entra ID lists. Only Graph knows them, if it is allowed to tell.
    "mona": {"email": "mona@corp.test", "xms_edov": True, "_claim_names": {"groups": "src1"}},
    "max": {"email": "max@corp.test", "xms_edov": True, "hasgroups": True},
}
GRAPH_GROUPS = {"mona": {"g-29", "all"}}
LOGIN_PAGE = """<!doctype html><title>Corp</title><link rel="icon" href="data:,">
<form method="post"><label>Corp login <input name="name"></label><button>Continue</button></form>"""
APPS = ["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"]
KEY = JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None)

settings.configure(
    SECRET_KEY="the provider's",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    LOGIN_URL="/login/",
    INSTALLED_APPS=APPS,
    MIGRATION_MODULES={app.rpartition(".")[2]: None for app in APPS},
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    SESSION_COOKIE_NAME="provider",  # cookies do not tell ports apart
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": KEY.decode(),
        "PKCE_REQUIRED": True,
        "SCOPES": dict.fromkeys(["openid", "email", "profile"], ""),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
    },
)
django.setup()

from oauth2_provider.models import AccessToken, Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402


class Validator(OAuth2Validator):
    oidc_claim_scope = None

    def get_additional_claims(self, request):
        name = request.user.username.partition("+")[0]
        return {"preferred_username": name, **PEOPLE[name]}

    def get_id_token_dictionary(self, token, token_handler, request):
        claims, expiry = super().get_id_token_dictionary(token, token_handler, request)
        if "+thin" in request.user.username:  # as Okta's are
            claims = {name: claims[name] for name in claims.keys() - {"email_verified", "groups"}}
        if "+expired" in request.user.username:
            claims["exp"] = 1_000_000_000
        if "+misdirected" in request.user.username:
            claims["aud"] = "another-client"
        return claims, expiry

    def get_userinfo_claims(self, request):
        if "+no-info" in request.user.username:
            raise RuntimeError("The user info is down.")
        if "+mixed-up" in request.user.username:
            return {"sub": "someone else", **PEOPLE["sam"]}
        return super().get_userinfo_claims(request)


def check_member_groups(request):
    """Microsoft Graph's route of this name, with its limit."""
    token = AccessToken.objects.get(token=request.headers["Authorization"].split()[1])
    asked, groups = json.loads(request.body)["groupIds"], GRAPH_GROUPS.get(token.user.username)
    if groups is None or len(asked) > 20:
        return HttpResponse(status=403 if groups is None else 400)
    return JsonResponse({"value": [group for group in asked if group in groups]})


def log_in(request):
    if request.method != "POST":
        return HttpResponse(LOGIN_PAGE)
    user, _ = auth.get_user_model().objects.get_or_create(username=request.POST["name"])
    auth.login(request, user)
    return HttpResponseRedirect(request.GET["next"])


urlpatterns = [
    path("login/", log_in),
    path("o/", include("oauth2_provider.urls")),
    path("v1.0/me/checkMemberGroups", check_member_groups),
]
call_command("migrate", run_syncdb=True, verbosity=0)
Application.objects.create(
    **CLIENT,
    client_type="confidential",
    authorization_grant_type="authorization-code",
    redirect_uris=CALLBACKS,
    algorithm="RS256",
    skip_authorization=True,
)
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(get_wsgi_application())
print(json.dumps({"issuer": f"http://127.0.0.1:{server.server_port}/o", **CLIENT}), flush=True)
server.serve_forever()
