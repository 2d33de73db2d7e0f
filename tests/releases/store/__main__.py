import sys
from importlib import import_module
from pathlib import Path

PARTS = ("estimators", "models", "knowledge_base")

name, *parts = sys.argv[1:]
release = Path(__file__).parents[1] / "stored" / name
release.mkdir(exist_ok=True)
for part in parts or PARTS:
    import_module(f"{__package__}.{part}").store(release)
