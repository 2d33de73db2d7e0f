"""The real settings, as tests inside this process need them."""

from autogrd_kb.settings import *  # noqa: F403

SECURE_SSL_REDIRECT = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow
WHITENOISE_AUTOREFRESH = True  # or every test client would list the static files anew
