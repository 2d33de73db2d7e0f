"""Model files that between them hold every catalogue entry, with what each says and predicts."""

import json
from dataclasses import replace
from unittest.mock import patch

import pandas as pd
from ranking.fitting.brief import Brief, TeamRecipe
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

import autogrd
from autogrd.fitting import local
from ranking.catalogue import configurations
from ranking.catalogue.calls import Call
from ranking.catalogue.custom.capture import capture
from ranking.fitting import assembly, mixture
from ranking.fitting.budget import Budget
from ranking.fitting.objective import objective_for
from ranking.fitting.plan import Plan
from ranking.vocabulary.tasks import Task
from tests.releases.observations import observe_model
from tests.releases.store.tables import messy_table

TARGETS = {"label", "amount", "rare", "grade"}


def team_pipeline():
    columns = make_column_transformer(
        (SplineTransformer(n_knots=3), ["size"]),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector("plan", dtype_include=["object", "category"]),
        ),
    ).set_output(transform="pandas")
    model = LogisticRegression(C=3, class_weight={"no": 1, "yes": 2})
    return make_pipeline(columns, SelectKBest(f_classif, k=5), model)


def with_few_trees(value):
    """A forest of twelve trees is stored as one of hundreds is."""
    match value:
        case Call(maker, arguments, keywords):
            settings = {name: with_few_trees(each) for name, each in keywords.items()}
            if maker.module in ("sklearn.ensemble", "xgboost"):
                settings |= {name: 12 for name in ("n_estimators", "max_iter") if name in settings}
            elif maker.module.endswith("boosting"):
                settings["rounds"] = 12
            return Call(maker, with_few_trees(arguments), settings)
        case list() | tuple():
            return type(value)(map(with_few_trees, value))
    return value


def blend_of(names, target, metric, *, recipes=(), weights=None, **reading):
    """A fit in which exactly these members are tried, and all are kept with even weights."""

    def in_turn(plan, steps, *_):
        if len(steps) == len(names):
            return None
        candidate = plan.candidates[names[len(steps)]]
        small = replace(candidate.recipe, model=with_few_trees(candidate.recipe.model))
        return replace(candidate, recipe=small)

    def evenly(held, objective, _):
        return mixture._tuned(dict.fromkeys(names, 1 / len(names)), held, objective)

    frame = messy_table().drop(columns=list(TARGETS - {target}))
    data = local.read(frame, {"target": target, **reading}, weights)
    objective = objective_for(data.table.task, metric, data.table.labels)
    budget = Budget(3600, 1)
    prospects = local.SearchPrior.of(
        local.starter_model(objective.guide), local.profile_within(data.table, Budget(1, 1))
    )
    with (
        patch.object(Plan, "next", in_turn),
        patch.object(assembly, "mix", evenly),
        patch.object(mixture, "mix", evenly),
    ):
        outcome = assembly.fit_table(data, objective, Brief(prospects, recipes, names), budget)
    return autogrd.Model(outcome.fitted)


def models():
    for task, target, metric in [
        (Task.CLASSIFICATION, "label", "log_loss"),
        (Task.REGRESSION, "amount", "rmse"),
    ]:
        yield (
            f"every-{task}-entry",
            blend_of([e.name for e in configurations(task)], target, metric),
        )
    pair = ["lightgbm-smooth", "logistic-ridge"]
    yield "threshold", blend_of(["logistic-shrunk"], "rare", "f1")
    yield "three-classes", blend_of([*pair, "xgboost-shallow"], "grade", "balanced_accuracy")
    yield (
        "time",
        blend_of(["lightgbm-smooth", "ridge-tuned"], "amount", "mae", time_column="joined"),
    )
    yield "groups", blend_of(pair, "label", "roc_auc", group_column="town", weights=[1, 2] * 60)
    ours = TeamRecipe("ours", "logistic-regression", capture(team_pipeline()))
    yield "recipe", blend_of(["logistic-ridge", "ours"], "label", "accuracy", recipes=(ours,))


def store(release):
    (folder := release / "models").mkdir(exist_ok=True)
    messy_table(12, seed=3).drop(columns=list(TARGETS)).to_csv(folder / "rows.csv", index=False)
    for name, model in models():
        model.save(folder / f"{name}.autogrd")
        observed = observe_model(model, pd.read_csv(folder / "rows.csv"))
        (folder / f"{name}.json").write_text(json.dumps(observed) + "\n")
