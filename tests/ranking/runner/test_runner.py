import os
import resource
from functools import partial

import numpy as np
import psutil
import pytest
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_validate,
)

from ranking.catalogue import find_configuration
from ranking.results.result import Status
from ranking.runner.folds import folds_of, make_folds, protocol_of, splitter_for
from ranking.runner.runner import Interrupted, RunLimits, Runner, Stopped
from ranking.runner.sandbox import CallFailed, Sandbox
from ranking.vocabulary.tasks import Task
from tests.harness.processes import is_alive, wait_until
from tests.ranking.frames import shaped, table_of
from tests.ranking.misbehaviour import delegate, misbehave


@pytest.fixture
def sandbox():
    with Sandbox() as opened:
        yield opened


def test_the_child_is_reused_even_after_an_error(sandbox):
    first = sandbox.call(misbehave, "behave", RunLimits())
    with pytest.raises(CallFailed, match="ValueError: no good"):
        sandbox.call(misbehave, "raise", RunLimits())

    assert sandbox.call(misbehave, "behave", RunLimits()) == first


@pytest.mark.parametrize(
    ("how", "limits", "status", "reason"),
    [
        ("spin", RunLimits(cpu_seconds=0.2), Status.TIMEOUT, "CPU seconds"),
        ("hang", RunLimits(idle_seconds=0.3), Status.TIMEOUT, "hung"),
        ("hog", RunLimits(memory_bytes=2**27), Status.OUT_OF_MEMORY, "128 MB"),
        ("crash", RunLimits(), Status.FAILED, "crashed"),
    ],
)
def test_a_child_past_a_limit_is_killed_and_replaced(sandbox, how, limits, status, reason):
    first = sandbox.call(misbehave, "behave", RunLimits())

    with pytest.raises(CallFailed, match=reason) as failure:
        sandbox.call(misbehave, how, limits)

    assert failure.value.status == status
    assert sandbox.call(misbehave, "behave", RunLimits()) != first


@pytest.mark.parametrize(("how", "reason"), [("killed", "killed the run"), ("lack", "is_absent")])
def test_what_the_machine_does_to_a_call_is_not_its_failure(sandbox, how, reason):
    with pytest.raises(Interrupted, match=reason):
        sandbox.call(misbehave, how, RunLimits())

    assert sandbox.call(misbehave, "threads", RunLimits()) == "1"


def test_a_call_works_with_over_a_thousand_files_open(sandbox):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    opened = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]
    try:
        assert sandbox.call(misbehave, "behave", RunLimits()) != os.getpid()
    finally:
        for descriptor in opened:
            os.close(descriptor)


def test_a_call_can_be_stopped(sandbox):
    with pytest.raises(Stopped):
        sandbox.call(misbehave, "hang", RunLimits(), should_stop=lambda: True)


def has_ended(file):
    pid = int(file.read_text())
    return not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


@pytest.mark.parametrize(
    ("how", "limits", "reason"),
    [
        ("spin", RunLimits(cpu_seconds=0.3), "CPU seconds"),
        ("hog", RunLimits(memory_bytes=2**27), "128 MB"),
    ],
)
def test_limits_hold_for_the_processes_that_a_call_starts(sandbox, tmp_path, how, limits, reason):
    with pytest.raises(CallFailed, match=reason):
        sandbox.call(delegate, (how, tmp_path / "pid"), limits)

    wait_until(partial(has_ended, tmp_path / "pid"))


@pytest.mark.parametrize("ending", ["stopped", "caller died"])
def test_the_processes_that_a_call_starts_end_with_it(sandbox, tmp_path, ending):
    def should_stop():
        started = file.exists() and file.read_text()
        if started and ending == "caller died":
            sandbox._child.stdin.close()  # all that the child notices of it
            return False
        return started

    file = tmp_path / "pid"
    with pytest.raises((Stopped, CallFailed)):
        sandbox.call(delegate, ("hang", file), RunLimits(), should_stop)

    wait_until(partial(has_ended, file))


@pytest.mark.slow
def test_a_users_own_cross_validation_on_the_splitter_gives_the_runners_scores():
    frame = shaped(lambda a, b, c, d: np.where(a + b * c > 0, "up", "down"))
    frame.loc[[0, 7], "y"] = None
    table = table_of(frame, Task.CLASSIFICATION)
    own = cross_validate(
        find_configuration("logistic-ridge", table.task).estimator(table.layout),
        frame.drop(columns="y"),
        frame["y"].fillna("never used"),
        cv=splitter_for(table),
        scoring=["accuracy", "roc_auc", "neg_log_loss"],
    )

    with Runner(table) as runner:
        run = runner.run("ours", find_configuration("logistic-ridge", table.task).recipe)

    assert run.scores["accuracy"] == pytest.approx(own["test_accuracy"].mean())
    assert run.scores["roc_auc"] == pytest.approx(own["test_roc_auc"].mean())
    assert run.scores["log_loss"] == pytest.approx(-own["test_neg_log_loss"].mean())
    assert run.folds["roc_auc"] == pytest.approx(own["test_roc_auc"])
    assert (run.status, run.rows) == (Status.OK, 238)
    assert run.fit_seconds > 0


@pytest.mark.parametrize(("rows", "protocol"), [(2000, "autogrd-cv"), (2001, "autogrd-cv5")])
def test_five_stratified_folds_never_bear_the_name_that_stood_for_three(rows, protocol):
    table = table_of(shaped(lambda a, *_: a > 1, rows), Task.CLASSIFICATION)

    splitter = folds_of(table)

    positives = [table.target[test].sum() for _, test in splitter.split()]
    assert (splitter.protocol, len(positives)) == (protocol, 5)
    assert np.ptp(positives) <= 1


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.parametrize(
    ("task", "options", "splitter"),
    [
        (Task.CLASSIFICATION, {}, partial(StratifiedKFold, shuffle=True, random_state=7)),
        (Task.REGRESSION, {}, partial(KFold, shuffle=True, random_state=7)),
        (
            Task.REGRESSION,
            {"group_column": "shop"},
            partial(GroupKFold, shuffle=True, random_state=7),
        ),
        (Task.REGRESSION, {"time_column": "day"}, TimeSeriesSplit),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_the_folds_are_scikit_learns(task, options, splitter, count):
    rows = np.arange(203)
    frame = shaped(lambda a, *_: (2 * a).round(), 203).assign(shop=rows % 11, day=rows / 2)
    table = table_of(frame, task, **options)

    folds = make_folds(table, rows, count, seed=7)

    expected = splitter(count).split(rows, table.target, frame["shop"])
    np.testing.assert_equal(folds, list(expected))


def test_with_a_time_column_no_fold_learns_from_its_future():
    frame = shaped(lambda a, *_: a).assign(week=np.random.default_rng(0).integers(20, size=300))
    table = table_of(frame, Task.REGRESSION, time_column="week")

    assert protocol_of(table) == "autogrd-cv-time"
    for train, test in splitter_for(table).split(frame):
        assert frame["week"][train].max() < frame["week"][test].min()


def test_with_a_group_column_no_group_is_on_both_sides():
    frame = shaped(lambda a, *_: a).assign(shop=[f"shop {n % 11}" for n in range(300)])
    table = table_of(frame, Task.REGRESSION, group_column="shop")

    assert protocol_of(table) == "autogrd-cv-group"
    for train, test in splitter_for(table).split(frame):
        assert set(frame["shop"][train]).isdisjoint(frame["shop"][test])
