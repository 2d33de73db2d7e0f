import re
from functools import partial

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_delete
from django.http import request

from autogrd_kb.operations.sqlite import ignore_case_beyond_ascii
from autogrd_kb.operations.stored_files import delete_with_record, file_fields

_HOST = re.compile(r"([a-z0-9._-]+|\[[a-f0-9]*:[a-f0-9.:]+\])(?::([0-9]+))?")


class OperationsConfig(AppConfig):
    name = "autogrd_kb.operations"

    def ready(self) -> None:
        # A signal, since most records with a file go by cascade, when their dataset is deleted.
        for field in file_fields():
            post_delete.connect(partial(delete_with_record, field), field.model, weak=False)
        ignore_case_beyond_ascii()
        if settings.TEAM_MODE:
            from psycopg2.extensions import set_wait_callback

            from autogrd_kb.operations.postgres import wait_while_alive

            set_wait_callback(wait_while_alive)
        # Browsers and container networks allow "_" in a name. ALLOWED_HOSTS still decides.
        request.host_validation_re = _HOST
