"""Getting in: by password, by invitation, or through the company's provider."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from autogrd_kb.accounts import provider
from autogrd_kb.accounts.forms import LoginForm
from autogrd_kb.accounts.people import accept_invitation, find_invitation
from autogrd_kb.accounts.settings import PASSWORD_BACKEND, SIGN_ON_BACKEND
from autogrd_kb.accounts.sign_on import link, sign_on
from autogrd_kb.portal.access import Request, action, own_address
from autogrd_kb.portal.forms.accounts import JoinForm
from autogrd_kb.portal.forms.errors import errors_shown_on
from ranking.vocabulary.errors import InputError

_NEXT, _LINKING = "sign_on_next", "sign_on_linking"

log_in = LoginView.as_view(
    template_name="portal/login.html",
    authentication_form=LoginForm,
    next_page="portal:home",
    redirect_authenticated_user=True,
)
log_out = LogoutView.as_view(next_page="portal:login")


@never_cache
@sensitive_post_parameters()
def join(request: HttpRequest, secret: str) -> HttpResponseBase:
    invitation = find_invitation(secret)
    if invitation is None:
        return render(request, "portal/join.html", status=404)
    form = JoinForm(request.POST or None)
    if form.is_valid():
        stated = form.cleaned_data
        with errors_shown_on(form):
            user = accept_invitation(secret, stated["username"], stated["password"])
            auth.login(request, user, PASSWORD_BACKEND)
            return redirect("portal:home")
    return render(request, "portal/join.html", {"form": form, "invitation": invitation})


@never_cache
def to_provider(request: HttpRequest) -> HttpResponseBase:
    request.session[_NEXT] = own_address(request, request.GET.get("next", ""))
    request.session[_LINKING] = False
    try:
        return redirect(provider.authorization_url(request, _callback(request)))
    except InputError as error:
        return _refused(request, error)


@action
def link_account(request: Request) -> HttpResponseBase:
    address = provider.authorization_url(request, _callback(request))
    request.session[_LINKING] = True
    response = render(request, "portal/to_provider.html", {"address": address})
    response["Refresh"] = f"0; url={address}"  # the page's policy lets no form redirect elsewhere
    return response


@never_cache
def from_provider(request: Any) -> HttpResponseBase:
    linking = request.session.pop(_LINKING, False) and request.user.is_authenticated
    destination = request.session.pop(_NEXT, "/")
    try:
        claims = provider.claims_from(request)
        user = link(request.user, claims) if linking else sign_on(claims)
    except InputError as error:
        return _refused(request, error)
    if linking:
        messages.success(request, f"You can now log in with {provider.configured().name}.")
        return redirect("portal:password")
    auth.login(request, user, SIGN_ON_BACKEND)
    return redirect(destination)


def _callback(request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("portal:sign-on-callback"))


def _refused(request: HttpRequest, error: InputError) -> HttpResponseBase:
    messages.error(request, str(error))
    return redirect("portal:password" if request.user.is_authenticated else "portal:login")
