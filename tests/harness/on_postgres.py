"""`python -m tests.harness.on_postgres ARGUMENTS` runs pytest on a private PostgreSQL server."""

import os
import subprocess
import sys

from tests.harness.services import Postgres

if __name__ == "__main__":
    with Postgres() as postgres:
        environment = os.environ | {"DATABASE_URL": postgres.new_database()}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
