"""Searches and usernames ignore the case of any letter, on either database."""

import pytest
from django.core.management import call_command

from autogrd_kb.accounts.models import User
from tests.server.cast import expect

PASSWORD = "a long password"


@pytest.mark.parametrize("field", ["name", "group", "notes", "tags"])
def test_search_finds_a_word_beyond_ascii_however_it_is_typed(owner, field):
    wanted, _other = owner.add_profile(1), owner.add_profile(2, name="Ekonomie")
    text = ["Ökonomie"] if field == "tags" else "Die Ökonomie"
    expect(owner.patch(f"datasets/{wanted}/", {field: text}), 200)
    for typed in ("Ökonomie", "ökonomie", "ÖKONOMIE"):
        assert [each["id"] for each in owner.list("datasets/", search=typed)] == [wanted]
    assert owner.list("datasets/", search="ö%e") == []


def test_an_exact_filter_ignores_case_too(db):
    user = User.objects.create_user("Øystein")
    assert User.objects.get(username__iexact="øYSTEIN") == user
    assert not User.objects.filter(username__iexact="øy").exists()


def logged_in_as(client, name, password=PASSWORD):
    client.logout()
    return client.post("/login/", {"username": name, "password": password}).wsgi_request.user


@pytest.mark.parametrize(("name", "typed"), [("Tom", "tom"), ("Øystein", "øYSTEIN")])
def test_a_username_may_be_typed_in_any_case(db, client, name, typed):
    user = User.objects.create_user(name, password=PASSWORD)
    assert logged_in_as(client, typed) == user
    call_command("create_token", typed)
    assert user.tokens.count() == 1


def test_two_old_accounts_that_differ_only_in_case_each_keep_their_name(db, client):
    upper, lower = (User.objects.create_user(name, password=PASSWORD) for name in ("Tom", "tom"))
    assert (logged_in_as(client, "Tom"), logged_in_as(client, "tom")) == (upper, lower)
    assert logged_in_as(client, "TOM").is_anonymous


def test_another_case_gives_no_further_guesses(db, client, settings):
    settings.LOGIN_FAILURES_ALLOWED = 2
    User.objects.create_user("Tom", password=PASSWORD)
    for name in ("tom", "TOM"):
        logged_in_as(client, name, "a guess")
    assert logged_in_as(client, "Tom").is_anonymous
