"""Asking the server for advice."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from autogrd.advice import Advice
from autogrd.client.connection import Connection
from autogrd.client.records import advice_from_json
from autogrd.client.scores import as_row
from autogrd.local import LocalTable
from ranking.advice import advice as plain
from ranking.catalogue import find_configuration
from ranking.profiles.codec import profile_to_json
from ranking.records import Result
from ranking.tables.table import Layout
from ranking.tasks import Task


def about_dataset(
    connection: Connection,
    number: int,
    metric: str | None,
    question: plain.Question,
    layout: Layout | None,
) -> Advice:
    sent = connection.get(f"datasets/{number}/recommendation/", metric=metric, **asdict(question))
    return Advice(_with_code(advice_from_json(sent), layout), sent["model"], layout)


def about_table(
    connection: Connection,
    local: LocalTable,
    metric: str | None,
    question: plain.Question,
    verify: int,
) -> Advice:
    """The server sees the profile, and any scores measured here. It stores neither."""
    connection.get("me/")  # a wrong address or token should not cost a profile first
    replies: list[Any] = []

    def ask(question: plain.Question, known: Sequence[Result]) -> plain.Advice:
        body = {"profile": profile_to_json(local.profile), "results": list(map(as_row, known))}
        replies.append(
            connection.post("recommendations/", body | asdict(question) | {"metric": metric})
        )
        return advice_from_json(replies[-1])

    details = local.advice(ask, question, verify)
    return Advice(_with_code(details, local.table.layout), replies[-1]["model"], local.table.layout)


def best_runnable(advice: Advice, count: int) -> list[str]:
    return [pick["name"] for pick in advice.to_json()["algorithms"] if pick["runnable"]][:count]


def _with_code(advice: plain.Advice, layout: Layout | None) -> plain.Advice:
    """The server's code cannot name the columns of a table that it has not seen."""

    def rewritten(pick: plain.AlgorithmPick) -> plain.AlgorithmPick:
        found = pick.code and layout and find_configuration(pick.name, Task(advice.task))
        return replace(pick, code=found.code(layout)) if found else pick

    return replace(advice, algorithms=tuple(map(rewritten, advice.algorithms)))
