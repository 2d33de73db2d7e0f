"""The team's own pipelines: the list, and registering one from its JSON."""

import json
from typing import Any

from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.evaluations.models import Algorithm, RecipeVersion
from autogrd_kb.evaluations.recipes import RecipeNameInUse, register, update_recipe
from autogrd_kb.portal.access import Request, action, form_page, page
from autogrd_kb.portal.forms.errors import errors_shown_on
from autogrd_kb.portal.forms.recipes import RecipeChangesForm, RecipeForm
from autogrd_kb.portal.lists import ids_in, paged
from ranking.vocabulary.errors import InputError


@page
def listing(request: Request) -> HttpResponseBase:
    visible = Algorithm.objects.visible_to(request.user).select_related("family", "dataset")
    dated = visible.annotate(number=Max("versions__number"), changed=Max("versions__created_at"))
    shown = paged(request, dated.filter(number__isnull=False).order_by("-changed"))
    return render(request, "portal/recipes.html", {"page": shown})


@form_page
def new(request: Request) -> HttpResponseBase:
    require_contributor(request.user)
    form = RecipeForm(request.POST, request.user, initial=_starting_point(request))
    if form.is_valid():
        stated = {name: value for name, value in form.cleaned_data.items() if value}
        name, recipe = stated.pop("name"), stated.pop("recipe", {})
        with errors_shown_on(form):
            try:
                version, created = register(request.user, name, recipe, **stated)
            except RecipeNameInUse as question:
                form.add_error("new_version", f"{question.advice}.")
            else:
                said = "Registered as" if created else "This is already"
                messages.success(request, f"{said} version {version.number}.")
                return redirect("portal:algorithm", version.algorithm_id)
    return render(request, "portal/recipe_new.html", {"form": form, "tab": "portal:recipes"})


@action
def change(request: Request, pk: int) -> None:
    algorithm = get_object_or_404(Algorithm.objects.visible_to(request.user), pk=pk)
    form = RecipeChangesForm(request.POST)
    if not form.is_valid():
        raise InputError("A description is plain text.")
    update_recipe(request.user, algorithm, **form.cleaned_data)
    messages.success(request, "Saved the recipe.")


def _starting_point(request: Request) -> dict[str, Any]:
    visible = RecipeVersion.objects.filter(algorithm__in=Algorithm.objects.visible_to(request.user))
    if not (version := visible.filter(pk__in=ids_in(request.GET, "from")).first()):
        return {}
    algorithm = version.algorithm
    shown = {"recipe": json.dumps(version.recipe, indent=2), "dataset": algorithm.dataset_id}
    return shown | {"name": algorithm.name, "description": algorithm.description}
