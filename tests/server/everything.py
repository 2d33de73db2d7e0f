"""Everything that one person can fetch: each route, page, export and download."""

import io
import re
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit
from zipfile import ZipFile

from django.apps import apps
from django.test import Client
from django.urls import get_resolver, reverse

from autogrd_kb.datasets.models import Dataset
from tests.portal.crawler import Markup

# The record that a number in an address names, by the word before it. A new kind must be listed.
RECORDS = {
    "algorithms": "evaluations.Algorithm",
    "datasets": "datasets.Dataset",
    "deliveries": "webhooks.Delivery",
    "evaluations": "evaluations.Evaluation",
    "fits": "fits.FittedModel",
    "imports": "imports.Import",
    "invitations": "accounts.Invitation",
    "jobs": "jobs.Job",
    "models": "advice.TrainedModel",
    "people": "accounts.User",
    "predictions": "fits.Prediction",
    "results": "evaluations.Evaluation",
    "tokens": "accounts.Token",
    "webhooks": "webhooks.Webhook",
}
# What a route needs in order to answer, by the end of its address.
QUERIES = {
    "/trials/": {"algorithm": "lightgbm", "n": 100},
    "/compare/": {"a": "lightgbm", "b": "svm"},
    "/best/": {"relatives": "true"},
}
_ALIKE = ["table-101", "table-102", "table-103"]  # the fixture `taught` has four of a kind


def addresses(choose=lambda records: records):
    """Every route of the API and the portal, for the records that `choose` keeps of each kind."""
    for namespace in ("api", "portal"):
        for route in get_resolver().namespace_dict[namespace][1].url_patterns:
            name, arguments = f"{namespace}:{route.name}", list(route.pattern.regex.groupindex)
            if re.search("schema|docs|sign-on", name):
                continue
            if not arguments:
                yield reverse(name)
            elif arguments == ["pk"]:
                word = reverse(name, args=[0]).split("/0/")[0].rpartition("/")[2]
                records = choose(apps.get_model(RECORDS[word])._default_manager.order_by("pk"))
                yield from (reverse(name, args=[record.pk]) for record in records)


def fetch_everything(user):
    """Yield each address with its text. Exports and further pages are found by their links."""
    browser = Client()
    browser.force_login(user)
    groups = {dataset.group_name for dataset in _distinct(Dataset.objects.visible_to(user))}
    waiting = [each for path in addresses(_distinct) for each in _with_queries(path, groups)]
    seen = set(waiting)
    for address in waiting:
        reply = browser.get(address)
        assert reply.status_code < 500, address
        text = _unpacked(reply.getvalue())
        yield address, f"{reply.status_code} {reply.headers} {text}"
        if reply.get("Content-Type", "").startswith("text/html"):
            for link in Markup(text).values("a", "href"):
                link = urljoin(address, link)
                if parse_qs(urlsplit(link).query).keys() & {"csv", "page"} and link not in seen:
                    seen.add(link)
                    waiting.append(link)


def _distinct(records):
    """Leaves out the many records that cannot show anything that another does not."""
    match records.model._meta.label:
        case "evaluations.Algorithm":
            return [*records.filter(built_in=False), *records.filter(name="lightgbm")[:1]]
        case "datasets.Dataset":
            return records.exclude(name__in=_ALIKE)
        case "evaluations.Evaluation":
            records = records.exclude(dataset__name__in=_ALIKE)
            return {(each.dataset_id, each.algorithm_id): each for each in records}.values()
    return records


def _with_queries(path, groups):
    if "/groups/" in path:
        key = "group" if path.startswith("/api/") else "name"
        return [f"{path}?{urlencode({key: group})}" for group in sorted(groups)]
    queries = [query for end, query in QUERIES.items() if path.endswith(end)]
    if re.fullmatch(r"/api/v1/[a-z]+/", path):
        queries = [{"page_size": 1000}]
    return [f"{path}?{urlencode(query)}" for query in queries] or [path]


def _unpacked(content):
    if content.startswith(b"PK"):
        with ZipFile(io.BytesIO(content)) as archive:
            content = b" ".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")
