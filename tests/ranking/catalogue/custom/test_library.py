import numpy as np
import pytest
from lightgbm import LGBMRegressor

from ranking.catalogue.calls import build
from ranking.catalogue.custom.description import layers
from ranking.catalogue.custom.library import library_recipe
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task


@pytest.mark.parametrize(
    ("algorithm", "params", "name", "expected"),
    [
        ("lightgbm", {"num_leaves": 23}, "LGBMClassifier", {"num_leaves": 23}),
        ("LGBM", {"clf__min_data": "5"}, "LGBMClassifier", {"min_child_samples": 5}),
        ("xgboost", {"eta": 0.2, "lambda": 3}, "XGBClassifier", {"learning_rate": 0.2}),
        ("svm", {"svc__C": 3, "memory": None, "verbose": 1}, "SVC", {"C": 3, "verbose": False}),
        ("ridge", {"alpha": "0.5", "max_iter": "None"}, "RidgeClassifier", {"max_iter": None}),
        ("mlp", {"hidden_layer_sizes": "(8, 4)"}, "MLPClassifier", {"hidden_layer_sizes": (8, 4)}),
        ("svm", {"class_weight": {"0": 1, "1": 7}}, "SVC", {"class_weight": {0: 1, 1: 7}}),
        ("bagging", {"max_features": 1}, "BaggingClassifier", {"max_features": 1}),
        ("bagging", {"max_features": 1.0}, "BaggingClassifier", {"max_features": 1.0}),
        ("bagging", {"max_samples": 1}, "BaggingClassifier", {"max_samples": 1.0}),
        ("rf", {"max_depth": 6.0}, "RandomForestClassifier", {"max_depth": 6}),
        ("lgbm", {"lambda_l2": 9, "reg_lambda": 0.0}, "LGBMClassifier", {"reg_lambda": 9}),
        (
            "xgboost",
            {"num_boost_round": 7, "verbose_eval": True, "maximize": None},
            "XGBClassifier",
            {"n_estimators": 7},
        ),
        (
            "lightgbm",
            {"n_estimators": 7, "num_boost_round": 100, "keep_training_booster": False},
            "LGBMClassifier",
            {"n_estimators": 7},
        ),
        (
            "bagging",
            {"estimator": "SVC(C=3)", "estimator__C": 3, "n_estimators": 4},
            "SVC",
            {"C": 3},
        ),
        (
            "adaboost",
            {"estimator": {"class": "DecisionTreeClassifier", "max_depth": 3}},
            "DecisionTreeClassifier",
            {"max_depth": 3},
        ),
        ("svm-rbf-soft", {"C": 9}, "SVC", {"C": 9}),
    ],
)
def test_a_name_with_parameters_gives_that_estimator(algorithm, params, name, expected):
    learner = build(layers(library_recipe(algorithm, params, Task.CLASSIFICATION).model)[-1])
    assert type(learner).__name__ == name
    assert repr({each: learner.get_params()[each] for each in expected}) == repr(expected)


def test_lightgbms_own_names_give_the_model_that_it_gives():
    native = {"num_iterations": 7, "feature_fraction": 0.5, "lambda_l2": 9, "min_data_in_leaf": 4}
    X = np.random.default_rng(0).normal(size=(80, 4))
    rebuilt = build(library_recipe("lightgbm", native, Task.REGRESSION).model).fit(X, X.sum(1))
    original = LGBMRegressor(verbose=-1, **native).fit(X, X.sum(1))
    np.testing.assert_array_equal(rebuilt.predict(X), original.predict(X))


@pytest.mark.parametrize(
    ("algorithm", "params", "reason"),
    [
        ("our-net", {}, "nor a classifier of scikit-learn"),
        ("svm", {"depth": 2}, "no parameter 'depth'"),
        ("svm", {"class_weight": "#0a1b2c3d"}, "`class_weight` was sent as a hash"),
        ("svm", {"pipeline": "PCA #0a1b2c3d"}, r"steps of its own \(PCA\)"),
        ("svm", {"pca__n_components": 3, "svc__C": 1}, r"several steps \(pca, svc\)"),
        ("lightgbm", {"early_stopping_round": 20}, "stopped early"),
        ("lightgbm", {"forced_splits": "splits.json"}, "no parameter 'forced_splits'"),
        ("lightgbm", {"metric": "auc fs=splits.json"}, "several settings"),
        ("svm", {"kernel": "b'bytes'"}, "cannot stand in a recipe"),
    ],
)
def test_what_cannot_be_rebuilt_says_why(algorithm, params, reason):
    with pytest.raises(InputError, match=reason):
        library_recipe(algorithm, params, Task.CLASSIFICATION)
