"""Algorithms by any of their names, and who may know of each.

A name that is first used on a private dataset exists on that dataset alone. So it fixes no family
and no spelling for the team, and nobody can find it by a guess.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Q

from autogrd_kb.accounts import references
from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, Visibility
from autogrd_kb.evaluations.models import (
    Algorithm,
    Evaluation,
    Family,
    RecipeVersion,
    StoredStanding,
)
from autogrd_kb.evaluations.signals import recipe_copies_wanted
from ranking.vocabulary.algorithms import name_key, recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import OTHER
from ranking.vocabulary.limits import Limits
from ranking.vocabulary.tasks import Task


class AlgorithmIndex:
    """One task's algorithms. A `scope` is a private dataset's id, or None for the team."""

    def __init__(self, task: Task, user: User | None = None) -> None:
        self.task, self._user = task, user
        self.new: list[Algorithm] = []
        self._load()

    def find(self, name: str, scope: int | None = None) -> Algorithm | None:
        known = recognise(name, self.task)
        for key in map(name_key, (name, known.name) if known else (name,)):
            if found := self._by_key[scope].get(key) or self._by_key[None].get(key):
                return found
        return None

    def draft(
        self, name: str, family: str | None, scope: int | None = None, default: str | None = None
    ) -> Algorithm:
        """An unsaved record. `family`, a slug, is needed unless it is famous or has a `default`."""
        if known := recognise(name, self.task):
            name, family = known.name, family or known.family
        key = name_key(name)
        if not (family := family or self._own_families.get(key, default)):
            choices = ", ".join(self._families)
            raise InputError(f"{name!r} is a new algorithm. Give its family, one of: {choices}.")
        return Algorithm(
            task=self.task.value,
            name=name,
            key=key,
            family=self.family(family),
            dataset_id=scope,
        )

    def family(self, slug: str) -> Family:
        """Regression's "other" is not among the paper's, and is stored when first needed."""
        if slug == OTHER.name and slug not in self._families:
            self._families[slug], _ = Family.objects.get_or_create(
                {"title": OTHER.title}, task=self.task.value, name=slug
            )
        return self._families[slug]

    def add(self, draft: Algorithm) -> Algorithm:
        """Save it, unless someone else has just added the same name."""
        if not self.new:
            _lock_names()
            self._load()
        if found := self.find(draft.name, draft.dataset_id):
            return found
        named = self._by_key[draft.dataset_id]
        if len(named) >= (limit := Limits.from_environment().algorithms):
            raise InputError(
                f"There are already {limit:,} names of {self.task} algorithms, which is the limit. "
                "Send a sweep under one name, with each trial's params, or raise "
                "AUTOGRD_MAX_ALGORITHMS."
            )
        draft.save()
        named[draft.key] = draft
        self.new.append(draft)
        return draft

    def _load(self) -> None:
        stored = Algorithm.objects.filter(task=self.task.value).select_related("family")
        self._by_key: dict[int | None, dict[str, Algorithm]] = defaultdict(dict)
        for algorithm in stored.visible_to(self._user).order_by():
            named = self._by_key[algorithm.dataset_id]
            named[algorithm.key] = algorithm
            for alias in algorithm.aliases:
                named.setdefault(name_key(alias), algorithm)

    @cached_property
    def _families(self) -> dict[str, Family]:
        return {family.name: family for family in Family.objects.filter(task=self.task.value)}

    @cached_property
    def _own_families(self) -> dict[str, str]:
        """Of the names on the user's private datasets, so that a family is given only once."""
        own = Algorithm.objects.filter(task=self.task.value, dataset__owner=self._user)
        return dict(own.exclude(dataset=None).values_list("key", "family__name"))


def scope_of(dataset: Dataset) -> int | None:
    return None if dataset.is_shared else dataset.pk


def algorithm_named(dataset: Dataset, name: str) -> Algorithm | None:
    return AlgorithmIndex(Task(dataset.task)).find(name, scope_of(dataset))


def follow_visibility(dataset: Dataset, **kwargs: object) -> None:
    if dataset.is_shared:
        _publish(dataset)
    else:
        hide_unshared_names()


def follow_deletion(instance: Dataset, **kwargs: object) -> None:
    if instance.is_shared and not instance.is_starter:
        hide_unshared_names()


def hide_unshared_names() -> None:
    """A name that no shared dataset uses passes to the private ones that do, if there are any.

    So does a recipe, if it was registered only for datasets that are now private. A model that
    tried a recipe holds it in its file and its code, and so counts as a use.
    """
    _lock_names()
    used = Evaluation.objects.filter(algorithm=OuterRef("pk"), dataset__visibility=Visibility.TEAM)
    offered = RecipeVersion.objects.filter(algorithm=OuterRef("pk")).exclude(
        dataset__visibility=Visibility.PRIVATE
    )
    for shared in Algorithm.objects.shared().filter(
        ~Exists(used), ~Exists(offered), built_in=False
    ):
        hiding = _hiding_its_copies(shared)
        if not all(hiding):
            continue
        users = Dataset.objects.filter(
            Q(pk__in=shared.evaluations.values("dataset"))
            | Q(pk__in=shared.versions.values("dataset"))
            | Q(pk__in=[dataset.pk for datasets in hiding for dataset in datasets])
        )
        if copies := [_hand_to(dataset, shared) for dataset in users.order_by("pk")]:
            references.merge(shared, copies[0])
        else:
            shared.delete()


def _hiding_its_copies(shared: Algorithm) -> list[list[Dataset]]:
    answers: Any = recipe_copies_wanted.send(Algorithm, algorithm=shared) if shared.newest else []
    return [datasets for _, copies in answers for datasets in copies]


def _hand_to(dataset: Dataset, shared: Algorithm) -> Algorithm:
    """The private dataset's own copy of the algorithm, which takes over its results."""
    kept = ("name", "family", "aliases", "description", "runnable")
    own, is_new = dataset.own_algorithms.get_or_create(
        task=shared.task, key=shared.key, defaults={name: getattr(shared, name) for name in kept}
    )
    for version in shared.versions.all() if is_new else ():
        version.pk, version.algorithm, version.dataset = None, own, dataset
        version.save()
    _move_results(dataset, shared, own)
    return own


def _publish(dataset: Dataset) -> None:
    _lock_names()
    for own in dataset.own_algorithms.all():
        shared = Algorithm.objects.shared().filter(task=own.task, key=own.key).first()
        if shared and _recipes_of(own) <= _recipes_of(shared):
            _move_results(dataset, own, shared)
            references.merge(own, shared)
            continue
        if shared:  # two recipes of one name are not one algorithm
            own.name = f"{own.name[:150]} (dataset {dataset.pk})"
        own.key, own.dataset = name_key(own.name), None
        own.save()


def _recipes_of(algorithm: Algorithm) -> set[tuple[int, str]]:
    return set(algorithm.versions.values_list("number", "text"))


def _move_results(dataset: Dataset, old: Algorithm, new: Algorithm) -> None:
    for model in (Evaluation, StoredStanding):
        model.objects.filter(dataset=dataset, algorithm=old).update(algorithm=new)


def _lock_names() -> None:
    """One lock for all names: two lists that add the same ones in two orders cannot deadlock."""
    Family.objects.select_for_update(no_key=True).first()
