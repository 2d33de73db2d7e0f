"""Two entries of a leaderboard fold by fold, and settings worth trying for an algorithm."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from autogrd_kb.advice.trials import trials
from autogrd_kb.evaluations.comparison import compare
from autogrd_kb.portal.access import Request, page, visible_dataset
from autogrd_kb.portal.boards import chosen_boards
from autogrd_kb.portal.charts.scores import folds_plot
from autogrd_kb.portal.context import dataset_context
from autogrd_kb.portal.forms.queries import ComparisonQueryForm, TrialsQueryForm
from autogrd_kb.portal.lists import export, wanted_export
from autogrd_kb.portal.suggestions import algorithm_names
from ranking.vocabulary.errors import InputError

SETTINGS_SHOWN = 10


@page
def pair(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    if not dataset.is_ready:
        return redirect("portal:advice", pk)
    boards = chosen_boards(request, dataset)
    board, metric = boards.shown, boards.metric
    names = [line.algorithm.name for line in board.lines if line.place] if board else []
    context: dict[str, Any] = {"metric": metric, "board": board, "tab": "portal:dataset"}
    if board and len(names) > 1:
        switches = ComparisonQueryForm(request.GET, names, metric.name, board.protocol)
        context["switches"] = switches
        try:
            compared = compare(dataset, *switches.pair(), metric.name, board.protocol)
        except InputError as error:
            context["refusal"] = str(error)
        else:
            a, b = compared.a.standing, compared.b.standing
            paired = compared.test.low is not None
            folds = [(x, y, x - y) for x, y in zip(a.folds, b.folds, strict=True)] if paired else []
            if wanted_export(request):
                return export(f"{dataset} folds", [a.algorithm, b.algorithm, "difference"], folds)
            scores = {a.algorithm: a.folds, b.algorithm: b.folds}
            context |= {
                "compared": compared,
                "sides": [compared.a, compared.b],
                "folds": folds,
                "plot": paired and folds_plot(metric.label, scores),
            }
    return render(request, "portal/compare.html", dataset_context(request, dataset) | context)


@page
def settings_to_try(request: Request, pk: int) -> HttpResponseBase:
    dataset = visible_dataset(request, pk)
    if not dataset.is_ready:
        return redirect("portal:advice", pk)
    names = algorithm_names(request.user, dataset.task)
    switches = TrialsQueryForm(request, dataset.task, names)
    metric, algorithm = switches.chosen_metric(), switches.chosen.get("algorithm")
    context: dict[str, Any] = {"switches": switches, "metric": metric, "tab": "portal:dataset"}
    try:
        if algorithm:
            found = trials(request.user, dataset, algorithm, SETTINGS_SHOWN, metric.name)
            context |= {"algorithm": algorithm, "trials": found.trials}
    except InputError as error:
        context["refusal"] = str(error)
    return render(request, "portal/trials.html", dataset_context(request, dataset) | context)
