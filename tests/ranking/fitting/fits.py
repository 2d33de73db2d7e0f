"""Tables with a known truth, and fits whose candidates and clock are the test's own."""

from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

from autogrd import Model, load
from ranking.advice.advice import Question
from ranking.catalogue import configurations
from ranking.fitting.assembly import fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import read_training_data
from ranking.tables import ReadOptions


def customers(rows=400, seed=0):
    """`left` and `spend` depend on `tenure` most, on `plan` less, and on `noise` not at all."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": random.normal(size=rows).round(3),
            "plan": random.choice(["basic", "plus", "pro"], rows),
            "joined": pd.Timestamp("2021-01-01")
            + pd.to_timedelta(np.arange(rows) * 37 % rows, "D"),
            "noise": random.normal(size=rows).round(3),
        }
    )
    signal = 2 * frame.tenure + (frame.plan == "pro")
    frame["left"] = np.where(signal + random.logistic(size=rows) > 0.5, "yes", "no")
    frame["spend"] = (signal + random.normal(size=rows)).round(3)
    frame.loc[::17, "noise"] = np.nan
    return frame


@dataclass
class Expectations:
    """Prospects that put these algorithms first, in order, whatever they score."""

    first: list
    task: str
    cost: float = 0.01
    heard: list = field(default_factory=list)

    @property
    def names(self):
        return [entry.name for entry in configurations(self.task)]

    def gains(self):
        return {name: 1 - 0.01 * place for place, name in enumerate(self.first)}

    def seconds(self, name):
        return self.cost

    def given(self, scores):
        self.heard.append(scores)
        return self


def read(frame, target, settings=None, **options):
    if "joined" in frame and not options.keys() & {"time_column", "group_column"}:
        options.setdefault("split", "random")  # the choice of a split has tests of its own
    frame = frame.drop(columns=list({"left", "spend"}.intersection(frame) - {target}))
    return read_training_data(
        frame, ReadOptions(target=target, **options), settings or FitSettings()
    )


def fit(frame, target, metric, first, *, recipes=(), budget=None, watch=None, cache=None, **more):
    """No time passes unless the test brings a budget. `more` are settings and reading options."""
    asked = {each.name: more.pop(each.name) for each in fields(FitSettings) if each.name in more}
    settings = FitSettings(metric, question=Question(top=len(first) + len(recipes)), **asked)
    data = read(frame, target, settings, **more)
    known = PriorKnowledge(Expectations(first, data.table.task), recipes)
    budget = budget or Budget(60, 1, clock=lambda: 0)
    return fit_model(data, settings, lambda _: known, budget, watch or (lambda *_: None), cache)


def output(outcome, frame):
    return outcome.predictor.blend.output(outcome.predictor.layout.parse(frame))


def entries(outcome):
    return {entry.algorithm: entry for entry in outcome.predictor.report.leaderboard}


def model(*arguments, **keywords):
    return Model(fit(*arguments, **keywords).predictor)


def reloaded(fitted, folder):
    fitted.save(folder / "model.autogrd")
    return load(folder / "model.autogrd")
