"""Advice for a stored dataset, or for a profile alone."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from django.db import DatabaseError, transaction
from django.db.models import OuterRef, Q, Subquery

from autogrd_kb.accounts.models import User
from autogrd_kb.advice.code import AlgorithmSettings, settings_of
from autogrd_kb.advice.loaded_models import advising_model
from autogrd_kb.advice.models import Recommendation, TrainedModel
from autogrd_kb.advice.relatives import RelatedDataset, kin_of, with_boards
from autogrd_kb.advice.withheld import with_current_neighbours, without_algorithms
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.models import Dataset, Revision
from autogrd_kb.datasets.tables import layout_of
from autogrd_kb.evaluations.boards import boards_of
from autogrd_kb.evaluations.checks import checked_results
from autogrd_kb.evaluations.models import Algorithm, Metric
from autogrd_kb.evaluations.names import metric_named
from ranking.advice.advice import AdviceDetails, Question
from ranking.advice.advise import advise, no_evidence
from ranking.profiles.profile import Profile
from ranking.results.result import Result
from ranking.results.standings import Boards, leaderboard
from ranking.vocabulary.families import family_for
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

ANSWERS_KEPT = 512
BORROWED = (
    "Those settings come from another private dataset, and results here would show them if this "
    "one were shared. To run them anyway, register them as a recipe for this dataset."
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServedAdvice:
    advice: AdviceDetails
    model: TrainedModel | None
    algorithm_ids: Mapping[str, int] = field(default_factory=dict)  # by name
    neighbour_ids: Mapping[str, int] = field(default_factory=dict)  # by `Neighbour.key`
    settings: Mapping[str, AlgorithmSettings] = field(default_factory=dict)  # by algorithm

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The advice as JSON, made once for all who get this answer."""
        fields = asdict(self.advice)
        for neighbour in fields["similar"]:
            neighbour["id"] = self.neighbour_ids[neighbour["key"]]
        for pick in fields["algorithms"]:
            setting = self.settings.get(pick["name"], AlgorithmSettings({}))
            pick |= {"params": setting.params, "recipe": setting.recipe}
            pick["borrowed"] = setting.borrowed
        return fields


def recommend(
    user: User | None, dataset: Dataset, metric: str | None = None, question: Question | None = None
) -> ServedAdvice:
    """The same for everyone who can see the dataset, and kept until anything changes."""
    require_ready(dataset)
    question = _checked(question or Question(), Task(dataset.task))
    served = TrainedModel.objects.filter(metric=OuterRef("pk"), served=True).order_by()
    metrics: Any = Metric.objects.annotate(
        served_since=Subquery(served.values("created_at")),
        revision=Subquery(Revision.objects.filter(task=OuterRef("task")).values("number")),
    )
    chosen: Any = metric_named(dataset.task, metric, metrics)
    models = tuple(each.served_since for each in metrics if each.task == dataset.task)
    state = (dataset.created_at, dataset.reading, models, chosen.revision)
    return _recommend(user, dataset, chosen, question, state)


def recommend_for_profile(
    user: User | None,
    profile: Profile,
    metric: str | None = None,
    question: Question | None = None,
    known: Sequence[Result] = (),
) -> ServedAdvice:
    """Neither the profile nor the `known` results are stored."""
    chosen = metric_named(profile.task, metric)
    question = _checked(question or Question(), profile.task)
    results = checked_results(user, profile.task, known)
    answer = _answer(
        chosen,
        profile,
        question,
        known=leaderboard(results, chosen.definition),
        kin=kin_of(profile, Dataset.objects.visible_to(user), metric=chosen),
        families={result.algorithm: str(result.family) for result in results},
    )
    _record(user, None, chosen, answer)
    return answer


@lru_cache(maxsize=ANSWERS_KEPT)
def _recommend(
    user: User | None, dataset: Dataset, metric: Metric, question: Question, state: object
) -> ServedAdvice:
    """`state` is only part of the cache's key: it differs whenever the answer might."""
    profile = dataset.profile.value
    answer = _answer(
        metric,
        profile,
        question,
        known=boards_of(dataset.pk, metric),
        kin=kin_of(profile, Dataset.objects.seen_with(dataset), dataset, metric),
        dataset=dataset,
    )
    _record(user, dataset, metric, answer)
    return answer


def _checked(question: Question, task: Task) -> Question:
    """Done here too, as there may be no model to refuse a family that does not exist."""
    return replace(
        question, families=tuple(family_for(task, name).name for name in question.families)
    )


def _answer(
    metric: Metric,
    profile: Profile,
    question: Question,
    *,
    known: Boards,
    kin: Sequence[RelatedDataset],
    dataset: Dataset | None = None,
    families: Mapping[str, str] | None = None,
) -> ServedAdvice:
    relatives = with_boards(kin, metric)
    tables = [known, *(relative.boards for relative in relatives)]
    algorithms = _algorithms(metric.task, tables, dataset, kin)
    settings = settings_of(algorithms, tables)
    if dataset and not all(each.dataset.is_shared for each in kin):
        shared = with_boards([each for each in kin if each.dataset.is_shared], metric)
        usable = settings_of(algorithms, [known, *(relative.boards for relative in shared)])
        settings = _marked_as_borrowed(settings, usable, algorithms, dataset)
    served = advising_model(metric)
    if served is None:
        return ServedAdvice(no_evidence(metric.definition, question), None, settings=settings)
    stored, model = served
    known_families = {name: each.family.name for name, each in algorithms.items()}
    known_families |= families or {}
    ids = dict(Algorithm.objects.shared().filter(task=metric.task).values_list("name", "pk"))
    ids |= {name: each.pk for name, each in algorithms.items()}
    gone = set(model.evidence.candidates) - ids.keys() - known_families.keys()
    retired = Algorithm.objects.retired().filter(pk__in=ids.values())
    gone.update(retired.values_list("name", flat=True))
    advice = advise(
        model,
        profile,
        replace(question, top=None) if gone else question,
        known=known,
        relatives=relatives,
        families=known_families,
        recipes=[each.configuration for each in settings.values() if each.configuration],
        layout=layout_of(dataset) if dataset else None,
        key=dataset.key if dataset else None,
    )
    if gone:
        advice = without_algorithms(advice, gone, question.top)
    advice, neighbour_ids = with_current_neighbours(advice)
    return ServedAdvice(
        _without_borrowed_runs(advice, settings), stored, ids, neighbour_ids, settings
    )


def _marked_as_borrowed(
    settings: Mapping[str, AlgorithmSettings],
    usable: Mapping[str, AlgorithmSettings],
    algorithms: Mapping[str, Algorithm],
    dataset: Dataset,
) -> dict[str, AlgorithmSettings]:
    """A run stores its name and settings on the dataset, and sharing that would publish them."""

    def is_borrowed(name: str, own: AlgorithmSettings) -> bool:
        if algorithms[name].dataset_id not in (None, dataset.pk):
            return True
        return not own.recipe and (name not in usable or usable[name].params != own.params)

    return {name: replace(own, borrowed=is_borrowed(name, own)) for name, own in settings.items()}


def _without_borrowed_runs(
    advice: AdviceDetails, settings: Mapping[str, AlgorithmSettings]
) -> AdviceDetails:
    borrowed = [
        p.name for p in advice.algorithms if p.name in settings and settings[p.name].borrowed
    ]
    if not borrowed:
        return advice
    picks = [replace(p, runnable=False) if p.name in borrowed else p for p in advice.algorithms]
    note = f"Verifying leaves out {listed(borrowed)}. {BORROWED}"
    return replace(advice, algorithms=tuple(picks), notes=(*advice.notes, note))


def _algorithms(
    task: str, tables: Sequence[Boards], dataset: Dataset | None, kin: Sequence[RelatedDataset]
) -> dict[str, Algorithm]:
    """By name: those that have a standing in `tables`, and the registered ones."""
    names = {s.algorithm for boards in tables for board in boards.values() for s in board}
    here = Q(dataset=None) | Q(dataset=dataset)
    elsewhere = Q(dataset__in=[each.dataset for each in kin])
    wanted = (here & Q(runnable=True, built_in=False)) | ((here | elsewhere) & Q(name__in=names))
    found = Algorithm.objects.filter(wanted, task=task).select_related("family")
    # Of namesakes, a registered one stands for the name, and else the dataset's own.
    own = dataset.pk if dataset else None
    ordered = sorted(
        found.prefetch_related("versions"), key=lambda a: (a.runnable, a.dataset_id == own)
    )
    return {algorithm.name: algorithm for algorithm in ordered}


def _record(
    user: User | None, dataset: Dataset | None, metric: Metric, answer: ServedAdvice
) -> None:
    if answer.model is None:
        return
    ids = answer.algorithm_ids
    facts = {
        "user_id": user and user.pk,
        "dataset_id": dataset and dataset.pk,
        "metric_id": metric.pk,
        "method": answer.advice.method,
        "model_id": answer.model.pk,
        "model_version": answer.model.version,
        "families": [pick.name for pick in answer.advice.families],
        # A name that came only with the request has no record, and is not stored.
        "algorithm_ids": [ids[pick.name] for pick in answer.advice.algorithms if pick.name in ids],
    }
    digest = hashlib.sha256(repr(facts).encode()).hexdigest()
    if Recommendation.objects.filter(digest=digest).exists():
        return
    try:
        with transaction.atomic():
            Recommendation.objects.create(digest=digest, **facts)
    except DatabaseError as error:  # a full disk, or a race: the advice is good all the same
        logger.warning("A recommendation was given but not recorded: %s", error)
