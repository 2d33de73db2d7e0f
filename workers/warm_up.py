"""Have the kernels ready before the first job, without keeping the compiler's memory."""

import gc
import multiprocessing
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

import numpy as np

from ranking.profiles.embedding.pipeline import embed
from ranking.profiles.probes import trees
from ranking.rankers.rules import learning
from ranking.vocabulary.tasks import Task


def compile_kernels(start_method: str) -> None:
    """Fill numba's cache from processes that then end: compiling leaves each 100 MB larger.

    Only a profile's kernels are waited for. A retraining's compile while the worker takes jobs.
    """
    context: Any = multiprocessing.get_context(start_method)

    def start(work: Callable[[], None]) -> BaseProcess:
        process = context.Process(target=_compile, args=[work], daemon=True)
        process.start()
        return process

    for process in [start(_embed), start(trees.warm_up)]:
        process.join()
    threading.Thread(target=start(learning.warm_up).join, daemon=True).start()  # leaves no zombie


def load_kernels() -> None:
    _embed()
    trees.warm_up()


def _compile(work: Callable[[], None]) -> None:
    gc.disable()  # it would spend an eighth of the time on the compiler's objects
    work()


def _embed() -> None:
    embed(np.eye(12), np.arange(12) % 2, Task.CLASSIFICATION)
