"""The refusal of a dataset that has no profile yet, which waiting may cure."""

from autogrd_kb.datasets.models import Dataset, DatasetStatus
from ranking.vocabulary.errors import InputError


class DatasetNotReady(InputError):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        # By its id, since a job may store this message.
        if dataset.status == DatasetStatus.FAILED:
            super().__init__(f"Dataset {dataset.pk} has failed: {dataset.error}")
        elif dataset.is_unlabelled:
            super().__init__(f"Dataset {dataset.pk} has no labels. Use one that has.")
        else:
            super().__init__(f"Dataset {dataset.pk} is pending. Ask again when it is ready.")


def require_ready(dataset: Dataset) -> None:
    if not dataset.is_ready:
        raise DatasetNotReady(dataset)
