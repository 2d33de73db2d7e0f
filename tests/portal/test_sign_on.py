"""Single sign-on, against a real provider."""

import pytest
from django.test import Client

from autogrd_kb.accounts import sign_on as accounts
from autogrd_kb.accounts.claims import read_claims
from autogrd_kb.accounts.models import Invitation, User
from autogrd_kb.accounts.settings import login_settings
from ranking.vocabulary.errors import InputError
from tests.harness.processes import free_port
from tests.portal.provider import log_in_there
from tests.portal.visitor import address_of, text_of


@pytest.fixture
def configure(db, provider, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def configure(passwords="1", **stated):
        named = {f"AUTOGRD_OIDC_{name.upper()}": value for name, value in stated.items()}
        found = login_settings(provider | named | {"AUTOGRD_PASSWORDS": passwords})
        settings.SIGN_ON, settings.PASSWORDS, settings.AUTHENTICATION_BACKENDS = found

    return configure


def sign_on(name, client=None, **query):
    client = client or Client()
    back = log_in_there(client.get("/login/sso/", query).url, name)
    return client.get(back, follow=True)


def who(response):
    return response.wsgi_request.user.username


def test_a_first_login_makes_an_account_and_leads_to_the_shared_link(configure):
    configure(domains="@Corp.test, other.test", role="viewer", admins="SAM@corp.test")
    assert address_of(sign_on("nina", next="/jobs/")) == "/jobs/"
    assert address_of(sign_on("nina", next="https://elsewhere.test/")) == "/"
    sign_on("sam")
    assert list(User.objects.values_list("username", "email", "role")) == [
        ("nina", "nina@corp.test", "viewer"),
        ("sam", "sam@corp.test", "admin"),
    ]


@pytest.mark.parametrize(
    ("allowed", "name", "cause"),
    [
        ({"domains": "corp.test"}, "guest", "guest@notcorp.test is not in a domain"),
        ({"domains": "corp.test"}, "Olga", "has not verified your email address"),
        ({"groups": "data"}, "sam", "not in a group"),
        ({"groups": "data", "domains": "corp.test"}, "guest", "not in a domain"),
        ({"groups": "data", "groups_claim": "roles"}, "nina", "names none in 'roles'"),
        ({"groups": "data"}, "mona", "not in a group"),
        ({"groups": "data"}, "max", "too many groups for the provider to list"),
        ({"domains": "*"}, "nina+expired", "could not confirm who you are"),
        ({"domains": "*"}, "nina+misdirected", "could not confirm who you are"),
        ({"domains": "corp.test"}, "nina+thin+no-info", "could not confirm who you are"),
        ({"groups": "sales"}, "nina+thin+mixed-up", "could not confirm who you are"),
        ({"domains": "*", "client_secret": "wrong"}, "nina", "could not confirm who you are"),
    ],
)
def test_whoever_is_not_allowed_is_told_why_and_gets_no_account(configure, allowed, name, cause):
    configure(**allowed)
    assert cause in text_of(sign_on(name))
    assert not User.objects.exists()


def test_access_is_checked_again_at_each_login(configure):
    configure(groups="all")
    assert (who(sign_on("sam")), who(sign_on("nina"))) == ("sam", "nina")
    configure(groups="data")
    User.objects.filter(username="nina").update(is_active=False)
    assert "not in a group" in text_of(sign_on("sam"))
    assert "nina is switched off" in text_of(sign_on("nina"))


def test_only_a_verified_address_opens_a_local_account(configure):
    configure(groups="data", admins="olga@corp.test")
    User.objects.create_superuser("olga", "olga@corp.test")
    User.objects.create_user("n.k", "NINA@corp.test")
    assert (who(sign_on("Olga")), who(sign_on("nina"))) == ("Olga-2", "n.k")
    newcomer = User.objects.get(username="Olga-2")
    assert (newcomer.role, newcomer.email) == ("contributor", "")


@pytest.mark.parametrize("login", ["nina+thin", "nina+no-info", "nina+mixed-up"])
def test_either_the_id_token_or_its_own_user_info_is_enough(configure, login):
    configure(domains="corp.test", groups="data", admins="sam@corp.test")
    assert who(sign_on(login)) == "nina"
    assert User.objects.values_list("email", "role").get() == ("nina@corp.test", "contributor")


def test_user_info_about_someone_else_makes_no_admin(configure):
    configure(groups="data", admins="sam@corp.test")
    sign_on("Olga+mixed-up")
    assert User.objects.values_list("email", "role").get() == ("", "contributor")


def test_groups_that_entra_id_leaves_out_are_asked_of_graph(configure):
    configure(domains="corp.test", groups=",".join(f"g-{number:02}" for number in range(30)))
    assert who(sign_on("mona")) == "mona"


GOOGLE = {"iss": "https://accounts.google.com", "email_verified": True}
ENTRA = {"iss": "https://login.microsoftonline.com/a-tenant/v2.0"}


@pytest.fixture
def log_in_with(settings):
    def log_in_with(id_token, **user_info):
        id_token = {"sub": "1", "email": "boss@corp.test"} | id_token
        return accounts.sign_on(read_claims(id_token, user_info, settings.SIGN_ON))

    return log_in_with


@pytest.mark.parametrize(
    "id_token",
    [
        GOOGLE | {"hd": "corp.test"},
        GOOGLE | {"hd": "primary.test"},
        GOOGLE | {"email": "boss@gmail.com"},
        ENTRA | {"xms_edov": True},
        ENTRA | {"xms_edov": "1"},
        {"iss": "https://login.corp.test", "email_verified": "true"},
    ],
)
def test_each_providers_way_to_vouch_for_an_address_is_understood(configure, log_in_with, id_token):
    configure(domains="corp.test, primary.test, gmail.com", admins="boss@corp.test, boss@gmail.com")
    assert log_in_with(id_token).is_admin


@pytest.mark.parametrize(
    ("id_token", "cause"),
    [
        (GOOGLE, "a personal account"),
        (GOOGLE | {"iss": "accounts.google.com"}, "a personal account"),
        (GOOGLE | {"hd": "another.test"}, "a personal account"),
        (ENTRA | {"xms_edov": True, "idp": "live.com"}, "a personal account"),
        (ENTRA | {"xms_edov": False}, "has not verified"),
        (ENTRA, "for Entra ID, xms_edov"),
        ({"iss": "https://login.corp.test", "email_verified": "false"}, "has not verified"),
    ],
)
def test_an_address_that_is_not_vouched_for_gains_nothing(configure, log_in_with, id_token, cause):
    boss = User.objects.create_user("the-boss", "boss@corp.test")
    configure(domains="corp.test")
    with pytest.raises(InputError, match=cause):
        log_in_with(id_token)
    configure(domains="*", admins="boss@corp.test")
    stranger = log_in_with(id_token)
    assert stranger != boss
    assert (stranger.email, stranger.role) == ("", "contributor")


def test_an_address_counts_only_with_the_flag_that_came_beside_it(configure, log_in_with):
    configure(domains="corp.test")
    id_token = {"iss": "i", "email": "own@corp.test", "email_verified": True}
    assert log_in_with(id_token, email="boss@corp.test").email == "own@corp.test"


def test_people_link_their_own_accounts_and_an_admin_unlinks_them(configure, owner, admin):
    def link(visitor):
        address = visitor.post("/account/sso/").context["address"]
        return text_of(visitor.client.get(log_in_there(address, "nina"), follow=True))

    configure(domains="corp.test")
    assert "You can now log in with Corp" in link(owner)
    assert who(sign_on("nina")) == "olga"
    assert "already opens the account olga" in link(admin)
    admin.post("/admin/accounts/user/", action="unlink", _selected_action=owner.user.pk)
    assert who(sign_on("nina")) == "nina"


def test_a_code_works_only_in_the_browser_that_asked_for_it(configure, client):
    configure(domains="*")
    back = log_in_there(client.get("/login/sso/").url, "nina")
    assert "began in another browser" in text_of(Client().get(back, follow=True))
    assert who(client.get(back, follow=True)) == "nina"


def test_a_provider_that_is_down_is_an_error_on_the_login_page(configure, client):
    configure(domains="*", issuer=f"http://127.0.0.1:{free_port()}")
    assert "could not confirm who you are" in text_of(client.get("/login/sso/", follow=True))


def test_with_passwords_off_no_password_or_invitation_lets_anyone_in(configure, admin, client):
    link = admin.post("/people/", role="admin").context["secret"]
    User.objects.create_superuser("root", password="a password")
    configure(passwords="0", domains="corp.test", admins="sam@corp.test")
    assert 'type="password"' not in client.get("/login/").text
    for page in ("/login/", "/admin/login/"):
        refused = client.post(page, {"username": "root", "password": "a password"})
        assert "Passwords are switched off" in text_of(refused)
    assert (client.get(link).status_code, admin.get("/").status_code) == (404, 302)

    sign_on("sam", client)
    assert client.get("/admin/").status_code == 200
    assert "people join by logging in" in text_of(client.post("/people/", {"role": "viewer"}))
    assert Invitation.objects.count() == 1


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"DOMAINS": ""}, "Say who may log in"),
        ({"GROUP": "data"}, "AUTOGRD_OIDC_GROUP is not a setting"),
        ({"ISSUER": "http://login.corp.test"}, "starting with https://"),
        ({"CLIENT_SECRET": " "}, "CLIENT_SECRET"),
        ({"ROLE": "admin"}, "List admins in"),
    ],
)
def test_settings_that_would_let_in_too_many_or_nobody_are_refused(changed, cause):
    sound = {"ISSUER": "https://a.test", "CLIENT_ID": "a", "CLIENT_SECRET": "b", "DOMAINS": "*"}
    with pytest.raises(InputError, match=cause):
        login_settings({f"AUTOGRD_OIDC_{name}": value for name, value in (sound | changed).items()})


def test_without_a_provider_passwords_stay_on(db, client):
    with pytest.raises(InputError, match="nobody could log in"):
        login_settings({"AUTOGRD_PASSWORDS": "0"})
    assert client.get("/login/sso/").status_code == 404
