"""A table in, a model out: `fit` and `recommend` with no server, `Client` with a team's."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from autogrd.errors import (
    AuthenticationError,
    ClientError,
    Forbidden,
    InputError,
    JobFailed,
    NotFound,
    NotReady,
    RateLimited,
    Refused,
    ServerError,
    Unreachable,
    WaitTimeout,
)

if TYPE_CHECKING:
    from autogrd.advice import Advice
    from autogrd.client.champion import Champion
    from autogrd.client.client import Client
    from autogrd.client.replies import (
        Comparison,
        Dataset,
        Evaluation,
        Job,
        Receipt,
        Recipe,
        Webhook,
    )
    from autogrd.fitting.estimators import AutoGRDClassifier, AutoGRDRegressor
    from autogrd.fitting.model import Model, load
    from autogrd.fitting.offline import fit
    from autogrd.offline import recommend

__all__ = [
    "Advice",
    "AuthenticationError",
    "AutoGRDClassifier",
    "AutoGRDRegressor",
    "Champion",
    "Client",
    "ClientError",
    "Comparison",
    "Dataset",
    "Evaluation",
    "Forbidden",
    "InputError",
    "Job",
    "JobFailed",
    "Model",
    "NotFound",
    "NotReady",
    "RateLimited",
    "Receipt",
    "Recipe",
    "Refused",
    "ServerError",
    "Unreachable",
    "WaitTimeout",
    "Webhook",
    "fit",
    "load",
    "recommend",
]

_MODULES = {
    "Advice": "advice",
    "AutoGRDClassifier": "fitting.estimators",
    "AutoGRDRegressor": "fitting.estimators",
    "Champion": "client.champion",
    "Client": "client.client",
    "Model": "fitting.model",
    "fit": "fitting.offline",
    "load": "fitting.model",
    "recommend": "offline",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: `--help` needs none of them, and the client needs no pandas.
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'client.replies')}"), name)


def __dir__() -> list[str]:
    return __all__
