"""Compiled kernels: how they are cached, and how they share the cores.

Kernels release the GIL and run on plain threads. Numba's own `parallel=True` would bring in
OpenMP, which does not survive a fork.

The first profile after installing waits for its kernels to compile, so they are lean: they work in
arrays that they are given. Each NumPy function in a kernel would be compiled too.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

from ranking.runner.threads import thread_count

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# `_nrt` and the `no_..._wrapper` options are undocumented, but numba has no public way to leave out
# reference counts and wrappers, which slow a kernel and its compiling. An unknown option raises.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN = _OPTIONS | {"_nrt": False}
_INNER: dict[str, Any] = _LEAN | {"no_cpython_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    return _cached(function, _OPTIONS)


def lean_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that allocates nothing, and so need not count references."""
    return _cached(function, _LEAN)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a lean kernel, which Python never calls."""
    return numba.njit(function, **_INNER)


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    # Numba notices a change only in a kernel's own file, not in the files of those that it calls.
    # It names the cached file after the function, so the name is made to depend on them all.
    function.__qualname__ += "_" + _kernels_digest(Path(function.__code__.co_filename).parent)
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written to, so each process compiles
        return numba.njit(function, **options)


@cache
def _kernels_digest(folder: Path) -> str:
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(
        b"".join(text for text in sources if b"profiles.compiled" in text)
    ).hexdigest()[:8]


@contextmanager
def compiling_aside(kernel: Any, warm_up: Callable[[], None]) -> Iterator[None]:
    """If `kernel` was never compiled, another process caches it meanwhile, by calling `warm_up`.

    A thread would gain nothing, since numba compiles under one lock.
    """
    # Numba has no public way to ask whether a kernel is cached, so look for its index file.
    folder, index = kernel.stats.cache_path, f"*.{kernel.py_func.__qualname__}-*.nbi"
    if kernel.signatures or not folder or any(Path(folder).glob(index)) or thread_count() < 2:
        yield
        return
    code = f"import gc; gc.disable(); from {warm_up.__module__} import {warm_up.__name__} as w; w()"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        [sys.executable, "-Pc", code], env=environment, stderr=subprocess.DEVNULL
    ):
        yield


def map_on_threads(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on each item, in order, on as many threads as this process may use."""
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, items))
    finally:
        # Ctrl-C or a time limit then waits for one short kernel, not for the whole queue.
        pool.shutdown(cancel_futures=True)


def map_over_spans(work: Callable[[int, int], Outcome], count: int, size: int) -> list[Outcome]:
    """`work(start, stop)` on consecutive spans of `range(count)`, each at most `size` long."""
    return map_on_threads(
        lambda start: work(start, min(start + size, count)), range(0, count, size)
    )
