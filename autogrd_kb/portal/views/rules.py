"""The served model's hierarchy of algorithms, and the rules at each of its splits."""

from collections.abc import Container
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render

from autogrd_kb.advice.models import MetaRule, Split
from autogrd_kb.evaluations.models import Algorithm
from autogrd_kb.portal.access import Request, page
from autogrd_kb.portal.charts.tree import tree_of
from autogrd_kb.portal.forms.queries import MetricQueryForm
from autogrd_kb.portal.lists import export, paged, wanted_export
from ranking.catalogue import Configuration, find_configuration
from ranking.starter.blends import HELPS, ViewRule, load_blends
from ranking.vocabulary.tasks import Task

RULES_SHOWN = 10
_EXPORTED = "text favours over support precision held_out_precision passed base_rate"


@page
def hierarchy(request: Request) -> HttpResponseBase:
    switch = MetricQueryForm(request)
    metric = switch.chosen_metric()
    served = Split.objects.filter(model__metric=metric, model__served=True)
    splits = list(served.prefetch_related("rules"))
    shared = Algorithm.objects.shared().filter(task=metric.task)
    families = dict(shared.values_list("name", "family__name"))
    _mask_unknown(splits, families)
    rules = sorted((rule for split in splits for rule in split.rules.all()), key=_weakness)
    if wanted_export(request):
        header = _EXPORTED.split()
        rows = ([r.split.position + 1, *(getattr(r, name) for name in header)] for r in rules)
        return export(f"rules {metric}", ["split", *header], rows)

    context: dict[str, Any] = {"switches": switch, "metric": metric}
    context |= {"view_rules": _view_rules(Task(metric.task)), "helps": HELPS}
    if splits:
        numbered = {str(split.position + 1): split for split in splits}
        chosen = numbered.get(request.GET.get("split", ""), rules[0].split if rules else splits[0])
        context |= {
            "tree": tree_of(splits, chosen),
            "chosen": chosen,
            "chosen_rules": [rule for rule in rules if rule.split == chosen],
            "families": families,
            "validated": {rule.split.pk for rule in rules if rule.passed},
            "passed": sum(rule.passed for rule in rules),
            "page": paged(request, rules, RULES_SHOWN),
        }
    return render(request, "portal/rules.html", context)


def _view_rules(task: Task) -> list[tuple[ViewRule, Configuration]]:
    """Less those that did no better than chance on unseen tables."""
    rules = [r for r in load_blends().rules if (r.held_out_precision or 0) > r.base_rate]
    rules.sort(key=lambda rule: not rule.passed)
    return [(rule, entry) for rule in rules if (entry := find_configuration(rule.member, task))]


def _mask_unknown(splits: list[Split], known: Container[str]) -> None:
    """A model, a pinned one above all, may hold a name that has since been made private."""
    root = [*splits[0].left, *splits[0].right] if splits else []
    unknown = (name for name in root if name not in known)
    masks = {name: f"(withdrawn {number})" for number, name in enumerate(unknown, start=1)}
    for split in splits:
        split.left = [masks.get(name, name) for name in split.left]
        split.right = [masks.get(name, name) for name in split.right]


def _weakness(rule: MetaRule) -> tuple[bool, int]:
    return not rule.passed, rule.split.position
