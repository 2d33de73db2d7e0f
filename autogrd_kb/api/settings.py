"""Settings of the API and of logging in. The project's settings take them all in."""

import os

LOGIN_URL = "/login/"

# Each of these is far above what a person or a pipeline does.
API_REQUESTS_PER_MINUTE = int(os.environ.get("AUTOGRD_API_REQUESTS_PER_MINUTE", 30_000))
LOGIN_FAILURES_ALLOWED = int(os.environ.get("AUTOGRD_LOGIN_FAILURES_ALLOWED", 10))
MAX_QUEUED_JOBS = int(os.environ.get("AUTOGRD_MAX_QUEUED_JOBS", 2_000))

RETRAIN_DELAY_SECONDS = float(os.environ.get("AUTOGRD_RETRAIN_DELAY_SECONDS", 2))

FILTERS_EMPTY_CHOICE_LABEL = "Any"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "autogrd_kb.api.access.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["autogrd_kb.api.access.RoleAndScope"],
    "DEFAULT_THROTTLE_CLASSES": ["autogrd_kb.api.access.RequestsPerMinute"],
    "DEFAULT_PARSER_CLASSES": ["autogrd_kb.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "autogrd_kb.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "autogrd_kb.api.schema.SchemaWithErrors",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "autogrd_kb.api.errors.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "AutoGRD KB",
    "DESCRIPTION": "A team's shared memory of which algorithms work on which tables.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # Without the default hook, choices are written in place: several fields share only a name.
    "POSTPROCESSING_HOOKS": ["autogrd_kb.api.schema.blank_forms"],
}
