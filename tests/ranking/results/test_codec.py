import json

import numpy as np
import pytest

from ranking.results.codec import parse, to_json
from ranking.results.result import Result, canonical_params

LEAST = {"dataset": 3, "algorithm": "svm", "metric": "accuracy"}


def test_a_result_survives_its_json_form():
    params = canonical_params({"C": np.float64(1), "layers": (3, 4)})
    story = {"url": "https://runs.example/1", "tags": ("march",), "note": "Rerun", "supersedes": 2}
    result = Result(3, "svm", "accuracy", 0.0, params=params, folds=(0.0, 0.0), seed=0, **story)

    assert params == '{"C":1.0,"layers":[3,4]}'
    assert parse(json.loads(json.dumps(to_json(result)))) == ([result], [])


def test_folds_alone_give_their_mean():
    [result], _ = parse(LEAST | {"folds": [0.5, 1]})

    assert result.value == 0.75


@pytest.mark.parametrize(
    "fault",
    [{"value": True}, {"folds": ["1"]}, {"folds": [10**400]}, {"status": "fine"}, {"valeu": 1}],
)
def test_a_fault_names_its_row_and_field(fault):
    results, [problem] = parse([LEAST, LEAST | fault])

    assert (len(results), problem.row, problem.field) == (1, 1, *fault)
