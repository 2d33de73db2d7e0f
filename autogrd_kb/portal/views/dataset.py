"""One dataset: what is known of it, and changing or deleting it."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from autogrd_kb.accounts.audit import lines_for
from autogrd_kb.advice.cache import cached
from autogrd_kb.datasets import changes
from autogrd_kb.datasets.details import tags_in_use
from autogrd_kb.datasets.history import events_for
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.relatives import SimilarDataset, offered_group, similar_datasets
from autogrd_kb.evaluations.boards import Leaderboard
from autogrd_kb.evaluations.champions import champion
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.groups.notices import dependent_models
from autogrd_kb.portal.access import Request, action, form_page, page, visible_dataset
from autogrd_kb.portal.boards import BoardChoice, chosen_boards
from autogrd_kb.portal.charts import gcm
from autogrd_kb.portal.charts.scores import span
from autogrd_kb.portal.context import champion_context, dataset_context
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.tables import EditForm
from autogrd_kb.portal.lists import export, export_records, paged, wanted_export
from autogrd_kb.portal.suggestions import group_names, runnable_names
from autogrd_kb.portal.views.home import EVENTS_SHOWN
from ranking.profiles.embedding.meaning import ORBIT_NAMES
from ranking.profiles.profile import Profile
from ranking.profiles.vocabulary import STATISTICS
from ranking.vocabulary.errors import InputError

NEIGHBOURS_SHOWN = 6
STANDINGS_SHOWN = 12
COLUMNS_SHOWN = 100


@page
def detail(request: Request, pk: int) -> HttpResponseBase:
    user, dataset = request.user, visible_dataset(request, pk)
    profile = dataset.profile.value if dataset.is_ready else None
    boards = chosen_boards(request, dataset) if dataset.task else None
    if wanted := wanted_export(request):
        return _export(request, dataset, profile, boards.all if boards else [], wanted)
    context = dataset_context(request, dataset) | {
        "events": list(lines_for(user, events_for(user).filter(dataset_id=pk)[:EVENTS_SHOWN])),
        "columns": dataset.columns[:COLUMNS_SHOWN],
        **(_leaderboard(request, dataset, boards) if boards else {}),
    }
    if context["may_run"]:
        context["runnable"] = runnable_names(dataset)
    if profile:
        context["statistics"] = _statistics(profile)
        context["similar"] = cached(
            user, ("similar", pk), lambda: similar_datasets(user, dataset)[:NEIGHBOURS_SHOWN]
        )
        if profile.embedding:
            context |= {"cells": gcm.cells_of(profile.embedding.values), "orbits": gcm.orbits()}
    return render(request, "portal/dataset.html", context)


@form_page
def edit(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    changes.require_owner(request.user, dataset)
    form = EditForm.about(dataset, request.POST)
    if form.is_valid():
        with errors_shown_on(form):
            # On a copy, so that a refused name does not show in the page's heading.
            changes.edit_dataset(request.user, visible_dataset(request, pk), **form.sent())
            messages.success(request, "Saved.")
            return redirect("portal:dataset", pk)
    context = {"form": form, "groups": group_names(request.user), "tags": tags_in_use(request.user)}
    context["dependents"] = dependent_models(request.user, dataset)
    return render(request, "portal/dataset_edit.html", dataset_context(request, dataset) | context)


@action
def join_group(request: Request, pk: int) -> None:
    """The offer is worked out again, since the page that made it may be out of date."""
    dataset = visible_dataset(request, pk)
    changes.require_owner(request.user, dataset)
    if not (group := offered_group(request.user, dataset)):
        raise InputError("It has no group to join any more. Name one under Settings.")
    joined = changes.update_dataset(request.user, dataset, group=group)
    messages.success(request, f"It now belongs to the group {joined.group_name}.")


@action
def reprofile(request: Request, pk: int) -> None:
    changes.reprofile(request.user, visible_dataset(request, pk))
    messages.success(request, "The profile will be computed again.")


@form_page
def delete(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    changes.require_owner(request.user, dataset)
    if request.method == "POST":
        changes.delete_dataset(request.user, dataset)
        messages.success(request, f"Deleted {dataset.name}, with its file and results.")
        return redirect("portal:datasets")
    context = {"dataset": dataset, "results": Evaluation.objects.filter(dataset=dataset).count()}
    context["dependents"] = dependent_models(request.user, dataset)
    return render(request, "portal/dataset_delete.html", context)


def _leaderboard(request: Request, dataset: Dataset, boards: BoardChoice) -> dict[str, Any]:
    board = boards.shown
    context: dict[str, Any] = {"boards": boards, "metric": boards.metric, "board": board}
    if board:
        shown = paged(request, board.lines, STANDINGS_SHOWN)
        ends = (at for line in shown for at in (line.standing.value, line.low, line.high))
        context |= {
            "page": shown,
            "has_intervals": any(line.low is not None for line in shown),
            "scale": span(ends),
            "tuned": any(line.standing.tuned for line in shown),
            "scored": [line for line in board.lines if line.place],
        }
        context |= champion_context(champion(dataset, board.metric.name, board.protocol))
    return context


def _statistics(profile: Profile) -> list[tuple[str, float]]:
    values = profile.statistics.values if profile.statistics else {}
    return [(title, values[name]) for name, title in STATISTICS.items() if name in values]


def _export(
    request: Request,
    dataset: Dataset,
    profile: Profile | None,
    boards: Sequence[Leaderboard],
    wanted: str,
) -> HttpResponseBase:
    name = f"{dataset.name} {wanted}"
    if wanted == "columns":
        header = ["name", "type", "missing", "ignored", "reason"]
        return export(name, header, (map(column.get, header) for column in dataset.columns))
    if profile and wanted == "similar":
        return export_records(name, SimilarDataset, similar_datasets(request.user, dataset))
    if profile and wanted == "statistics":
        return export(name, ["statistic", "value"], _statistics(profile))
    if profile and profile.embedding and wanted == "gcm":
        cells = zip(ORBIT_NAMES, gcm.cells_of(profile.embedding.values), strict=True)
        rows = ([orbit, *(cell.value for cell in row)] for orbit, row in cells)
        return export(name, ["orbit", *ORBIT_NAMES], rows)
    header = ["metric", "protocol", "algorithm", "value", "status", "repeats", "trials"]
    header += ["low", "high", "params"]
    standings = (
        (board.metric.name, board.protocol, *(getattr(standing, field) for field in header[2:]))
        for board in boards
        for standing in board.standings
    )
    return export(name, header, standings)
