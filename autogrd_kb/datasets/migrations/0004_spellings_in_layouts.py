"""Release 1.0 kept one decimal mark for a table, and date formats only in its loader's code."""

import re
from typing import Any

from django.db import migrations

_KEPT = ("target", "time_column", "group_column", "loader")


def add_spellings(apps: Any, schema_editor: Any) -> None:
    datasets = apps.get_model("datasets", "Dataset").objects
    for pk, old in list(datasets.values_list("pk", "layout")):
        if old and "features" not in old:
            datasets.filter(pk=pk).update(layout=_with_spellings(old))


def _with_spellings(old: dict[str, Any]) -> dict[str, Any]:
    formats = dict.fromkeys(re.findall(r"format='(%[^']*)'", old["loader"]))
    order = "%d.%m" if old["day_first"] else "%m.%d"
    ordered = sorted(formats, key=lambda form: not re.match(order, form))
    kinds = {
        "numbers": {"kind": "number", "decimal": old["decimal"]},
        "levels": {"kind": "level"},
        "dates": {"kind": "date", "formats": [form.replace("%Z", "%z") for form in ordered]},
    }
    features = {name: spelling for kind, spelling in kinds.items() for name in old[kind]}
    time = old["time_column"]
    return {key: old[key] for key in _KEPT} | {
        "features": list(features.items()),
        "index_spelling": features.get(time) if time else kinds["levels"],
    }


class Migration(migrations.Migration):
    dependencies = [("datasets", "0003_date_visibility_changes")]
    operations = [migrations.RunPython(add_spellings, migrations.RunPython.noop)]
