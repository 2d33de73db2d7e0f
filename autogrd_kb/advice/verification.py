"""Ask the workers to run algorithms on stored datasets."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.advice.code import recipe_for
from autogrd_kb.advice.recommendations import BORROWED, recommend
from autogrd_kb.datasets.errors import require_ready
from autogrd_kb.datasets.files import require_file
from autogrd_kb.datasets.models import Dataset, DatasetStatus, Visibility
from autogrd_kb.evaluations.algorithms import algorithm_named
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Source
from autogrd_kb.jobs.control import require_room
from autogrd_kb.jobs.models import Job, JobKind
from autogrd_kb.jobs.queue import enqueue
from ranking.advice.advice import Question
from ranking.results.result import canonical_params
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.errors import InputError

DEFAULT_TOP = 3

Params = Mapping[str, Any]


def verify(
    user: User | None,
    dataset: Dataset,
    top: int = DEFAULT_TOP,
    metric: str | None = None,
    question: Question | None = None,
) -> Job:
    """Run the best `top` of the recommended algorithms that can be run, as they are advised."""
    _require_runnable(user, dataset)
    if top < 1:
        raise InputError("Verify at least one algorithm.")
    answer = recommend(user, dataset, metric, replace(question or Question(), top=None))
    names = [pick.name for pick in answer.advice.algorithms if pick.runnable][:top]
    if not names:
        raise InputError(
            "None of the recommended algorithms is in the catalogue, so there is nothing to "
            "verify yet. Run the whole catalogue on this dataset, or name algorithms to run."
        )
    require_room(user)
    built = {name: each.params for name, each in answer.settings.items() if each.configuration}
    return _queue(
        user, dataset, {answer.algorithm_ids[name]: built.get(name, {}) for name in names}
    )


def run_algorithms(user: User | None, dataset: Dataset, names: Sequence[str] | None = None) -> Job:
    """Run these algorithms, or the whole catalogue. Those already run there are skipped.

    A registered recipe runs in its newest version, and a library with the settings that did best
    on this dataset or its relatives.
    """
    _require_runnable(user, dataset)
    runnable = Algorithm.objects.known_on(dataset).filter(runnable=True)
    by_key = {each.key: each for each in runnable.prefetch_related("versions")}
    wanted: dict[int, Params] = {}
    for name in names or [each.name for each in by_key.values() if each.built_in]:
        if algorithm := by_key.get(name_key(name)):
            wanted[algorithm.pk] = _newest(algorithm)
        elif (algorithm := algorithm_named(dataset, name)) and (
            setting := recommend(user, dataset).settings.get(algorithm.name)
        ):
            if setting.borrowed:
                raise InputError(
                    f"{algorithm.name} is not run with the advised settings. {BORROWED}"
                )
            recipe_for(algorithm, setting.params)  # or say why it cannot be built
            wanted[algorithm.pk] = setting.params
        else:
            raise InputError(
                f"{name!r} is not in the {dataset.task} catalogue. "
                f"Use one of: {', '.join(each.name for each in by_key.values())}."
            )
    require_room(user)
    return _queue(user, dataset, wanted)


@transaction.atomic
def fill_in(user: User | None, name: str) -> list[Job]:
    """Run one algorithm on every dataset of the team's that has its file and lacks the result."""
    require_contributor(user)
    algorithms = list(Algorithm.objects.shared().filter(key=name_key(name), runnable=True))
    if not algorithms:
        raise InputError(f"{name!r} is not in the catalogue, so the workers cannot run it.")
    shared = Q(visibility=Visibility.TEAM)
    stored = Dataset.objects.filter(shared | Q(owner=user) if user else shared).exclude(file="")
    work = []
    for algorithm in algorithms:
        params = _newest(algorithm)
        runs = Evaluation.objects.live().filter(
            algorithm=algorithm, source=Source.RUNNER, params=canonical_params(params)
        )
        lacking = stored.filter(
            ~Exists(runs.filter(dataset=OuterRef("pk"))),
            task=algorithm.task,
            status=DatasetStatus.READY,
        )
        work += [(dataset, {algorithm.pk: params}) for dataset in lacking.order_by("pk")]
    require_room(user, len(work))
    return [_queue(user, dataset, wanted) for dataset, wanted in work]


def _newest(algorithm: Algorithm) -> Params:
    return version.parameters if (version := algorithm.newest) else {}


def _require_runnable(user: User | None, dataset: Dataset) -> None:
    require_contributor(user)
    require_ready(dataset)
    require_file(dataset)


def _queue(user: User | None, dataset: Dataset, wanted: Mapping[int, Params]) -> Job:
    """`wanted` has each algorithm's parameters, by its id."""
    # As text: PostgreSQL's JSON takes no NUL, and would rewrite the numbers.
    params = {str(pk): canonical_params(own) for pk, own in wanted.items() if own}
    payload = {"algorithm_ids": list(wanted), "params": params}
    # A second click, or a client's retry, joins the job that is waiting.
    key = f"{dataset.pk}:{hashlib.sha256(repr(payload).encode()).hexdigest()[:16]}"
    return enqueue(JobKind.EVALUATE, dataset=dataset, owner=user, payload=payload, key=key)
