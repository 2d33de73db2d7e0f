from autogrd_kb.advice.models import TrainedModel


def stored_model(metric, version, **fields):
    """A model's row, for tests that never open its artefact."""
    counts = dict.fromkeys(["revision", "datasets", "groups", "results"], 0)
    return TrainedModel.objects.create(metric=metric, version=version, **counts, **fields)
