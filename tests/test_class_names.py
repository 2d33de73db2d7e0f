import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = ("autogrd", "autogrd_kb", "ranking", "workers")
DJANGOS_OWN = {"Meta", "Command", "Migration"}
# The client's public record of a thing has the name that the server gives the same thing.
REPLIES = Path("autogrd/client/replies.py")
MIRRORED = {"Dataset", "Evaluation", "Job", "Recipe", "Webhook"}
STORED = {"Metric"}  # the definition, which users' pickles name, and its Django model


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for package in PACKAGES:
        for file in (ROOT / package).rglob("*.py"):
            path = file.relative_to(ROOT)
            exempt = DJANGOS_OWN | STORED | (MIRRORED if path == REPLIES else set())
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.ClassDef) and node.name not in exempt:
                    homes[node.name].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
