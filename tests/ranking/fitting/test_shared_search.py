"""Searches with helpers, and searches that resume. tests/faults has them on real workers."""

import json
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from ranking.catalogue import configurations
from ranking.fitting import storage
from ranking.fitting.assembly import fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.candidates import trained_on
from ranking.fitting.executor import Executor
from ranking.fitting.member_task import MemberTask, SearchData
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.resumable_search import ResumableSearch
from ranking.fitting.search import Search
from ranking.fitting.settings import FitSettings
from ranking.fitting.shared_search import SharedSearch
from ranking.runner.cross_fit import FoldData
from ranking.runner.fit_cache import FitCache, data_key, fit_key
from ranking.runner.folds import folds_of
from tests.ranking.fitting.fits import customers, entries, output, read

MEMBERS = ("ridge-tuned", "bayesian-linear", "tree-small", "knn-close", "lightgbm-single")


class Memory(dict, FitCache):
    """A cache, or a journal."""

    put = record = dict.__setitem__

    def __init__(self, absent):
        self.absent = absent

    def __bool__(self):
        return True

    def get(self, key):
        return super().get(key, self.absent)


class OneHelper:
    """It has only plain values to go by, and finishes its task when asked for the `slow`th time."""

    def __init__(self, cache, slow, is_lost=False):
        self.cache, self.slow, self.is_lost = cache, slow, is_lost
        self.published, self.task, self.asked, self.folds = {}, None, 0, []

    def room(self):
        return int(self.task is None)

    def publish(self, key, value):
        self.published[key] = storage.loads(storage.dumps(value))
        return True

    def hand_out(self, task):
        self.task, self.asked = MemberTask.from_json(json.loads(json.dumps(task.to_json()))), 0

    def take_back(self, key):
        return False

    def is_running(self, key):
        if not self.task or self.task.key != key:
            return False
        self.asked += 1
        if self.asked < self.slow:
            return True
        task, self.task = self.task, None
        if not self.is_lost:
            self.finish(task)
        return False

    def finish(self, task):
        data = SearchData.from_values(self.published[task.data_key])
        blend = self.published.get(task.blend_key)

        def is_enough(fits):
            return blend is not None and data.adds_nothing(fits, blend)

        with Executor(1, Budget(600, 1), bool) as executor:
            self.cache.put(task.key, fits := task.run(data.folds, executor, is_enough))
        self.folds.append(len(fits))

    def take_all_back(self):
        self.task = None


@pytest.fixture(scope="module")
def frame():
    """`spend` is all but linear in `tenure`, so that the trees and the neighbours are dropped."""
    frame = customers(600)[["tenure", "noise", "spend"]]
    return frame.assign(tenure=frame.spend + np.random.default_rng(0).normal(0, 0.01, 600))


def search(frame, make_search=Search, cache=None, budget=None, members=MEMBERS):
    known, budget = PriorKnowledge(None, members=members), budget or Budget(60, 1, int)

    def without_leads(*arguments):
        made = make_search(*arguments)
        made.run = lambda plan, run=made.run: run(replace(plan, leads=()))
        return made

    data = read(frame, "spend")
    return fit_model(
        data, FitSettings(), lambda _: known, budget, cache=cache, make_search=without_leads
    )


def outline(outcome):
    return {name: (row.status, row.score, row.weight) for name, row in entries(outcome).items()}


@pytest.fixture(scope="module")
def alone(frame):
    return search(frame)


@pytest.mark.parametrize(("slow", "is_lost"), [(1, False), (5, False), (3, True)])
def test_a_helper_changes_nothing_in_the_model(frame, alone, monkeypatch, slow, is_lost):
    monkeypatch.setattr("ranking.fitting.shared_search.LEAST_SECONDS", 0)
    cache = Memory(())
    helper = OneHelper(cache, slow, is_lost)
    shared = search(frame, partial(SharedSearch, journal=Memory(None), helpers=helper), cache)
    assert outline(shared) == outline(alone)
    assert np.array_equal(output(shared, frame), output(alone, frame))
    assert "dropped" in {row.status for row in entries(alone).values()}
    if not is_lost:  # it finishes a useful member, and gives up a hopeless one
        assert helper.folds[0] == 5 > min(helper.folds)


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_helper_with_no_member_to_fit_takes_the_last_folds(frame, monkeypatch, is_lost):
    monkeypatch.setattr("ranking.fitting.shared_search.LEAST_SECONDS", 0)
    helper, members = OneHelper(cache := Memory(()), 2, is_lost), ("lightgbm-single",)
    sharing = partial(SharedSearch, journal=Memory(None), helpers=helper)
    frame = frame[:100]
    alone, fitted, real = search(frame, members=members), [], FoldData.fit
    monkeypatch.setattr(FoldData, "fit", lambda *given: fitted.append(given[1]) or real(*given))
    shared = search(frame, sharing, cache, members=members)
    assert helper.folds == ([] if is_lost else [2])
    assert [task.fold for task in fitted] == [0, 1, 2, 3, 4]
    assert np.array_equal(output(shared, frame), output(alone, frame))


def test_members_that_take_no_time_are_not_handed_out(frame):
    helper = OneHelper(cache := Memory(()), 1)
    search(frame[:100], partial(SharedSearch, journal=Memory(None), helpers=helper), cache)
    assert not helper.published


def test_a_resumed_search_repeats_nothing_and_keeps_to_the_one_budget(frame, monkeypatch):
    now, fitted, real = [0], Counter(), FoldData.fit

    def slowly(data, task, *more):
        now[0] += 1
        fitted[name := task.recipe.model.maker.name] += 1
        if name == "DecisionTreeRegressor":
            now[0] += 20
            raise MemoryError
        return real(data, task, *more)

    def pause_after_three(key, entry):
        journal[key] = entry
        if len(journal) == 3:
            raise InterruptedError

    def attempt():
        budget = Budget(100, 1, clock=lambda: now[0])
        return search(frame, partial(ResumableSearch, journal=journal), cache, budget)

    monkeypatch.setattr(FoldData, "fit", slowly)
    cache, journal = Memory(()), Memory(None)
    journal.record = pause_after_three
    with pytest.raises(InterruptedError):
        attempt()
    journal.record = journal.put
    outcome = attempt()
    assert (entries(outcome)["tree-small"].status, len(entries(outcome))) == ("out-of-memory", 5)
    assert fitted["DecisionTreeRegressor"] == 1
    assert max(fitted.values()) <= 5 + 2  # its folds, one for the importance, and all the rows
    assert outcome.predictor.report.seconds == now[0]


@pytest.mark.parametrize("reading", [{}, {"time_column": "joined"}, {"group_column": "shop"}])
def test_a_helper_gets_the_very_rows_and_folds_of_the_search(reading):
    frame = customers(120).assign(
        shop=np.arange(120) % 20,
        hours=1 + np.arange(120) % 3,
        remark=[f"call {n} was about the bill of month {n % 7} and more" for n in range(120)],
    )
    frame.loc[::9, ["plan", "remark"]] = None
    settings = FitSettings(exposure="hours")
    training = read(frame.assign(spend=frame.spend.abs()), "spend", settings, **reading)
    ours = SearchData(training.in_folds(folds_of(training.table)), training.objective(settings))
    theirs = SearchData.from_values(storage.loads(storage.dumps(ours.to_values())))
    pd.testing.assert_frame_equal(theirs.folds.table.features, ours.folds.table.features)
    one, other = (data_key(d.table, d.splitter, d.weights) for d in (ours.folds, theirs.folds))
    assert one == other
    assert (theirs.objective.loss, theirs.objective.least) == (
        ours.objective.loss,
        ours.objective.least,
    )


@pytest.mark.parametrize(("target", "metric"), [("left", "balanced_accuracy"), ("spend", "mae")])
def test_every_entry_of_the_catalogue_can_be_handed_out(target, metric):
    training = read(customers(50), target)
    loss = training.objective(FitSettings(metric)).loss
    for entry in (e for e in configurations(training.table.task) if not e.recipe.extras):
        recipe = trained_on(loss, entry).recipe
        sent = json.dumps(MemberTask("", "", None, recipe, False).to_json(), sort_keys=True)
        received = MemberTask.from_json(json.loads(sent)).recipe
        assert fit_key("", received) == fit_key("", recipe), entry.name
        assert received.abilities.early_stopping == recipe.abilities.early_stopping
