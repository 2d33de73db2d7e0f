"""Tokens, webhooks, invitations and roles."""

from typing import Any

from django import forms

from autogrd_kb.accounts.models import Role, Scope
from autogrd_kb.webhooks.models import NAME_LENGTH, Form, WebhookEvent


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "My laptop"}))
    scope = forms.ChoiceField(label="Access", choices=Scope, initial=Scope.WRITE)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), ("", "Never")],
        coerce=int,
        empty_value=None,
        initial=365,
        required=False,
    )


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", widget=forms.URLInput({"placeholder": "https://"}))
    name = forms.CharField(
        max_length=NAME_LENGTH, required=False, help_text="To know it by, such as its channel."
    )
    events = forms.MultipleChoiceField(
        label="Tell it when",
        choices=WebhookEvent,
        initial=WebhookEvent.values,
        widget=forms.CheckboxSelectMultiple,
    )
    form = forms.TypedChoiceField(
        label="Format", choices=[("", "Detect"), *Form.choices], empty_value=None, required=False
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role, initial=Role.CONTRIBUTOR)


class InvitationForm(RoleForm):
    note = forms.CharField(label="For whom", max_length=200, required=False)


def _new_password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


class JoinForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "username"}))
    password = _new_password("Password", "At least 8 characters, and not a common one.")
    again = _new_password("Password again")

    def clean(self) -> dict[str, Any]:
        stated = self.cleaned_data
        if "again" in stated and stated.get("password") != stated["again"]:
            self.add_error("again", "The two passwords differ.")
        return stated
