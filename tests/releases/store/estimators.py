"""A profile, and estimators that a user has fitted and pickled."""

import pickle
import subprocess
import sys

import pandas as pd

import autogrd
from tests.releases.store.tables import table

# Between them, these use every class and function of ours that a user's pickle can name.
PICKLED = {
    "label": ("xgboost-additive", "pls-discriminant", "lightgbm-smooth", "tree-pruned"),
    "amount": ("ridge-tuned", "lightgbm-smooth", "additive-rich"),
}


def store(release):
    path = release / "table.csv"
    table().to_csv(path, index=False)
    command = [sys.executable, "-m", "autogrd", "profile", path, "--target", "label", "--json"]
    (release / "profile.json").write_bytes(subprocess.check_output(command))
    frame, fitted = pd.read_csv(path), []
    for target, names in PICKLED.items():
        advice, features = autogrd.recommend(frame, target), frame.drop(columns=target)
        kind = autogrd.AutoGRDClassifier if target == "label" else autogrd.AutoGRDRegressor
        for model in (*map(advice.estimator, names), kind(top=2, budget=3600)):
            model.fit(features, frame[target])
            fitted.append((target, model, model.predict(features).tolist()))
    (release / "estimators.pickle").write_bytes(pickle.dumps(fitted))
