"""A model as an MLflow folder. It holds the model's file and this package's source: no pickle."""

import shutil
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import autogrd
import ranking
from autogrd.errors import InputError
from autogrd.extras import load
from autogrd.fitting import mlflow_loader
from ranking.catalogue.packages import distribution_of, version_of
from ranking.fitting import storage
from ranking.fitting.predictor import Predictor

# What opening a model and predicting import, beside the libraries of its members.
PACKAGES = (
    *("boltons", "charset_normalizer", "joblib", "lightgbm", "numba", "numpy", "pandas", "psutil"),
    *("pyarrow", "python_calamine", "scipy", "sklearn", "skops", "threadpoolctl", "xopen"),
)
_LOADER = "autogrd_pyfunc"
_NOT_NEEDED = shutil.ignore_patterns("__pycache__", "*.npz", "*.gz")  # the starter pack's data


def export(model: Predictor, folder: Path) -> None:
    mlflow = load("mlflow")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{str(folder)!r} is already there. Name a new or empty folder.")
    with TemporaryDirectory(prefix="autogrd-") as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*input example")  # the model keeps no row to give
        data, loader = Path(scratch, "autogrd"), Path(scratch, f"{_LOADER}.py")
        for package in (autogrd, ranking):
            copy = data / mlflow_loader.PACKAGES / package.__name__
            shutil.copytree(package.__path__[0], copy, ignore=_NOT_NEEDED)
        storage.save(model, file := data / mlflow_loader.MODEL_FILE)
        shutil.copy(mlflow_loader.__file__, loader)
        needed = {*PACKAGES, *storage.libraries_of(file)} - {"autogrd"}
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=_LOADER,
            data_path=str(data),
            code_paths=[str(loader)],
            signature=_signature(model),
            pip_requirements=sorted(map(_pinned, needed)),
        )


def _pinned(package: str) -> str:
    name, version = distribution_of(package), version_of(package)
    return f"{name}=={version}" if version else name


def _signature(model: Predictor) -> Any:
    """Any type is let through, since the model reads 7, 7.0 and "7" alike.

    MLflow would refuse integers for a double, and a categorical column for strings.
    """
    from mlflow.models import ModelSignature, infer_signature
    from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

    layout = model.layout
    keys = dict.fromkeys(filter(None, (*layout.identifiers, layout.group_column)))
    columns = [ColSpec(AnyType(), name) for name in layout.features]
    columns += [ColSpec(AnyType(), n, required=False) for n in keys if n not in layout.features]
    params = [
        ParamSpec("details", "boolean", False),
        ParamSpec("reasons", "long", 0),
        ParamSpec("coverage", "double", 0.0),
    ]
    example = model.blend.classes_ if model.report.classes else np.zeros(1)
    outputs = infer_signature(model_output=example).outputs
    return ModelSignature(Schema([*columns]), outputs, ParamSchema(params))
