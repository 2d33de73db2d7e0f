"""The server's advice, for a stored dataset or for a table that stays here."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from autogrd.advice import Advice
from autogrd.client.datasets import DatasetReference, DatasetResolver, Stored
from autogrd.client.jobs import wait_for
from autogrd.client.replies import from_json
from autogrd.client.scores import as_row
from autogrd.client.sender import ResultSender
from autogrd.errors import InputError
from ranking.advice import advice as plain
from ranking.profiles.codec import profile_to_json
from ranking.rankers.glossary import Term
from ranking.rankers.validation.report import MethodRecord
from ranking.results.result import Result
from ranking.tables.table import Layout
from ranking.vocabulary.metrics import find_metric, with_common

_LISTS: dict[str, type] = {
    "families": plain.FamilyPick,
    "algorithms": plain.AlgorithmPick,
    "other_scores": plain.ProtocolScore,
    "drivers": plain.Driver,
    "rules": plain.FiredRule,
    "terms": Term,
    "similar": plain.Neighbour,
}


def about_dataset(
    datasets: DatasetResolver,
    dataset: DatasetReference,
    metric: str | None,
    question: plain.Question,
    verify: int | Sequence[str] | None,
) -> Advice:
    """`verify` says what to run first: so many of the best picks, these names, or all."""
    stored, warnings = datasets.ready(dataset), []

    def ask(question: plain.Question) -> Advice:
        address = datasets.address(stored["id"], "recommendation/")
        sent = datasets.connection.get(address, metric=metric, **asdict(question))
        return _advice(sent, datasets.layout(stored))

    if verify is None or isinstance(verify, Sequence):
        warnings = _run(datasets, stored, verify)
    elif verify:
        picks = ask(replace(question, top=None)).runnable(verify)
        warnings = _run(datasets, stored, [each.name for each in picks])
    return ask(question).with_warnings(warnings)


def about_table(
    sender: ResultSender,
    data: Any,
    reading: dict[str, Any],
    metric: str | None,
    question: plain.Question,
    verify: int,
) -> Advice:
    """The server sees the profile, and any scores measured here. It stores neither."""
    if metric and (known := find_metric(metric, with_common(sender.metrics()))):
        reading = reading | {"metric_task": known.task}
    connection, local = sender.datasets.connection, sender.datasets.read(data, reading)
    connection.get("me/")  # a wrong address or token should not cost a profile first

    def ask(question: plain.Question, known: Sequence[Result]) -> Advice:
        body = {"profile": profile_to_json(local.profile), "results": list(map(as_row, known))}
        sent = connection.post("recommendations/", body | asdict(question) | {"metric": metric})
        return _advice(sent, local.table.layout)

    return local.advice(ask, question, verify)


def _run(datasets: DatasetResolver, stored: Stored, names: Sequence[str] | None) -> list[str]:
    """Run these, or the whole catalogue, wherever the table is. Returns what to warn of."""
    connection = datasets.connection
    if names is not None and not names:
        raise InputError("There is nothing to verify yet. Name `algorithms`, or set top=None.")
    if not stored["has_file"]:
        from autogrd.client.verification import verify_here  # it loads scikit-learn

        return verify_here(connection, stored["id"], datasets.table(stored), names)
    asked = {"all": True} if names is None else {"algorithms": list(names)}
    wait_for(connection, connection.post(datasets.address(stored["id"], "verify/"), asked)["id"])
    return []


def _advice(sent: Mapping[str, Any], layout: Layout | None) -> Advice:
    record = sent["record"] and from_json(MethodRecord, sent["record"])
    details = replace(_typed(plain.AdviceDetails, sent), record=record)
    known = {
        pick["name"]: {"params": pick.get("params") or {}, "recipe": pick.get("recipe")}
        for pick in sent["algorithms"]
    }
    return Advice(details, sent["model"], layout, known)


def _typed(kind: type, sent: Mapping[str, Any]) -> Any:
    lists = {
        name: [_typed(_LISTS[name], each) for each in sent[name]] for name in sent.keys() & _LISTS
    }
    return from_json(kind, {**sent, **lists})
