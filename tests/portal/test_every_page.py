"""What must hold on every page. The pages are found by following links, so none is forgotten."""

import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from autogrd_kb.accounts.people import invite
from autogrd_kb.advice.starter import include_starter
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.jobs.queue import enqueue
from ranking.starter.pack import load_pack
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.visitor import Visitor, rows_of

MARKUP = "=<b onclick='x'>\"&"
MAIN_PAGES = {"home", "datasets", "map", "results", "algorithms", "rules", "models", "jobs"}


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.unwrapped, self._in_label = [], [], False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._in_label |= tag == "label"
        if tag in ("input", "select", "textarea") and not self._in_label:
            self.unwrapped.append(dict(attributes))

    def handle_endtag(self, tag):
        self._in_label &= tag != "label"

    def values(self, tag, attribute):
        return [has[attribute] for name, has in self.tags if name == tag and attribute in has]


def crawl(visitor, *starts):
    """Yield a response for each kind of address that links lead to."""
    waiting, seen = ["/", *starts][::-1], set()
    while waiting:
        address = waiting.pop()
        parts = urlsplit(address)
        route, query = resolve(parts.path), parse_qs(parts.query)
        kind = (route.url_name, *sorted(query), *query.get("csv", ()), *query.get("level", ()))
        if route.namespace != "portal" or (kind in seen and address not in starts):
            continue
        seen.add(kind)
        response = visitor.client.get(address, follow=True)
        assert response.status_code == 200, address
        yield route.url_name, address, response
        if not response.streaming:
            links = Markup(response.text).values("a", "href")
            waiting[:0] = [urljoin(address, link) for link in links if link not in starts]


def check_page(address, response):
    page = Markup(response.text)
    assert sum(tag == "h1" for tag, _ in page.tags) == 1, address
    ids = Counter(has["id"] for _, has in page.tags if "id" in has)
    assert all(times == 1 for times in ids.values()), address
    labelled = page.values("label", "for")
    for control in page.unwrapped:
        named = control.get("id") in labelled or "aria-label" in control
        assert named or control.get("type") == "hidden", (address, control)
    for tag, has in page.tags:
        assert tag not in ("style", "b"), address
        assert not any(name == "style" or name.startswith("on") for name in has), address
        assert tag != "script" or has["src"].startswith("/static/"), address
    prose = re.sub(r"<(code|option).*?</\1>", "", response.text, flags=re.DOTALL)
    assert not re.search(r"\{[{%#]|\bnan\b|\bNone\b(?! alive)", prose), address
    assert "script-src 'self'" in response["Content-Security-Policy"]


def check_export(address, response):
    for row in rows_of(response):
        assert not any(cell.startswith("=") for cell in row.values()), address


def visit_all(visitor, *starts):
    names = set()
    for name, address, response in crawl(visitor, *starts):
        (check_export if response.streaming else check_page)(address, response)
        names.add(name)
    return names


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_an_empty_knowledge_base_has_sound_pages(db, role):
    assert visit_all(Visitor("someone", role)) >= MAIN_PAGES


def test_pages_are_sound_and_users_text_stays_text_with_the_starter_pack(admin):
    pack = load_pack()
    include_starter(None, replace(pack, tables=pack.tables[:: len(pack.tables) // 10]))
    content = table_csv(0).replace(b"a,b", b"=<b>,b").replace(b"yes", b"<b>")
    pk = admin.api.add_table(content=content, name=MARKUP, group=MARKUP, source=MARKUP)
    run_jobs("profile")
    scores = {MARKUP: 0.99, "knn": 0.5}
    admin.api.submit(pk, scores, family="svm", protocol=MARKUP, params={"a": MARKUP})
    admin.post(f"/datasets/{pk}/verify/")
    admin.post("/account/", name=MARKUP, scope="read")
    admin.post("/people/", note=MARKUP, role="viewer")
    results = b'dataset,algorithm,metric,value\n<b>,<b>,accuracy,0.5\nx,"=<b>",<b>,1\n'
    previews = [
        admin.send("/upload/file/", "<b>.csv", content),
        admin.send("/results/import/file/", "<b>.csv", results),
    ]
    starts = [f"/datasets/{pk}/", f"/datasets/{pk}/advice/", f"/datasets/{pk}/edit/", *previews]
    starts += ["/algorithms/?level=family&metric=rmse", "/results/retract/?matching=1&whose=mine"]
    visited = visit_all(admin, *starts)
    assert visited >= MAIN_PAGES | {"algorithm", "family", "dataset-correct", "people", "activity"}


def test_a_private_dataset_shows_on_none_of_a_teammates_pages(owner, teammate, taught):
    secret = taught[0]
    owner.api.submit(secret, {"hush-net": 0.95}, family="svm")
    run_jobs("train")
    assert "table-100" in teammate.get("/datasets/map/").text
    # The served model is not retrained here, so it still knows the dataset.
    owner.post(f"/datasets/{secret}/edit/", name="table-100", visibility="private")

    for name, address, response in crawl(teammate, f"/datasets/{taught[1]}/advice/"):
        content = response.getvalue().decode()
        assert "table-100" not in content, address
        assert name in ("advice", "rules") or "hush-net" not in content, address
    assert "3 datasets" in teammate.read("/")
    assert "table-100" in owner.get("/datasets/map/").text
    for page in ("", "advice/", "progress/", "scores/", "edit/", "correct/", "delete/"):
        assert teammate.get(f"/datasets/{secret}/{page}").status_code == 404
    for page in ("/results/", "/results/new/", "/activity/"):
        assert teammate.get(page, dataset=secret).status_code == 404


def test_the_number_of_queries_does_not_grow_with_the_rows(admin, owner, taught):
    first = taught[0]
    pages = ["/", "/activity/", "/datasets/", "/datasets/map/", "/results/", "/algorithms/"]
    pages += ["/families/svm/", "/rules/", "/models/", "/jobs/", "/account/", "/people/"]
    pages += [f"/datasets/{first}/", f"/datasets/{first}/advice/", "/results/?csv=1"]

    def count_queries():
        counts = {}
        for page in pages:
            admin.client.get(page).getvalue()  # loads the model, which is kept by the process
            cache.clear()
            with CaptureQueriesContext(connection) as queries:
                admin.client.get(page).getvalue()
            counts[page] = len(queries)
        return counts

    before = count_queries()
    for number, name in enumerate(["xgboost", "lda", "mlp", "linear-svm"]):
        person = Visitor(f"person-{number}")
        added = person.api.add_profile(number)
        person.api.submit(added, {name: 0.9, "knn": 0.8})
        owner.api.submit(first, {name: 0.5})
        enqueue("evaluate", dataset=Dataset.objects.get(pk=added), owner=person.user)
        invite(admin.user, "viewer")
        admin.post("/account/", name=name, scope="read")
    run_jobs("train")
    assert count_queries() == before


@pytest.mark.parametrize("value", ["nonsense", "9" * 30, "-1", "\x00", "²"])
def test_nonsense_in_an_address_is_ignored_or_not_found(admin, dataset, value):
    names = "q metric level page order task whose state family within method split version id csv"
    query = dict.fromkeys(names.split(), value)
    pages = ["/datasets/", "/datasets/map/", "/results/", "/algorithms/", "/rules/", "/models/"]
    pages += ["/jobs/", f"/datasets/{dataset}/", f"/datasets/{dataset}/advice/", "/families/svm/"]
    for page in pages:
        assert admin.get(page, **query).status_code == 200, page
        assert admin.get(page, **query | {"csv": "", "dataset": value}).status_code in (200, 404)
    assert admin.get("/results/retract/", id=value).status_code == 302


def test_a_post_without_its_csrf_token_changes_nothing(owner, dataset):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner.user)
    response = client.post(f"/datasets/{dataset}/delete/")
    assert response.status_code == 403
    assert "The form has expired" in response.text
    assert Dataset.objects.filter(pk=dataset).exists()
