"""A team's own pipelines, kept as data and in versions."""

import json
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.revisions import note_change, retrain
from autogrd_kb.evaluations import derived
from autogrd_kb.evaluations.algorithms import AlgorithmIndex, scope_of
from autogrd_kb.evaluations.checks import checked_name, checked_note
from autogrd_kb.evaluations.models import Algorithm, RecipeVersion
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json, recipe_to_show
from ranking.catalogue.custom.description import describe
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.families import family_for
from ranking.vocabulary.tasks import Task


class RecipeNameInUse(InputError):
    """The name stands for someone else's work, and the caller has not confirmed a new version."""

    def __init__(self, cause: str) -> None:
        self.advice = f"{cause}. Give yours another name, or confirm that it is a new version"
        super().__init__(f"{self.advice} with new_version=True (--new-version in a terminal).")


def register(
    user: User | None,
    name: str,
    sent: Any,
    *,
    task: str | None = None,
    family: str | None = None,
    description: str = "",
    dataset: Dataset | None = None,
    new_version: bool = False,
) -> tuple[RecipeVersion, bool]:
    """The recipe's version, and whether it is new. A private `dataset` keeps it to itself.

    `new_version` confirms that it is to follow someone else's work under that name.
    """
    require_contributor(user)
    name, description = checked_name("name", name), checked_note(description)
    recipe = recipe_from_json(sent)
    found = describe(recipe.model)
    chosen = _task(found.task, task, dataset.task if dataset else None)
    slug = family_for(chosen, family).name if family else found.family
    text = json.dumps(recipe_to_json(recipe))

    with transaction.atomic():
        if dataset:  # as it is now, and as it stays until the recipe is stored
            dataset = derived.lock(Dataset.objects.filter(pk=dataset.pk)).get(dataset.pk, dataset)
        scope = scope_of(dataset) if dataset else None
        known = AlgorithmIndex(chosen, user)
        algorithm = _algorithm(known, name, slug, scope)
        newest = algorithm.versions.first()
        if newest and newest.text == text:
            if description and algorithm.can_be_changed_by(user):
                update_recipe(user, algorithm, description=description)
            return newest, False
        if user and not new_version:
            _require_own_name(user, algorithm)
        version = algorithm.versions.create(
            number=newest.number + 1 if newest else 1,
            text=text,
            packages=list(recipe.packages),
            author=user,
            dataset=dataset,
        )
        # What was read from the last version follows the new one. What a person chose stays.
        before = describe(recipe_to_show(newest.recipe).model) if newest else None
        if description or not before or algorithm.description == before.summary:
            algorithm.description = description or found.summary
        if slug and before and (family or algorithm.family.name == before.family):
            algorithm.family = known.family(slug)
        algorithm.runnable = True
        algorithm.save(update_fields=["runnable", "description", "family"])
        detail = f"Version {version.number}"
        audit.record(user, Action.RECIPE_REGISTERED, algorithm, detail, dataset_id=scope)
        _renew_advice(algorithm)
    return version, True


@transaction.atomic
def update_recipe(
    user: User | None,
    algorithm: Algorithm,
    *,
    description: str | None = None,
    retired: bool | None = None,
) -> Algorithm:
    """Change a recipe's description, retire it, or bring it back."""
    if not algorithm.can_be_changed_by(user):
        raise PermissionDenied("Only a recipe's author, or an admin, can change or retire it.")
    if algorithm.built_in or (retired and algorithm.newest is None):
        raise InputError(f"{algorithm.name!r} is not a registered recipe.")
    changes = []
    if description is not None and checked_note(description) != algorithm.description:
        algorithm.description = checked_note(description)
        algorithm.save(update_fields=["description"])
        changes.append("description edited")
    if retired is not None and retired != algorithm.retired:
        algorithm.runnable = not retired
        algorithm.save(update_fields=["runnable"])
        changes.append("retired" if retired else "brought back")
    if changes:
        detail, scope = ", ".join(changes).capitalize(), algorithm.dataset_id
        audit.record(user, Action.ALGORITHM_CHANGED, algorithm, detail, dataset_id=scope)
        _renew_advice(algorithm)
    return algorithm


def version_of(algorithm: Algorithm, params: Mapping[str, Any]) -> RecipeVersion | None:
    """The version that a run with these parameters used. Without any, it is the newest."""
    number = params.get(RecipeVersion.PARAMETER)
    if params and not (type(number) is int and len(params) == 1):
        return None
    return next((each for each in algorithm.versions.all() if number in (None, each.number)), None)


def _renew_advice(algorithm: Algorithm) -> None:
    if algorithm.dataset:
        note_change(algorithm.dataset)
    else:
        retrain(algorithm.task)


def _require_own_name(user: User, algorithm: Algorithm) -> None:
    if newest := algorithm.newest:
        if newest.author == user:
            return
        cause = f"is a recipe of {newest.author or 'the team'}'s, at version {newest.number}"
    elif algorithm.evaluations.visible_to(user).live().exclude(submitter=user).exists():
        cause = "already has other people's results"
    else:
        return
    raise RecipeNameInUse(f"{algorithm.name!r} {cause}")


def _task(*stated: str | None) -> Task:
    tasks = {Task(task) for task in stated if task}
    if len(tasks) > 1:
        raise InputError("The recipe's last step is for another task than the one that is named.")
    if not tasks:
        raise InputError("Give the task, since the recipe's last step does not tell it.")
    return tasks.pop()


def _algorithm(
    known: AlgorithmIndex, name: str, family: str | None, scope: int | None
) -> Algorithm:
    """Its record, locked, so that two versions cannot take one number."""
    found = known.find(name, scope)
    if recognise(name, known.task) or (found and found.built_in):
        raise InputError(
            f"{name!r} names a library's algorithm or a catalogue entry, and results describe that "
            f"one. Give the recipe a name of its own, such as 'our-{name}'."
        )
    if found and found.dataset_id != scope:
        raise InputError(f"The whole team uses the name {name!r}. Give a private recipe another.")
    found = found or known.add(known.draft(name, family, scope))
    return Algorithm.objects.select_for_update(no_key=True).get(pk=found.pk)
