"""Logging in, with a limit on guesses. The portal and the admin site share this form."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.utils import timezone

from autogrd_kb.accounts.models import LoginFailure

WINDOW_MINUTES = 15
# A whole office, or everyone behind a proxy, shares one address.
PEOPLE_PER_ADDRESS = 20


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if settings.SIGN_ON and not settings.PASSWORDS:
            said = f"Passwords are switched off. Log in with {settings.SIGN_ON.name}, at /login/."
            raise ValidationError(said, "switched_off")
        username = LoginFailure.key(self.cleaned_data.get("username", ""))
        address = self.request.META.get("REMOTE_ADDR", "") if self.request else ""
        since = timezone.now() - timedelta(minutes=WINDOW_MINUTES)
        recent = LoginFailure.objects.filter(created_at__gte=since)
        allowed = settings.LOGIN_FAILURES_ALLOWED
        if (
            recent.filter(username=username).count() >= allowed
            or recent.filter(address=address).count() >= allowed * PEOPLE_PER_ADDRESS
        ):
            raise ValidationError(
                f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.", "throttled"
            )
        try:
            return super().clean()
        except ValidationError:
            LoginFailure.objects.filter(created_at__lt=since).delete()
            LoginFailure.objects.create(username=username, address=address)
            raise


class AdminLoginForm(LoginForm, AdminAuthenticationForm):
    pass
