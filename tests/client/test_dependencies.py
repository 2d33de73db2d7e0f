"""What is imported is declared, what is declared is pinned, and Windows lacks none of it."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.harness.server import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OURS = ("autogrd", "autogrd_kb", "ranking", "workers")
# Parts of a declared library, published on their own.
BROUGHT = {"asgiref", "billiard", "boto3", "botocore", "joserfc", "kombu", "llvmlite", "redis"}


def declared(*extras):
    lines = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    found = map(Requirement, [*PROJECT["dependencies"], *lines])
    return {canonicalize_name(each.name): each for each in found if not each.marker}


def pins(file):
    lines = [line for line in (ROOT / file).read_text().splitlines() if not line.startswith("#")]
    here = [pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate()]
    return {pin.name.removesuffix("-cpu"): str(pin.specifier).lstrip("=") for pin in here}


def imported(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_library_that_the_product_imports_is_declared():
    known, homes = (
        {*declared("catboost", "mlflow", "optuna", "s3"), *BROUGHT},
        packages_distributions(),
    )
    foreign = {name for folder in OURS for name in imported(folder)} - {
        *sys.stdlib_module_names,
        *OURS,
    }
    assert "sklearn" in foreign
    assert not [
        name for name in foreign if not known & {name, *map(canonicalize_name, homes.get(name, ()))}
    ]


@pytest.mark.parametrize(
    ("file", "extras"),
    [("requirements.txt", ()), ("requirements-dev.txt", ("test", "lint", "s3", "catboost"))],
)
def test_what_is_declared_is_pinned(file, extras):
    pinned = pins(file)
    assert [n for n, each in declared(*extras).items() if pinned[n] not in each.specifier] == []


def test_the_lowest_pins_are_the_declared_minimums():
    lowest = pins(".ci/lowest.txt")
    for name, requirement in declared().items():
        (least,) = (each.version for each in requirement.specifier if each.operator == ">=")
        assert lowest[name] in Requirement(f"{name}=={least}").specifier, name


def test_installing_never_overwrites_a_gpu_build_of_xgboost():
    assert "xgboost" in declared()
    assert not [line for line in PROJECT["dependencies"] if "xgboost-cpu" in line]


@pytest.mark.slow
def test_what_runs_on_a_users_machine_imports_nothing_that_windows_lacks():
    script = """
import builtins, importlib, pkgutil, autogrd, ranking
real = builtins.__import__
def as_on_windows(name, scope=None, *rest, **more):
    is_ours = (scope or {}).get("__name__", "").startswith(("autogrd", "ranking"))
    if is_ours and name in {"fcntl", "grp", "pwd", "resource", "termios"}:
        raise ModuleNotFoundError(name)
    return real(name, scope, *rest, **more)
builtins.__import__ = as_on_windows
for package in (autogrd, ranking):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        if not module.name.endswith(("__main__", "cat_boosting")):
            importlib.import_module(module.name)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
