"""The server's advice, for a stored dataset or for a table that stays here."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from autogrd.advice import Advice
from autogrd.client.connection import Connection
from autogrd.client.replies import from_json
from autogrd.client.scores import as_row
from ranking.advice import advice as plain
from ranking.profiles.codec import profile_to_json
from ranking.rankers.glossary import Term
from ranking.rankers.validation.report import MethodRecord
from ranking.results.result import Result
from ranking.tables.table import Layout

if TYPE_CHECKING:
    from autogrd.local import LocalTable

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
    connection: Connection,
    number: int,
    metric: str | None,
    layout: Layout | None,
    question: plain.Question,
    warnings: Sequence[str] = (),
) -> Advice:
    sent = connection.get(f"datasets/{number}/recommendation/", metric=metric, **asdict(question))
    return _advice(sent, layout).with_warnings(warnings)


def about_table(
    connection: Connection,
    local: "LocalTable",
    metric: str | None,
    question: plain.Question,
    verify: int,
) -> Advice:
    """The server sees the profile, and any scores measured here. It stores neither."""
    connection.get("me/")  # a wrong address or token should not cost a profile first

    def ask(question: plain.Question, known: Sequence[Result]) -> Advice:
        body = {"profile": profile_to_json(local.profile), "results": list(map(as_row, known))}
        sent = connection.post("recommendations/", body | asdict(question) | {"metric": metric})
        return _advice(sent, local.table.layout)

    return local.advice(ask, question, verify)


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
