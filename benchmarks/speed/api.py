"""The API's costs: a recommendation, a large submission and a refit, at one and ten starter packs.

Requests go through the whole Django stack in a process of their own, with no socket in between.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.row import Row


def measure(data: Path) -> Iterator[Row]:
    return rows_from("benchmarks.speed.api_work")


def rows_from(module: str) -> Iterator[Row]:
    """Run a module on an empty data folder. It prints a JSON row to a line."""
    with tempfile.TemporaryDirectory() as folder:
        inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
        own = {"AUTOGRD_DATA_DIR": folder, "AUTOGRD_LOG_LEVEL": "WARNING"}
        command = [sys.executable, "-m", module]
        printed = subprocess.check_output(command, env=inherited | own)
    for line in printed.splitlines():
        yield Row(**json.loads(line))
