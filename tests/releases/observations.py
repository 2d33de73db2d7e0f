"""What a user sees of a model or a server: recorded by one release, and compared by later ones."""

import gzip
import json

import pytest

_REPLIES = "replies.json.gz"
# An upgrade may add to other lists, such as jobs. A new record in one of these is a leak or a copy.
_COMPLETE = ("datasets/", "evaluations/", "fits/", "imports/", "webhooks/")
# The audit trail now gives a record's present name. A former one is in the event that renamed it.
_REWORDED_EVENTS = {
    "once-hidden": "now-shared",
    "once-shared": "now-hidden",
    "name set to 'now-shared', visibility set to 'team'": (
        "renamed from once-hidden, visibility set to “team”"
    ),
    "name set to 'now-hidden', visibility set to 'private'": (
        "renamed from once-shared, visibility set to “private”"
    ),
    "secret-recipe v1": "Version 1",
    "ours v1": "Version 1",
    "ours v2": "Version 2",
}


def observe_model(model, rows):
    is_classifier = model.task == "classification"
    observed = {
        name: getattr(model, name)
        for name in ("task", "metric", "target", "score", "low", "high", "threshold", "notes")
    } | {
        "columns": model.feature_names_in_.tolist(),
        "classes": model.classes_.tolist() if is_classifier else None,
        "leaderboard": json.loads(model.leaderboard.to_json(orient="records")),
        "importance": model.importance.to_dict(),
        "predictions": model.predict(rows).tolist(),
        "probabilities": model.predict_proba(rows).tolist() if is_classifier else None,
    }
    return json.loads(json.dumps(observed))


def differences(then, now, place=""):
    """Where `now` has lost or changed something. It may have gained fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from differences(value, now[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif now != (pytest.approx(then, rel=1e-6, abs=1e-9) if isinstance(then, float) else then):
        yield f"{place} was {then!r:.300}, and is {now!r:.300}"


def changed_replies(release, get):
    """How the API's replies differ from the release's. `get(user, path)` asks today's server."""
    changes = []
    for user, replies in json.loads(gzip.decompress((release / _REPLIES).read_bytes())).items():
        for path, then in replies.items():
            reply = get(user, path)
            now = reply.json() if reply.status_code == 200 else reply.status_code
            if isinstance(then, dict) and isinstance(now, dict) and "page_size" in path:
                then, now = _by_id(then, path), _by_id(now, path)
                if path.startswith("audit/"):
                    then = {pk: _reworded(event) for pk, event in then.items()}
                if path.startswith(_COMPLETE) and (added := now.keys() - then.keys()):
                    changes.append(f"{user}: {path} now also has {sorted(added)}")
            changes += differences(then, now, f"{user}: {path}")
    return changes


def _reworded(event):
    return {field: _REWORDED_EVENTS.get(value, value) for field, value in event.items()}


def _by_id(page, path):
    """Without the built-in algorithms' descriptions, which are the release's and not the users'."""
    records = {record.get("id") or record["name"]: record for record in page["results"]}
    for record in records.values():
        if path.startswith("algorithms/?") and record["name"] not in ("ours", "secret-recipe"):
            del record["description"], record["aliases"]
    return records
