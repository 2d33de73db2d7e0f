import subprocess
import sys
from pathlib import Path

import pytest

import ranking

SCRIPT = """
from ranking.profiles.compiled import compiling_aside, lean_kernel

@lean_kernel
def double(number):
    return 2 * number

def warm_up():
    double(1)

def main():
    with compiling_aside(double, warm_up):
        pass
    print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's answer, and how often it was taken from the cache."""
    (tmp_path / "script.py").write_text(SCRIPT)

    def run(threads):
        environment = {"HOME": str(tmp_path / "home"), "AUTOGRD_THREADS": str(threads)}
        environment["PYTHONPATH"] = str(Path(ranking.__file__).parents[1])
        command = [sys.executable, "-c", "import script; script.main()"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


@pytest.mark.slow
def test_a_kernel_is_compiled_once_for_all_processes(run):
    assert run(threads=1) == ["42", "0"]
    assert run(threads=1) == ["42", "1"]


@pytest.mark.slow
def test_with_a_core_to_spare_another_process_compiles_it(run):
    assert run(threads=2) == ["42", "1"]


def test_kernels_run_though_package_and_home_are_read_only(run, tmp_path):
    # Root ignores permissions, so files stand where numba would make its folders.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert run(threads=2) == ["42", "0"]
