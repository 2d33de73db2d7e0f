import pytest
from django.db import connection

from autogrd_kb.evaluations.store import store
from ranking.results.result import Result

SCANNED = "SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = %s"


@pytest.mark.slow
@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs DATABASE_URL")
def test_checking_the_keys_of_a_large_batch_does_not_scan_a_table_for_each_row(owner, dataset):
    def add(count):
        runs = [
            Result(dataset, "svm", "accuracy", 0.5, protocol=f"{count}-{n}") for n in range(count)
        ]
        store(owner.user, runs)
        connection.check_constraints()

    with connection.cursor() as cursor:
        add(10)
        cursor.execute("SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off")
        cursor.execute("DISCARD PLANS")
        add(20)  # PostgreSQL now keeps the plans that suit a small table
        cursor.execute("RESET enable_indexscan; RESET enable_bitmapscan")
        cursor.execute(SCANNED, ["evaluations_evaluation"])
        [before] = cursor.fetchone()
        add(1000)
        cursor.execute(SCANNED, ["evaluations_evaluation"])
        assert cursor.fetchone()[0] - before < 50 * 1000
