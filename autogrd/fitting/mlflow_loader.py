"""Opens an exported model for `mlflow.pyfunc`. A copy of this file goes into each export.

It uses only public names, so it works with the copy of the package beside it, or any later release.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

MODEL_FILE, PACKAGES = "model.autogrd", "packages"


class PyfuncModel:
    def __init__(self, model: Any) -> None:
        self.model = model

    def predict(self, rows: Any, params: dict[str, Any] | None = None) -> Any:
        """Labels or values. With `details`, `reasons` or `coverage`, a frame with the ids too."""
        asked = params or {}
        reasons, coverage = asked.get("reasons", 0), asked.get("coverage") or None
        if not (asked.get("details") or reasons or coverage):
            return self.model.predict(rows)
        return self.model.predictions(rows, reasons=reasons, coverage=coverage)

    def get_raw_model(self) -> Any:
        return self.model


def _load_pyfunc(folder: str) -> PyfuncModel:
    # Last on the path: an installed release must not be hidden from the rest of the process.
    sys.path.append(str(Path(folder, PACKAGES).resolve()))
    return PyfuncModel(import_module("autogrd").load(Path(folder, MODEL_FILE)))
