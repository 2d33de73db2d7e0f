"""Django is set up on a throwaway data folder. Only tests that ask for a database get one.

With DATABASE_URL set, that database is a temporary one on the PostgreSQL server it names.
"""

import atexit
import gc
import os
import shutil
import sys
import tempfile

import django

_folder = tempfile.mkdtemp(prefix="autogrd-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# Never touch the broker, files or address of a knowledge base that this shell is set up for.
for _name in list(os.environ):
    if _name == "REDIS_URL" or (
        _name.startswith(("AUTOGRD_", "AWS_")) and _name != "AUTOGRD_THREADS"
    ):
        del os.environ[_name]
os.environ.update(AUTOGRD_DATA_DIR=_folder, DJANGO_SETTINGS_MODULE="tests.settings")
# Tests run side by side, and OpenMP threads that wait for a busy core are very slow.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # for libraries that choose their own count
# The tests start hundreds of processes, and each would compile the whole project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
django.setup()

pytest_plugins = ["tests.harness.fixtures", "tests.harness.no_skips"]


def pytest_collection_finish():
    gc.freeze()  # or the collector would go through every module and test again and again
    gc.set_threshold(20_000)
