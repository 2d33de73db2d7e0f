"""Settings for both modes, from the environment variables that docs/operations.md lists."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONCE, NONE, SELF, UNSAFE_INLINE

from autogrd_kb.accounts.settings import *  # noqa: F403
from autogrd_kb.api.settings import *  # noqa: F403
from autogrd_kb.jobs.logs import add_ids
from autogrd_kb.operations.address import LOOPBACK, host_name, public_url
from autogrd_kb.operations.data_folder import data_folder, stored_secret_key
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

DATA_DIR = data_folder()
TEAM_MODE = bool(os.environ.get("DATABASE_URL"))
REDIS_URL = os.environ.get("REDIS_URL", "")
REDIS_CA_FILE = os.environ.get("AUTOGRD_REDIS_CA_FILE", "")

# Applications

INSTALLED_APPS = [
    "autogrd_kb.accounts",
    "autogrd_kb.jobs",
    "autogrd_kb.datasets",
    "autogrd_kb.fit_cache",
    "autogrd_kb.evaluations",
    "autogrd_kb.advice",
    "autogrd_kb.imports",
    "autogrd_kb.fits",
    "autogrd_kb.groups",
    "autogrd_kb.webhooks",
    "autogrd_kb.api",
    "autogrd_kb.portal",
    "autogrd_kb.operations",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "csp",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "autogrd_kb.operations.middleware.answer_probes",
    "autogrd_kb.operations.middleware.see_through_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "autogrd_kb.operations.middleware.log_requests",
    "csp.middleware.CSPMiddleware",
    "autogrd_kb.operations.middleware.explain_outages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
ROOT_URLCONF = "autogrd_kb.urls"
WSGI_APPLICATION = "autogrd_kb.wsgi.application"
TIME_ZONE = "UTC"
USE_I18N = False

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any]
if TEAM_MODE:
    if not os.environ["DATABASE_URL"].startswith(("postgres://", "postgresql://")):
        raise InputError(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST/DATABASE. "
            "Leave it unset for the embedded mode."
        )
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True  # PgBouncer loses them
    # Keepalives notice a machine that has vanished, and operations/postgres.py a frozen server.
    _patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5}
    DATABASES["default"]["OPTIONS"] = _patience | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "knowledge-base.sqlite3",
            "CONN_MAX_AGE": 600,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL",
                # A transaction that starts as a reader cannot wait its turn to write: it fails.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
        }
    }

# Files

FIT_CACHE_BYTES = Limits.from_environment().fit_cache_bytes
MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "autogrd_kb.operations.storage.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("AUTOGRD_S3_BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "autogrd_kb.operations.bucket.BucketStorage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": os.environ.get("AUTOGRD_S3_ENDPOINT") or None,
        },
    }
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the installed packages: nothing to collect

# Security

SECRET_KEY = os.environ.get("AUTOGRD_SECRET_KEY") or stored_secret_key(DATA_DIR)
AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

PUBLIC_URL = public_url(_url) if (_url := os.environ.get("AUTOGRD_URL")) else ""
_hosts = os.environ.get("AUTOGRD_ALLOWED_HOSTS", "").replace(",", " ").split()
if PUBLIC_URL:
    _hosts.append(urlsplit(PUBLIC_URL).netloc)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
ALLOWED_HOSTS = [*LOOPBACK, *map(host_name, _hosts)]
WEBHOOK_HOSTS = os.environ.get("AUTOGRD_WEBHOOK_HOSTS", "").lower().replace(",", " ").split()

# A team's server is behind TLS unless its address says otherwise.
if PUBLIC_URL.startswith("https:") or (TEAM_MODE and not PUBLIC_URL):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "style-src-attr": [UNSAFE_INLINE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Logs: one JSON object a line, on standard error

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message", "process"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": True,
        }
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "json", "filters": [add_ids]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # Each reply already has a line of ours, so Django's is wanted only for its traceback.
        "django.request": {"filters": [lambda record: bool(record.exc_info)]},
        "autogrd_kb": {"level": os.environ.get("AUTOGRD_LOG_LEVEL", "INFO").upper()},
    },
}
