import json

from tests.portal.visitor import filled_in, links_on, text_of

NEW = "/algorithms/recipes/new/"


def recipe(call="sklearn.svm.SVC", **keywords):
    return json.dumps(
        {"version": 1, "columns": "rich", "model": {"call": call, "keywords": keywords}}
    )


def test_a_recipe_is_registered_in_versions_and_shows_its_code(owner, viewer):
    offered = owner.get(NEW).context["form"]["recipe"].value()
    assert "Registered as version 1" in text_of(owner.post(NEW, name="example", recipe=offered))
    again = links_on(owner.post(NEW, name="ours", recipe=recipe(C=3)))["Make a new version"]
    owner.post(NEW, **filled_in(owner.client.get(again)), recipe=recipe(C=5))
    page = links_on(viewer.get("/algorithms/recipes/"))["ours"]
    assert "C=5" in viewer.get(page).context["code"]
    assert "C=3" in viewer.get(page, version=1).context["code"]
    assert viewer.get(NEW).status_code == 403


def test_what_is_no_recipe_is_refused_on_the_form(owner):
    assert "This is not JSON" in text_of(owner.post(NEW, name="ours", recipe="SVC()"))
    refused = owner.post(NEW, name="ours", recipe=recipe("collections.Counter"))
    assert 'role="alert"' in refused.text
    assert "No recipes yet" in owner.read("/algorithms/recipes/")


def test_following_a_teammates_recipe_needs_a_tick(owner, teammate):
    owner.post(NEW, name="our-svm", recipe=recipe(C=3))
    asked = teammate.post(NEW, name="Our SVM", recipe=recipe(C=5))
    assert "a recipe of olga's" in text_of(asked)
    assert 'name="new_version"' in asked.text
    confirmed = teammate.post(NEW, name="Our SVM", recipe=recipe(C=5), new_version="on")
    assert "Registered as version 2" in text_of(confirmed)


def test_its_author_retires_a_recipe_on_its_page(owner, teammate):
    owner.post(NEW, name="ours", recipe=recipe())
    page = links_on(owner.get("/algorithms/recipes/"))["ours"]
    assert "Describe or retire it" in owner.read(page)
    assert "Describe or retire it" not in teammate.read(page)
    owner.post(f"{page}change/", description="Too slow.", retired="on")
    listed = teammate.read("/algorithms/recipes/")
    assert "Retired" in listed
    assert "Too slow." in listed
