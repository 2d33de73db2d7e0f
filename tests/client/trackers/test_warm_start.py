"""A teammate's settings start a study whose search space was written without them in mind."""

import optuna
import pytest

TEAMMATES = {
    "max_depth": None,
    "reg_alpha": 0,
    "max_leaves": -1,
    "max_features": "sqrt",
    "min_data_in_leaf": 23,
    "boosting_type": "dart",
    "subsample": 0.87,
}


@pytest.fixture
def dataset(client, add):
    client.submit(dataset := add(), "lightgbm", "accuracy", 0.9, params=TEAMMATES)
    return dataset


def ranges(trial):
    trial.suggest_int("max_depth", 2, 9)
    trial.suggest_float("reg_alpha", 1e-3, 10, log=True)
    trial.suggest_int("max_leaves", 2, 64, log=True)
    return trial.suggest_float("max_features", 0.1, 1)


def choices(trial):
    trial.suggest_categorical("clf__min_child_samples", [5, 20, 100])
    trial.suggest_categorical("boosting_type", ["gbdt", "goss"])
    trial.suggest_float("subsample", 0.5, 1, step=0.25)
    return ranges(trial)


def test_trials_hold_nothing_that_a_range_cannot(client, dataset):
    study = optuna.create_study()
    for params in client.trials(dataset, "lightgbm", n=1):
        study.enqueue_trial(params)

    study.optimize(lambda trial: ranges(trial) + trial.suggest_float("subsample", 0.5, 1), 2)

    assert study.trials[0].params["subsample"] == 0.87


@pytest.mark.parametrize("stored", [False, True], ids=["in memory", "in a database"])
def test_a_warm_start_takes_the_nearest_values_of_any_space(client, dataset, tmp_path, stored):
    storage = f"sqlite:///{tmp_path}/study.db" if stored else None
    sampler = optuna.samplers.TPESampler(n_startup_trials=1, seed=0)
    study = optuna.create_study(storage=storage, sampler=sampler)
    for _ in range(2):
        client.warm_start(study, dataset, "LGBMClassifier", n=1)
    assert len(study.trials) == 1

    study.optimize(choices, 3)

    nearest = {"reg_alpha": 1e-3, "max_leaves": 64, "clf__min_child_samples": 20, "subsample": 0.75}
    assert nearest.items() <= study.trials[0].params.items()
    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 3
