"""Releases 1.0 and 1.1 showed everyone the exception that a job crashed with."""

import re
from typing import Any

from django.db import migrations

_EXCEPTION = re.compile(r"(_?[A-Z]\w*|error): ")
_CRASHED = "The job met an unexpected error. An admin can read it on the Jobs page."


def keep_exceptions_for_admins(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs.Job").objects
    for error in set(jobs.exclude(error="").values_list("error", flat=True)):
        if _EXCEPTION.match(error):
            jobs.filter(error=error).update(error=_CRASHED, exception=error)
            for model in ("datasets.Dataset", "fits.FittedModel", "fits.Prediction"):
                apps.get_model(model).objects.filter(error=error).update(error=_CRASHED)
    jobs.exclude(state="running").update(stage="")  # it may name an algorithm


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_exception"), ("fits", "0001_initial")]
    operations = [migrations.RunPython(keep_exceptions_for_admins)]
