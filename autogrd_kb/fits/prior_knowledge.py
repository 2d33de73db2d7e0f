"""What the team knows that bears on a fit: the advice, its own recipes, and earlier blends."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from autogrd_kb.advice.code import recipe_for
from autogrd_kb.advice.loaded_models import advising_model
from autogrd_kb.advice.relatives import kin_of, with_boards
from autogrd_kb.datasets.models import Dataset, DatasetProfile
from autogrd_kb.evaluations.boards import boards_of, read_boards
from autogrd_kb.evaluations.champions import history_of, title_holder
from autogrd_kb.evaluations.models import Algorithm, Metric, StoredStanding
from autogrd_kb.fits.models import FitState, FittedModel
from ranking.advice.search_prior import SearchPrior
from ranking.catalogue import configurations
from ranking.fitting.blend_prior import BlendPrior, KnownBlend, traits_of
from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.loss import advised_by
from ranking.fitting.prior_knowledge import PriorKnowledge, TeamRecipe
from ranking.fitting.report import FitReport
from ranking.fitting.variants import entry_name
from ranking.results.standings import Standing, regrets
from ranking.starter.blends import load_blends
from ranking.starter.pack import starter_model
from ranking.vocabulary.errors import InputError

MOST_RECIPES = 4  # each is run in full, in a child process
MOST_RECORDS = 300  # of the newest fits
CLOSE = 0.02  # a recipe earns a place by a regret this small on some leaderboard


def knowledge_for(dataset: Dataset, metric: Metric) -> PriorKnowledge:
    """A model is seen by all who see its dataset, so only what they all may see has a say."""
    profile, guide = dataset.profile.value, advised_by(metric.definition)
    kin = kin_of(profile, Dataset.objects.seen_with(dataset), dataset)
    # A model may be shared later, so it takes no settings from another dataset that is private.
    tables = [dataset, *(each.dataset for each in kin if each.dataset.is_shared)]
    prospects = SearchPrior.of(starter_model(guide), profile)
    if (row := Metric.objects.filter(name=guide.name).first()) and (served := advising_model(row)):
        own = SearchPrior.of(served[1], profile, boards_of(dataset.pk, row), with_boards(kin, row))
        catalogue = {entry.name for entry in configurations(guide.task)}
        # A team that left out the starter pack may have run too little of the catalogue.
        if 2 * len(catalogue.intersection(own.names)) >= len(
            catalogue.intersection(prospects.names)
        ):
            prospects = own
    recipes = _recipes(tables, metric)
    offered = {entry.name for entry in configurations(guide.task)} | {r.name for r in recipes}
    last = _last_report(tables)
    members = [row.algorithm for row in last.members] if last else []
    known = [*load_blends().known(), *_team_blends(tables)]
    blends = BlendPrior(known, traits_of(profile), last.blend_record if last else None)
    return PriorKnowledge(
        prospects, recipes, tuple(m for m in members if entry_name(m) in offered), blends
    )


def _recipes(tables: list[Dataset], metric: Metric) -> tuple[TeamRecipe, ...]:
    """The champion, and then the team's recipes and settings that have earned a place."""
    known = Algorithm.objects.known_on(tables[0]).select_related("family")
    champion = title_holder(history_of(tables, metric.name))
    wanted = [champion.standing] if champion else []
    built_in = {entry.name for entry in configurations(metric.definition.task)}
    wanted += [s for s in _near_the_top(tables, metric) if s.algorithm not in built_in]
    by_name = {each.name: each for each in known.filter(name__in={s.algorithm for s in wanted})}
    recipes: dict[str, TeamRecipe] = {}
    for standing in wanted:
        name, algorithm = standing.algorithm, by_name.get(standing.algorithm)
        if (
            algorithm
            and not algorithm.retired
            and name not in recipes
            and len(recipes) < MOST_RECIPES
        ):
            with suppress(InputError):  # scores came under a name that no library has
                recipe = recipe_for(algorithm, standing.parameters)
                recipes[name] = TeamRecipe(name, algorithm.family.name, recipe, standing.params)
    return tuple(recipes.values())


def _near_the_top(tables: list[Dataset], metric: Metric) -> Iterator[Standing]:
    """In any metric and protocol: first in the fit's own metric, and on the newest dataset."""
    found = read_boards(StoredStanding.objects.filter(dataset__in=tables).exclude(value=None))
    for dataset, measure in sorted(found, key=lambda key: (key[1] != metric, -key[0])):
        for board in found[dataset, measure].values():
            behind = regrets(np.array([s.value for s in board], float), measure.definition)
            yield from (s for s, regret in zip(board, behind, strict=True) if regret <= CLOSE)


def _last_report(tables: list[Dataset]) -> FitReport | None:
    seen = FittedModel.objects.within(Dataset.objects.seen_with(tables[0]))
    built = seen.filter(dataset__in=tables, state=FitState.READY)
    report = built.values_list("report", flat=True).first()
    return FitReport.from_json(report) if report else None


def _team_blends(besides: list[Dataset]) -> list[KnownBlend]:
    """The newest search's record of each group of shared datasets, or each dataset without one."""
    built = FittedModel.objects.within(Dataset.objects.teaching()).exclude(dataset__in=besides)
    searched = built.filter(state=FitState.READY, refit_of=None, outdated=False)
    recorded = searched.filter(report__blend_record__has_key="members")
    fields = ("dataset", "dataset__group", "report__blend_record")
    newest: dict[int | str, tuple[int, Any]] = {}
    for dataset, group, record in recorded.values_list(*fields)[:MOST_RECORDS]:
        newest.setdefault(group or dataset, (dataset, record))
    records = dict(newest.values())
    return [
        KnownBlend(BlendRecord.from_json(records[each.pk]), traits_of(each.value))
        for each in DatasetProfile.objects.filter(pk__in=records).order_by("pk")
    ]
