"""What must hold on every page. The pages are found by following links, so none is forgotten."""

from dataclasses import replace

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from autogrd_kb.accounts.people import invite
from autogrd_kb.advice.starter import include_starter
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.jobs.queue import enqueue
from ranking.starter.pack import load_pack
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.crawler import crawl, visit_all
from tests.portal.visitor import Visitor

MARKUP = "=<b onclick='x'>\"&"
MAIN_PAGES = {"home", "datasets", "map", "results", "algorithms", "rules", "models", "jobs"}
MAIN_PAGES |= {"imports", "recipes", "webhooks"}


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_an_empty_knowledge_base_has_sound_pages(db, role):
    assert visit_all(Visitor("someone", role)) >= MAIN_PAGES


@pytest.mark.slow
def test_pages_are_sound_and_users_text_stays_text_with_the_starter_pack(admin):
    pack = load_pack()
    include_starter(None, replace(pack, tables=pack.tables[:: len(pack.tables) // 10]))
    content = table_csv(0).replace(b"a,b", b"=<b>,b").replace(b"yes", b"<b>")
    pk = admin.api.add_table(
        content=content, name=MARKUP, group=MARKUP, source=MARKUP, tags=MARKUP, notes=MARKUP
    )
    run_jobs("profile")
    scores = {MARKUP: 0.99, "knn": 0.5}
    admin.api.submit(
        pk, scores, family="svm", protocol=MARKUP, params={"a": MARKUP}, tags=[MARKUP], note=MARKUP
    )
    admin.post(
        admin.send("/results/import/file/", "<b>.csv", b"algorithm,accuracy\nsvm,0.5\n"),
        dataset=MARKUP,
        confirm="",
    )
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
    assert visited >= {"result", "compare", "trials", "group", "build", "import-record"}


@pytest.mark.slow
def test_a_private_dataset_shows_on_none_of_a_teammates_pages(owner, teammate, taught):
    secret = taught[0]
    owner.api.submit(secret, {"hush-net": 0.95}, family="svm", protocol="hush", tags=["hush"])
    owner.api.submit(secret, {"hush-net": 0.95})
    owner.post(f"/datasets/{secret}/edit/", name="table-100", visibility="team", tags="hush")
    sent = b"dataset,algorithm,metric,value\ntable-100,svm,accuracy,0.5\n"
    owner.post(owner.send("/results/import/file/", "hush.csv", sent), confirm="")
    run_jobs("train")
    assert "table-100" in teammate.get("/datasets/map/").text
    # The served model is not retrained here, so it still knows the dataset.
    owner.post(f"/datasets/{secret}/edit/", name="table-100", visibility="private")

    for _, address, response in crawl(teammate, f"/datasets/{taught[1]}/advice/"):
        content = response.getvalue().decode()
        assert "table-100" not in content, address
        assert "hush" not in content, address
    assert "3 datasets" in teammate.read("/")
    assert "table-100" in owner.get("/datasets/map/").text
    for page in (
        "",
        "advice/",
        "progress/",
        "scores/",
        "edit/",
        "correct/",
        "delete/",
        "fit/",
        "compare/",
        "trials/",
    ):
        assert teammate.get(f"/datasets/{secret}/{page}").status_code == 404
    for result in Evaluation.objects.filter(dataset=secret):
        assert teammate.get(f"/results/{result.pk}/").status_code == 404
    for page in ("/results/", "/results/new/", "/activity/"):
        assert teammate.get(page, dataset=secret).status_code == 404


@pytest.mark.slow
def test_the_number_of_queries_does_not_grow_with_the_rows(admin, owner, taught):
    first = taught[0]
    pages = ["/", "/activity/", "/datasets/", "/datasets/map/", "/results/", "/algorithms/"]
    pages += ["/families/svm/", "/rules/", "/models/", "/jobs/", "/account/", "/people/"]
    pages += [f"/datasets/{first}/", f"/datasets/{first}/advice/", "/results/?csv=1"]
    pages += [f"/datasets/{first}/compare/", "/groups/?name=table-100", "/imports/"]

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
        added = person.api.add_profile(number, group="table-100", tags=[name])
        person.api.submit(added, {name: 0.9, "knn": 0.8})
        owner.api.submit(first, {name: 0.5})
        enqueue("evaluate", dataset=Dataset.objects.get(pk=added), owner=person.user)
        invite(admin.user, "viewer")
        admin.post("/account/", name=name, scope="read")
    run_jobs("train")
    assert count_queries() == before


@pytest.mark.parametrize("value", ["nonsense", "9" * 30, "-1", "\x00", "²"])
def test_nonsense_in_an_address_is_ignored_or_not_found(admin, dataset, value):
    names = "search metric level page ordering task whose state family within method split version"
    names += (
        " id csv owner tag author param since until imported_in undo a b algorithm protocol from"
    )
    query = dict.fromkeys(names.split(), value)
    pages = ["/datasets/", "/datasets/map/", "/results/", "/algorithms/", "/rules/", "/models/"]
    pages += ["/jobs/", f"/datasets/{dataset}/", f"/datasets/{dataset}/advice/", "/families/svm/"]
    pages += [f"/datasets/{dataset}/{page}/" for page in ("compare", "trials", "fit")]
    pages += ["/algorithms/recipes/new/"]
    admin.api.submit(dataset, {"svm": 0.8, "knn": 0.7})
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
