"""The regression catalogue. To add a configuration, add an entry."""

from typing import Any

from ranking.catalogue.calls import Call
from ranking.catalogue.columns import Columns
from ranking.catalogue.configuration import KERNEL_ROWS, UNWEIGHTED, Configuration
from ranking.catalogue.libraries import (
    compose,
    ensemble,
    feature_selection,
    gaussian_process,
    kernel_approximation,
    kernels,
    linear_model,
    model_selection,
    neighbors,
    neural_network,
    penalties,
    pipeline,
    preprocessing,
    svm,
    tree,
    xgboost,
)

_FOLDS = model_selection.KFold(n_splits=3, shuffle=True, random_state=0)


def _scaled(model: Call) -> Call:
    """For models whose settings assume a target of unit variance."""
    return compose.TransformedTargetRegressor(
        model, transformer=preprocessing.StandardScaler(), check_inverse=False
    )


def _xgboost(**settings: Any) -> Call:
    return xgboost.XGBRegressor(subsample=0.8, random_state=0, **settings)


def _ridge() -> Call:
    return linear_model.RidgeCV(alphas=(0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000))


def _extra_trees(**settings: Any) -> Call:
    return ensemble.ExtraTreesRegressor(random_state=0, **settings)


REGRESSORS = (
    Configuration(
        "xgboost-additive",
        "boosting",
        "xgboost",
        "Boosted trees of depth 2: strong main effects, few interactions.",
        _scaled(_xgboost(n_estimators=150, max_depth=2, learning_rate=0.05, min_child_weight=3)),
        Columns.UNTOUCHED,
        ("boosting-shallow",),
        fast_to_predict=True,
    ),
    Configuration(
        "xgboost-shallow",
        "boosting",
        "xgboost",
        "Boosted trees of depth 4, with row and column sampling.",
        _scaled(_xgboost(n_estimators=250, max_depth=4, learning_rate=0.05, colsample_bynode=0.6)),
        Columns.UNTOUCHED,
        ("boosting-shallow", "boosting-deep"),
        fast_to_predict=True,
    ),
    Configuration(
        "xgboost-deep",
        "boosting",
        "xgboost",
        "Boosted trees of depth 7, for many rows and little noise.",
        _scaled(
            _xgboost(
                n_estimators=250,
                max_depth=7,
                learning_rate=0.05,
                colsample_bynode=0.5,
                min_child_weight=5,
            )
        ),
        Columns.UNTOUCHED,
        ("boosting-deep",),
        fast_to_predict=True,
    ),
    Configuration(
        "xgboost-robust",
        "boosting",
        "xgboost",
        "Boosted trees under the Huber loss, for a target with outliers.",
        _scaled(
            _xgboost(
                n_estimators=200,
                max_depth=5,
                learning_rate=0.05,
                colsample_bynode=0.6,
                objective="reg:pseudohubererror",
                huber_slope=0.5,
                min_child_weight=2,
            )
        ),
        Columns.UNTOUCHED,
        ("boosting-deep",),
        fast_to_predict=True,
    ),
    Configuration(
        "hist-boosting-leafwise",
        "boosting",
        "hist-gradient-boosting",
        "Leaf-wise boosting in LightGBM's manner, lightly regularised.",
        ensemble.HistGradientBoostingRegressor(
            max_iter=120,
            learning_rate=0.08,
            max_leaf_nodes=24,
            min_samples_leaf=15,
            l2_regularization=1.0,
            max_features=0.5,
            early_stopping=False,
            random_state=0,
        ),
        probes=("boosting-deep",),
    ),
    Configuration(
        "random-forest-third",
        "random-forest",
        "random-forest",
        "A fully grown random forest that tries a third of the features at each split.",
        ensemble.RandomForestRegressor(max_features=0.34, random_state=0),
        Columns.UNTOUCHED,
        ("forest",),
    ),
    Configuration(
        "random-forest-smooth",
        "random-forest",
        "random-forest",
        "A random forest with five rows in a leaf, for a noisy target.",
        ensemble.RandomForestRegressor(
            min_samples_leaf=5, max_features=0.5, max_samples=0.7, random_state=0
        ),
        Columns.UNTOUCHED,
        ("forest",),
    ),
    Configuration(
        "extra-trees-deep",
        "random-forest",
        "extra-trees",
        "Fully grown extremely randomised trees, for a smooth target with little noise.",
        _extra_trees(max_features=0.7),
        probes=("extra-trees",),
    ),
    Configuration(
        "extra-trees-smooth",
        "random-forest",
        "extra-trees",
        "Extremely randomised trees with three rows in a leaf.",
        _extra_trees(max_features=0.7, min_samples_leaf=3),
        probes=("extra-trees",),
    ),
    Configuration(
        "bagged-trees",
        "bagging",
        "bagging",
        "Forty trees, each on a resample of the rows and all the features.",
        ensemble.BaggingRegressor(
            tree.DecisionTreeRegressor(min_samples_leaf=2),
            n_estimators=40,
            max_samples=0.7,
            random_state=0,
        ),
        probes=("forest", "tree"),
        max_features=500,
    ),
    Configuration(
        "vote-diverse",
        "bagging",
        "voting",
        "The mean of boosting, extra trees and an RBF support vector machine.",
        _scaled(
            ensemble.VotingRegressor(
                [
                    (
                        "boosting",
                        _xgboost(
                            n_estimators=120, max_depth=4, learning_rate=0.08, colsample_bynode=0.6
                        ),
                    ),
                    ("trees", _extra_trees(n_estimators=50, max_features=0.7, min_samples_leaf=2)),
                    ("svm", svm.SVR(C=2)),
                ]
            )
        ),
        probes=("blend",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "stack-diverse",
        "bagging",
        "stacking",
        "A non-negative mix of ridge, kernel ridge, boosting and extra trees, learned out of fold.",
        _scaled(
            ensemble.StackingRegressor(
                [
                    ("linear", _ridge()),
                    (
                        "kernel",
                        pipeline.make_pipeline(
                            kernel_approximation.Nystroem(n_components=150, random_state=0),
                            _ridge(),
                        ),
                    ),
                    (
                        "boosting",
                        _xgboost(
                            n_estimators=80, max_depth=4, learning_rate=0.12, colsample_bynode=0.6
                        ),
                    ),
                    ("trees", _extra_trees(n_estimators=30, max_features=0.7, min_samples_leaf=2)),
                ],
                final_estimator=linear_model.LinearRegression(positive=True, fit_intercept=False),
                cv=_FOLDS,
            )
        ),
        probes=("stack",),
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "svm-rbf-soft",
        "svm",
        "svm",
        "RBF support vector regression with a wide tube, for a noisy target.",
        _scaled(svm.SVR(C=1, epsilon=0.2)),
        probes=("kernel-smooth",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "svm-rbf-hard",
        "svm",
        "svm",
        "RBF support vector regression with a narrow tube, for a clean target.",
        _scaled(svm.SVR(C=8, epsilon=0.05, tol=0.01)),
        probes=("kernel-sharp",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "svm-rbf-ranked",
        "svm",
        "svm",
        "RBF support vector regression on quantile ranks, for skewed features.",
        _scaled(svm.SVR(C=2)),
        Columns.RANKED,
        ("kernel-ranked",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "gp-matern",
        "gaussian-process",
        "gaussian-process",
        "An exact Gaussian process with a Matérn kernel, its scale and noise fitted.",
        gaussian_process.GaussianProcessRegressor(
            kernels.Sum(
                kernels.Product(
                    kernels.ConstantKernel(constant_value_bounds=(0.01, 1000.0)),
                    kernels.Matern(length_scale=5.0, length_scale_bounds=(0.1, 1000.0), nu=2.5),
                ),
                kernels.WhiteKernel(noise_level=0.2, noise_level_bounds=(1e-5, 2.0)),
            ),
            normalize_y=True,
        ),
        probes=("gaussian-process",),
        max_rows=800,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "gp-approximate",
        "gaussian-process",
        "kernel-ridge",
        "Ridge on 300 RBF features. It stands in for a Gaussian process on a large table.",
        pipeline.make_pipeline(
            kernel_approximation.Nystroem(n_components=300, random_state=0), _ridge()
        ),
        probes=("kernel-approximate",),
        fast_to_predict=True,
    ),
    Configuration(
        "ridge-tuned",
        "linear",
        "ridge",
        "Ridge regression, its penalty chosen by leave-one-out.",
        _ridge(),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "ridge-ranked",
        "linear",
        "ridge",
        "Ridge regression on quantile ranks, for skewed features.",
        _ridge(),
        Columns.RANKED,
        ("linear-ranked",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "elastic-net-tuned",
        "linear",
        "elastic-net",
        "A mostly L1 elastic net, its penalty cross-validated: it drops useless features.",
        _scaled(
            penalties.tuned_elastic_net(
                penalties=20, l1_ratio=0.9, cv=_FOLDS, tol=1e-3, max_iter=300
            )
        ),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "huber-linear",
        "linear",
        "huber",
        "Linear regression under the Huber loss, for a target with outliers.",
        _scaled(linear_model.HuberRegressor(alpha=1.0)),
        probes=("robust",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "ridge-splines",
        "linear",
        "ridge",
        "An additive spline model: one smooth curve for each feature.",
        _ridge(),
        Columns.SPLINES,
        ("additive",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "ridge-quadratic",
        "linear",
        "ridge",
        "Ridge regression on the squares and products of the twenty strongest features.",
        pipeline.make_pipeline(
            feature_selection.SelectKBest(feature_selection.f_regression, k=20),
            preprocessing.PolynomialFeatures(include_bias=False),
            _ridge(),
        ),
        probes=("quadratic",),
        fast_to_predict=True,
    ),
    Configuration(
        "bayesian-linear",
        "bayesian",
        "bayesian-ridge",
        "Bayesian linear regression, its prior fitted to the evidence.",
        _scaled(linear_model.BayesianRidge()),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "bayesian-sparse",
        "bayesian",
        "ard",
        "Bayesian linear regression that learns each feature's relevance.",
        _scaled(linear_model.ARDRegression(max_iter=50)),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
        max_features=300,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "knn-close",
        "nearest-neighbors",
        "knn",
        "The seven nearest rows by Manhattan distance, nearer ones counting more.",
        neighbors.KNeighborsRegressor(n_neighbors=7, weights="distance", p=1, algorithm="brute"),
        probes=("neighbours",),
        max_rows=100_000,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "mlp-small",
        "neural-network",
        "mlp",
        "One hidden layer of 32 tanh units with weight decay, fitted by L-BFGS.",
        _scaled(
            neural_network.MLPRegressor(
                hidden_layer_sizes=(32,),
                activation="tanh",
                solver="lbfgs",
                alpha=1.5,
                max_iter=150,
                random_state=0,
            )
        ),
        probes=("network",),
        fast_to_predict=True,
    ),
    Configuration(
        "mlp-deep",
        "neural-network",
        "mlp",
        "Two hidden layers of 64 units with weight decay, fitted by Adam.",
        _scaled(
            neural_network.MLPRegressor(
                hidden_layer_sizes=(64, 64),
                alpha=0.05,
                learning_rate_init=0.004,
                max_iter=50,
                random_state=0,
            )
        ),
        probes=("network",),
        fast_to_predict=True,
    ),
    Configuration(
        "tree-small",
        "decision-tree",
        "decision-tree",
        "One decision tree of at most twelve leaves.",
        tree.DecisionTreeRegressor(max_leaf_nodes=12, min_samples_leaf=8, random_state=0),
        Columns.UNTOUCHED,
        ("tree",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "tree-deep",
        "decision-tree",
        "decision-tree",
        "One decision tree of depth ten, with five rows in a leaf.",
        tree.DecisionTreeRegressor(max_depth=10, min_samples_leaf=5, random_state=0),
        Columns.UNTOUCHED,
        ("tree",),
        fast_to_predict=True,
    ),
)
