"""A model's file: skops's zip of arrays and JSON, with `model.json` beside them. No pickle.

Our own classes are stored as `autogrd.NAME`, so that a file outlives the layout of our modules.
A file may name nothing else but estimators of trusted libraries, and the few things they hold.
"""

import io
import json
import warnings
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from boltons.fileutils import atomic_save

from ranking.catalogue.custom import parts
from ranking.catalogue.custom.names import OWN_CLASSES
from ranking.catalogue.packages import distribution_of, version_of
from ranking.catalogue.parts import derived_columns, features, rich, sparse_linear
from ranking.fitting import blend
from ranking.fitting.intervals import Intervals
from ranking.fitting.learned_levels import with_learned_levels
from ranking.fitting.predictor import Predictor
from ranking.fitting.report import FitReport
from ranking.fitting.training_summary import TrainingSummary
from ranking.fitting.trust import OURS, require_trusted
from ranking.runner.out_of_fold import OutOfFold
from ranking.tables import Layout
from ranking.vocabulary.errors import InputError

FORMAT = "autogrd-model"
VERSION = 2
# A file may unpack to this many times its own size, or to `MAX_BYTES_AT_ANY_RATIO`.
MAX_RATIO = 100
MAX_BYTES_AT_ANY_RATIO = 64 << 20

_MANIFEST, _SCHEMA, _OUT_OF_FOLD = "model.json", "schema.json", "out_of_fold.npz"
_INTERVALS = "intervals/"  # a folder, which holds the entries of a second skops file
_ALWAYS_NAMED = ("autogrd", "numpy", "pandas", "scipy", "sklearn", "skops")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, KeyError, ValueError)


def save(fitted: Predictor, path: str | Path) -> None:
    """Whole or not at all: a file that is already there stays until the new one is complete."""
    saving = atomic_save(str(path), overwrite_part=True)
    try:
        with saving as file:
            write(fitted, file)
    except OSError as error:
        with suppress(OSError):  # on a full disk, `atomic_save` fails before it cleans up
            Path(saving.part_path).unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def write(fitted: Predictor, file: IO[bytes]) -> None:
    """To an empty `file`."""
    entries, packages = _dumped(fitted.blend)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "libraries": {name: version_of(name) for name in sorted({*_ALWAYS_NAMED, *packages})},
        "layout": fitted.layout.to_json(),
        "report": asdict(fitted.full_report()),
        "code": fitted.code,
        "check": None,
        "training": fitted.training and fitted.training.to_json(),
        "recipes": fitted.recipes,
    }
    with suppress(Exception):  # a team's pipeline may take no gaps
        manifest["check"] = _on_an_empty_row(fitted)
    if found := fitted.out_of_fold:
        arrays = {name: getattr(found, name) for name in ("rows", "fold", "truth", "predictions")}
        if found.snapshots is not None:
            arrays["snapshots"] = found.snapshots
        if fitted.out_of_fold_weights is not None:
            arrays["weights"] = fitted.out_of_fold_weights
        np.savez(packed := io.BytesIO(), **arrays)
        entries[_OUT_OF_FOLD] = packed.getvalue()
    if intervals := fitted.calibrated_intervals():
        entries |= {_INTERVALS + name: each for name, each in _dumped(vars(intervals))[0].items()}
    entries = {_MANIFEST: json.dumps(manifest).encode(), **entries}
    if _unpacks_too_far(_zip(entries, file, zipfile.ZIP_DEFLATED), file.tell() // 2):
        file.truncate(file.seek(0))  # or `load` would refuse it
        _zip(entries, file, zipfile.ZIP_STORED)


def load(file: str | Path | IO[bytes], name: str = "The file") -> Predictor:
    try:
        with zipfile.ZipFile(file) as archive:
            if _unpacks_too_far(archive.infolist(), archive.start_dir):
                raise InputError(
                    f"{name} would unpack to over {MAX_RATIO} times its size, which is the limit. "
                    "If you trust it, unzip it and zip it again without compression."
                )
            manifest = json.loads(archive.read(_MANIFEST))
            if not isinstance(manifest, dict) or manifest["format"] != FORMAT:
                raise ValueError
            version, libraries = int(manifest["version"]), dict(manifest["libraries"])
            entries = {entry: archive.read(entry) for entry in archive.namelist()}
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None
    except (*_DAMAGE, TypeError, RuntimeError):
        raise InputError(
            f"{name} is not a model that autogrd saved, or it is cut short or damaged. "
            "Copy or save it again."
        ) from None
    if version > VERSION:
        raise InputError(f"{name} is of format {version}, which is newer. Upgrade autogrd.")
    try:
        layout, report = (
            Layout.from_json(manifest["layout"]),
            FitReport.from_json(manifest["report"]),
        )
        packed = entries.pop(_OUT_OF_FOLD, None)
        folder = [entry for entry in entries if entry.startswith(_INTERVALS)]
        intervals = {entry.removeprefix(_INTERVALS): entries.pop(entry) for entry in folder}
        fitted = Predictor(layout, _loaded(entries), report, manifest["code"])
        fitted.recipes = dict(manifest.get("recipes", {}))
        if packed:
            arrays = dict(np.load(io.BytesIO(packed)))
            fitted.out_of_fold_weights = arrays.pop("weights", None)
            fitted.out_of_fold = OutOfFold(**arrays)
        if intervals:
            fitted.intervals = Intervals(**_loaded(intervals))
        if training := manifest.get("training"):
            fitted.training = TrainingSummary.from_json(training)
        if not layout.summaries:
            fitted.layout = with_learned_levels(layout, fitted.blend)
        # Libraries do not promise to read each other's versions, and may misread them in silence.
        if (check := manifest["check"]) and not np.allclose(_on_an_empty_row(fitted), check, 1e-4):
            raise ValueError("it no longer predicts what it did")
    except InputError as error:
        raise InputError(f"{name} is refused. {error}") from None
    except Exception as error:
        raise InputError(f"{name} cannot be opened: {error}. {_remedy(libraries)}") from error
    return fitted


def libraries_of(path: Path) -> list[str]:
    """The top-level packages that a saved model needs."""
    with zipfile.ZipFile(path) as archive:
        return list(json.loads(archive.read(_MANIFEST))["libraries"])


def dumps(value: Any) -> bytes:
    """Fitted estimators and plain values, in the same form as a model."""
    _zip(_dumped(value)[0], packed := io.BytesIO(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def loads(packed: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return _loaded({entry: archive.read(entry) for entry in archive.namelist()})


def obstacle_to_saving(model: Any) -> str | None:
    try:
        _loaded(_dumped(model)[0])
    except Exception as error:
        return f"It cannot be saved without pickling. {error}"[:500]
    return None


def _unpacks_too_far(entries: list[zipfile.ZipInfo], file_size: int) -> bool:
    """By the sizes that the zip states: no entry is read past its own."""
    size = sum(entry.file_size for entry in entries)
    return size > max(MAX_BYTES_AT_ANY_RATIO, MAX_RATIO * file_size)


def _on_an_empty_row(fitted: Predictor) -> list[float]:
    row = pd.DataFrame({name: [None] for name in fitted.layout.features})
    return fitted.blend.output(fitted.layout.parse(row)).ravel().tolist()


def _dumped(model: Any) -> tuple[dict[str, bytes], set[str]]:
    """skops's entries with our classes under their stable names, and the packages named."""
    with zipfile.ZipFile(io.BytesIO(_skops().dumps(model))) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    packages = set()

    def stable(module: str, name: str) -> str:
        packages.add(package := module.partition(".")[0])
        return OURS if package == "ranking" else module

    entries[_SCHEMA] = _renamed(entries[_SCHEMA], stable)
    return entries, packages - {"ranking", "builtins", "collections"}


def _loaded(entries: Mapping[str, bytes]) -> Any:
    skops, ours = _skops(), set()

    def current(module: str, name: str) -> str:
        if module == OURS:
            module = _home_of(name)
            ours.add(f"{module}.{name}")
        return module

    packed = io.BytesIO()
    _zip({**entries, _SCHEMA: _renamed(entries[_SCHEMA], current)}, packed, zipfile.ZIP_STORED)
    asked = skops.get_untrusted_types(data=packed.getvalue())
    for name in set(asked) - ours:
        require_trusted(name)
    with warnings.catch_warnings(action="ignore"):  # of other versions, which `check` settles
        return skops.loads(packed.getvalue(), trusted=asked)


def _home_of(name: str) -> str:
    """Where one of our classes or functions is today. An extra is imported only for its own."""
    if part := OWN_CLASSES.get(f"{OURS}.{name}"):
        return part.module
    for module in (blend, derived_columns, features, parts, rich, sparse_linear):
        if getattr(getattr(module, name, None), "__module__", None) == module.__name__:
            return module.__name__
    raise ValueError(f"this release has no {name!r}")


def _renamed(schema: bytes, module_of: Callable[[str, str], str]) -> bytes:
    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node and isinstance(node.get("__module__"), str):
            node["__module__"] = module_of(node["__module__"], node["__class__"])
        return node

    return json.dumps(json.loads(schema, object_hook=rename)).encode()


def _zip(entries: Mapping[str, bytes], file: IO[bytes], compression: int) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(file, "w", compression, compresslevel=1) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return archive.infolist()


def _skops() -> Any:
    """It imports all of scikit-learn, which a fit need not wait for."""
    return import_module("skops.io")


def _remedy(libraries: Mapping[str, Any]) -> str:
    """A name in a file must not make anything be imported."""
    differing = []
    for package, version in libraries.items():
        here = version_of(package) or "absent"
        if version and version != here:
            differing.append(f"{distribution_of(package)} {version} (here {here})")
    if not differing:
        return "It may be damaged: copy or save it again."
    return f"It was saved with {', '.join(differing)}. Install those versions, or fit it again."
