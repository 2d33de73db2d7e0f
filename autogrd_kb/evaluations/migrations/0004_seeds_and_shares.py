"""Keep what rebuilding needs, and restore the 1.0 that earlier releases stored as 1.

To scikit-learn, `max_samples=1` is one row and `max_samples=1.0` is all of them.
"""

import json
from hashlib import blake2b
from typing import Any

from django.db import migrations, models

# As a count, 1 is invalid or useless for these.
SHARES = {"max_samples", "min_samples_split", "max_df"}
# `max_features=1` is a fair choice for a tree. But for these learners 1.0 is the default, which
# trackers log, and release 1.1 rebuilt a stored 1 as 1.0. It stays only in a sweep of counts.
ALL_FEATURES = {
    "classification": {"bagging", "hist-gradient-boosting"},
    "regression": {
        "bagging",
        "hist-gradient-boosting",
        "random-forest",
        "extra-trees",
        "extra-tree",
    },
}


def mended(params: dict[str, Any], shares: set[str]) -> dict[str, Any]:
    def mend(name: str, value: Any) -> Any:
        if isinstance(value, dict):  # an inner estimator
            return mended(value, SHARES)
        is_share = type(value) is int and value == 1 and name.rpartition("__")[2] in shares
        return 1.0 if is_share else value

    return {name: mend(name, value) for name, value in params.items()}


def restore_shares(apps: Any, schema_editor: Any) -> None:
    evaluations = apps.get_model("evaluations", "Evaluation").objects
    suspects = evaluations.filter(params__regex=f'({"|".join(SHARES)}|max_features)":1[,}}]')
    counts = evaluations.filter(params__regex='max_features":([2-9]|[1-9][0-9]+)[,}]').order_by()
    sweeps_of_counts = set(counts.values_list("dataset", "algorithm", "protocol").distinct())
    changed = []
    for row in suspects.select_related("algorithm").iterator():
        takes_all = row.algorithm.name in ALL_FEATURES.get(row.algorithm.task, ())
        takes_all &= (row.dataset_id, row.algorithm_id, row.protocol) not in sweeps_of_counts
        params = mended(json.loads(row.params), SHARES | {"max_features"} if takes_all else SHARES)
        text = json.dumps(params, sort_keys=True, separators=(",", ":"))
        trial = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
        changed.append(evaluations.model(pk=row.pk, params=text, trial=trial))
    evaluations.bulk_update(changed, ["params", "trial"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0003_digests_and_private_names")]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="seed",
            field=models.BigIntegerField(
                blank=True, null=True, help_text="It is rebuilt with this seed."
            ),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="raw_columns",
            field=models.BooleanField(default=False, help_text="No scaling came before it."),
        ),
        migrations.RunPython(restore_shares, migrations.RunPython.noop),
    ]
