"""`python rivals.py RIVAL TASK=FOLDER...` fits another library on one core, and keeps its answers.

It needs nothing of this project, since AutoGluon wants an environment of its own. A rival is
`autogluon`, `autogluon-trees` (without its networks), `autogluon-best`, `flaml`, `catboost` or
`lightgbm`; `flaml@15` has 15 seconds.
"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
if "@" in sys.argv[1]:  # on a busy machine, a budget of wall time would bind too early
    origin = time.time()
    time.time = lambda: origin + time.process_time()

import numpy as np
import pandas as pd


def autogluon(X, y, classify, budget, scratch, **more):
    from autogluon.tabular import TabularPredictor

    kind = "regression" if not classify else "binary" if y.nunique() == 2 else "multiclass"
    metric = "log_loss" if classify else "root_mean_squared_error"
    model = TabularPredictor("target", kind, metric, path=scratch, verbosity=0)
    start = time.process_time()
    model.fit(
        X.assign(target=y),
        time_limit=budget,
        num_cpus=1,
        **{"presets": "medium", **more},
    )
    return model, start, model.class_labels if classify else []


def autogluon_trees(*given):
    return autogluon(*given, excluded_model_types=["NN_TORCH", "FASTAI"])


def autogluon_best(*given):
    sequential = {"fold_fitting_strategy": "sequential_local"}
    return autogluon(
        *given,
        presets="best",
        num_stack_levels=0,
        dynamic_stacking=False,
        ag_args_ensemble=sequential,
    )


def flaml(X, y, classify, budget, scratch):
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if classify else ("regression", "rmse")
    start = time.process_time()
    model = AutoML(task=task, metric=metric, time_budget=budget, n_jobs=1, verbose=0, seed=0)
    model.fit(X, y)
    return model, start, model.classes_ if classify else []


def catboost(X, y, classify, budget, scratch):
    from catboost import CatBoostClassifier, CatBoostRegressor

    levels = list(X.select_dtypes("category"))
    kind = CatBoostClassifier if classify else CatBoostRegressor
    start = time.process_time()
    model = kind(thread_count=1, verbose=0, train_dir=scratch, cat_features=levels).fit(X, y)
    return model, start, model.classes_ if classify else []


def lightgbm(X, y, classify, budget, scratch):
    from lightgbm import LGBMClassifier, LGBMRegressor

    start = time.process_time()
    model = (LGBMClassifier if classify else LGBMRegressor)(n_jobs=1, verbose=-1).fit(X, y)
    return model, start, model.classes_ if classify else []


def run(rival, task, folder):
    name, _, budget = rival.partition("@")
    train, test = (
        pd.read_csv(folder / f"{part}.csv", low_memory=False) for part in ("train", "test")
    )
    X = pd.concat([train, test], ignore_index=True).drop(columns="target")
    if name in ("catboost", "lightgbm"):  # they take no raw text: each such column is levels
        X.columns = [f"x{number}" for number in range(X.shape[1])]
        for column in X.select_dtypes(exclude=["number", "bool"]):
            X[column] = X[column].astype(object).fillna("missing").astype(str).astype("category")
    classify = task == "classification"
    with tempfile.TemporaryDirectory() as scratch:
        model, start, classes = RIVALS[name](
            X[: len(train)], train["target"], classify, float(budget) if budget else None, scratch
        )
        seconds = time.process_time() - start
        if name.startswith("autogluon"):  # it skips a model that fails, in silence
            print(*model.model_names(), file=sys.stderr)
        predicted = (model.predict_proba if classify else model.predict)(X[len(train) :])
    kept = {"predicted": np.asarray(predicted), "classes": np.array(list(classes), str)}
    np.savez(folder / f"{rival}.npz", seconds=seconds, **kept)
    print(f"{rival} on {folder.name}: {seconds:.1f} s", file=sys.stderr, flush=True)


RIVALS = {
    each.__name__.replace("_", "-"): each
    for each in (autogluon, autogluon_trees, autogluon_best, flaml, catboost, lightgbm)
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for given in sys.argv[2:]:
        task, _, folder = given.partition("=")
        run(sys.argv[1], task, Path(folder))
