"""The tables of the AutoGRD paper's own benchmark, as arrays."""

from pathlib import Path

import numpy as np
import pandas as pd


def read_arrays(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    frame = pd.read_csv(data / "delgado2014" / "datasets" / f"{name}.csv.gz")
    return frame.drop(columns="target").to_numpy(float), frame["target"].to_numpy()
