from ranking.results.problems import Problem, RowsRefused


def test_a_fault_of_many_rows_is_stated_once():
    refusal = RowsRefused([Problem(row, "value", "Too large.") for row in range(6)])

    assert str(refusal) == (
        "Nothing was stored. row 0, value: Too large. The same goes for 5 more rows."
    )
    assert len(refusal.problems) == 6


def test_faults_beyond_the_fifth_are_counted():
    refusal = RowsRefused([Problem(row, None, f"Fault {row}.") for row in range(6)])

    assert str(refusal).endswith("row 4: Fault 4. That leaves 1 other problem.")
