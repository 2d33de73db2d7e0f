"""The buttons of a group's page: build, promote, add a snapshot, and ask for challengers."""

from dataclasses import replace

from django.contrib import messages
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from autogrd_kb.datasets.details import Details
from autogrd_kb.datasets.intake import add_table
from autogrd_kb.datasets.tables import options_of
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.groups import promotions
from autogrd_kb.groups.builds import newest_snapshot, start_group_fit
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.predictions import open_predictions
from autogrd_kb.groups.watch import set_challenger_mode
from autogrd_kb.portal.access import Request, action, page, visible_dataset
from autogrd_kb.portal.drafts import sent_file
from autogrd_kb.portal.forms.fits import FitForm
from autogrd_kb.portal.forms.queries import GroupQueryForm
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError


def named_group(request: Request) -> Group:
    return Group.named(request.user, GroupQueryForm(request).chosen.get("name", ""))


@action
def build(request: Request) -> HttpResponseBase:
    group = named_group(request)
    stated = {}
    if newest := newest_snapshot(group):
        form = FitForm(request.POST, request.FILES, newest)
        if form.errors:
            raise InputError(" ".join(f"{form[n].label}: {e[0]}" for n, e in form.errors.items()))
        stated = {name: value for name, value in form.cleaned_data.items() if value}
    return redirect("portal:fit", start_group_fit(request.user, group, **stated).pk)


@action
def promote(request: Request, pk: int) -> HttpResponseBase:
    fitted = get_object_or_404(FittedModel.objects.visible_to(request.user), pk=pk)
    promotions.promote(request.user, fitted, request.POST.get("reason", ""))
    messages.success(request, f"Model {pk} is now in use.")
    return redirect(reverse("portal:group", query={"name": fitted.dataset.group_name}))


@action
def ask_for_challengers(request: Request) -> None:
    set_challenger_mode(request.user, named_group(request), request.POST.get("challengers", ""))
    messages.success(request, "Saved.")


@action
def add_snapshot(request: Request) -> None:
    """It has the newest snapshot's target and visibility, and its own spelling."""
    group = named_group(request)
    newest = newest_snapshot(group)
    if newest is None or not newest.has_file:
        raise InputError("The group has no uploaded table to take the target from. Add one first.")
    known = options_of(newest)
    roles = ("task", "positive_class", "time_column", "group_column", "split", "column_types")
    options = replace(ReadOptions(target=newest.target), **{n: getattr(known, n) for n in roles})
    details = Details(group=group.name, visibility=newest.visibility)
    added = add_table(request.user, sent_file(request), options, details)
    messages.success(request, f"Added {added.dataset}.")


@page
def predictions(request: Request, pk: int) -> HttpResponseBase:
    file, name = open_predictions(request.user, visible_dataset(request, pk))
    return FileResponse(file, as_attachment=True, filename=name)
