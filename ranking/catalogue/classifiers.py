"""The classification catalogue. To add a configuration, add an entry."""

from typing import Any

from ranking.catalogue.calls import Call
from ranking.catalogue.columns import Columns
from ranking.catalogue.configuration import BOOSTED_CLASSES, KERNEL_ROWS, UNWEIGHTED, Configuration
from ranking.catalogue.libraries import (
    discriminant_analysis,
    ensemble,
    feature_selection,
    kernel_approximation,
    labels,
    linear_model,
    model_selection,
    multiclass,
    naive_bayes,
    neighbors,
    neural_network,
    penalties,
    pipeline,
    preprocessing,
    svm,
    tree,
    xgboost,
)


def _xgboost(**settings: Any) -> Call:
    return labels.AnyLabels(
        xgboost.XGBClassifier(subsample=0.8, max_bin=128, random_state=0, **settings)
    )


def _logistic(**settings: Any) -> Call:
    return linear_model.LogisticRegression(max_iter=300, **settings)


def _extra_trees(**settings: Any) -> Call:
    return ensemble.ExtraTreesClassifier(random_state=0, **settings)


CLASSIFIERS = (
    Configuration(
        "xgboost-additive",
        "boosting",
        "xgboost",
        "Boosted trees of depth 2: strong main effects, few interactions.",
        _xgboost(n_estimators=120, max_depth=2, learning_rate=0.08, colsample_bynode=0.5),
        Columns.UNTOUCHED,
        ("boosting-shallow",),
        fast_to_predict=True,
        max_classes=BOOSTED_CLASSES,
    ),
    Configuration(
        "xgboost-shallow",
        "boosting",
        "xgboost",
        "Boosted trees of depth 4, with row and column sampling.",
        _xgboost(n_estimators=150, max_depth=4, learning_rate=0.06, colsample_bynode=0.4),
        Columns.UNTOUCHED,
        ("boosting-shallow", "boosting-deep"),
        fast_to_predict=True,
        max_classes=100,
    ),
    Configuration(
        "xgboost-deep",
        "boosting",
        "xgboost",
        "Boosted trees of depth 8 with small leaves, for many rows and little noise.",
        _xgboost(
            n_estimators=150,
            max_depth=8,
            learning_rate=0.1,
            colsample_bytree=0.7,
            min_child_weight=0.3,
        ),
        Columns.UNTOUCHED,
        ("boosting-deep",),
        fast_to_predict=True,
        max_classes=BOOSTED_CLASSES,
    ),
    Configuration(
        "hist-boosting-leafwise",
        "boosting",
        "hist-gradient-boosting",
        "Leaf-wise boosting in LightGBM's manner, lightly regularised.",
        ensemble.HistGradientBoostingClassifier(
            max_iter=100,
            learning_rate=0.08,
            max_leaf_nodes=20,
            min_samples_leaf=15,
            l2_regularization=1.0,
            max_features=0.5,
            max_bins=127,
            early_stopping=False,
            random_state=0,
        ),
        Columns.STANDARDISED,
        ("boosting-deep",),
        max_classes=5,
    ),
    Configuration(
        "adaboost-trees",
        "boosting",
        "adaboost",
        "AdaBoost on trees of depth 3, with calibrated probabilities.",
        labels.Calibrated(
            ensemble.AdaBoostClassifier(
                tree.DecisionTreeClassifier(max_depth=3, max_features=0.3),
                n_estimators=30,
                learning_rate=0.5,
                random_state=0,
            )
        ),
        probes=("boosting-shallow",),
    ),
    Configuration(
        "random-forest-calibrated",
        "random-forest",
        "random-forest",
        "A fully grown random forest, calibrated on its out-of-bag rows.",
        labels.Calibrated(
            ensemble.RandomForestClassifier(n_estimators=150, oob_score=True, random_state=0)
        ),
        Columns.UNTOUCHED,
        ("forest",),
        has_forest=True,
    ),
    Configuration(
        "random-forest-balanced",
        "random-forest",
        "random-forest",
        "A random forest with larger leaves, in which every class weighs the same.",
        ensemble.RandomForestClassifier(
            min_samples_leaf=3, class_weight="balanced", random_state=0
        ),
        Columns.UNTOUCHED,
        ("forest",),
        has_forest=True,
    ),
    Configuration(
        "extra-trees-calibrated",
        "random-forest",
        "extra-trees",
        "Extremely randomised trees on half the features, calibrated on out-of-bag rows.",
        labels.Calibrated(
            _extra_trees(n_estimators=150, max_features=0.5, bootstrap=True, oob_score=True)
        ),
        probes=("extra-trees",),
        has_forest=True,
    ),
    Configuration(
        "bagged-trees",
        "bagging",
        "bagging",
        "Forty entropy trees, each on a resample of the rows and most of the features.",
        ensemble.BaggingClassifier(
            tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, max_features=0.6),
            n_estimators=40,
            max_samples=0.7,
            random_state=0,
        ),
        probes=("forest", "tree"),
        max_features=500,
        has_forest=True,
    ),
    Configuration(
        "svm-rbf-soft",
        "svm",
        "svm",
        "An RBF support vector machine with a soft margin, for noisy classes.",
        labels.Calibrated(svm.SVC(C=1)),
        probes=("kernel-smooth",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "svm-rbf-hard",
        "svm",
        "svm",
        "An RBF support vector machine with a hard margin, for clean classes.",
        labels.Calibrated(svm.SVC(C=20)),
        probes=("kernel-sharp",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "svm-rbf-ranked",
        "svm",
        "svm",
        "An RBF support vector machine on quantile ranks, for skewed features.",
        labels.Calibrated(svm.SVC(C=3)),
        Columns.RANKED,
        ("kernel-ranked",),
        max_rows=KERNEL_ROWS,
    ),
    Configuration(
        "svm-linear",
        "svm",
        "linear-svm",
        "A linear support vector machine, with calibrated probabilities.",
        labels.Calibrated(svm.LinearSVC(C=0.3, dual=False, tol=1e-3, max_iter=100)),
        probes=("linear", "linear-loose"),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "logistic-ridge",
        "logistic-regression",
        "logistic-regression",
        "Logistic regression with a moderate L2 penalty.",
        _logistic(C=0.5),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "logistic-shrunk",
        "logistic-regression",
        "logistic-regression",
        "Heavily penalised logistic regression on quantile ranks, for few rows or a weak signal.",
        _logistic(C=0.08),
        Columns.RANKED,
        ("linear-ranked",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "logistic-loose",
        "logistic-regression",
        "logistic-regression",
        "Barely penalised logistic regression, for classes that a plane separates.",
        _logistic(C=30),
        probes=("linear-loose",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "logistic-balanced",
        "logistic-regression",
        "logistic-regression",
        "Logistic regression in which every class weighs the same.",
        _logistic(C=0.5, class_weight="balanced"),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "logistic-quadratic",
        "logistic-regression",
        "logistic-regression",
        "Logistic regression on the squares and products of the twenty strongest features.",
        pipeline.make_pipeline(
            feature_selection.SelectKBest(feature_selection.f_classif, k=20),
            preprocessing.PolynomialFeatures(include_bias=False),
            _logistic(C=0.3, tol=1e-3),
        ),
        probes=("quadratic",),
        fast_to_predict=True,
    ),
    Configuration(
        "glm-lasso",
        "glm",
        "logistic-regression",
        "One L1-penalised binomial model for each class: it drops useless features.",
        multiclass.OneVsRestClassifier(
            penalties.lasso_logistic(max_iter=300, C=0.4, tol=1e-2, random_state=0)
        ),
        probes=("linear",),
        interpretable=True,
        fast_to_predict=True,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "glm-least-squares",
        "glm",
        "ridge",
        "Ridge regression on class indicators, its penalty chosen by leave-one-out.",
        labels.Calibrated(linear_model.RidgeClassifierCV(alphas=(0.01, 0.1, 1, 10, 100, 1000))),
        probes=("least-squares",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "lda-shrinkage",
        "discriminant-analysis",
        "lda",
        "Linear discriminant analysis with a shrunk covariance.",
        discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
        probes=("discriminant",),
        interpretable=True,
        fast_to_predict=True,
        max_features=2000,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "pls-discriminant",
        "partial-least-squares",
        "pls",
        "Partial least squares discriminant analysis with up to eight components.",
        labels.Calibrated(labels.PLSDiscriminant()),
        probes=("least-squares",),
        fast_to_predict=True,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "spline-logistic",
        "adaptive-splines",
        "logistic-regression",
        "An additive spline model. It stands in for MARS: its knots are fixed, not searched for.",
        _logistic(C=2),
        Columns.SPLINES,
        ("additive",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "naive-bayes-calibrated",
        "bayesian",
        "gaussian-nb",
        "Gaussian naive Bayes, with its overconfidence calibrated away.",
        labels.Calibrated(naive_bayes.GaussianNB(var_smoothing=0.03)),
        probes=("naive-bayes",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "knn-close",
        "nearest-neighbors",
        "knn",
        "The five nearest rows by Manhattan distance, nearer ones counting more.",
        labels.Calibrated(
            neighbors.KNeighborsClassifier(
                n_neighbors=5, weights="distance", p=1, algorithm="brute"
            )
        ),
        probes=("neighbours",),
        max_rows=100_000,
        abilities=UNWEIGHTED,
    ),
    Configuration(
        "mlp-small",
        "neural-network",
        "mlp",
        "One hidden layer of 32 tanh units with weight decay, fitted by L-BFGS.",
        neural_network.MLPClassifier(
            hidden_layer_sizes=(32,),
            activation="tanh",
            solver="lbfgs",
            alpha=1.5,
            max_iter=100,
            random_state=0,
        ),
        probes=("network",),
        fast_to_predict=True,
    ),
    Configuration(
        "mlp-deep",
        "neural-network",
        "mlp",
        "Two hidden layers of 64 units with weight decay, fitted by Adam.",
        neural_network.MLPClassifier(
            hidden_layer_sizes=(64, 64),
            alpha=0.05,
            learning_rate_init=0.004,
            max_iter=40,
            random_state=0,
        ),
        probes=("network",),
        fast_to_predict=True,
    ),
    Configuration(
        "tree-pruned",
        "decision-tree",
        "decision-tree",
        "One pruned decision tree, with calibrated probabilities.",
        labels.Calibrated(
            tree.DecisionTreeClassifier(
                criterion="entropy",
                max_depth=10,
                min_samples_leaf=3,
                ccp_alpha=0.005,
                random_state=0,
            )
        ),
        Columns.UNTOUCHED,
        ("tree",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "tree-rules",
        "rule-based",
        "decision-tree",
        "At most eight rules, the leaves of a small tree. It stands in for a rule learner.",
        labels.Calibrated(
            tree.DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=5, random_state=0)
        ),
        Columns.UNTOUCHED,
        ("tree",),
        interpretable=True,
        fast_to_predict=True,
    ),
    Configuration(
        "kernel-logistic",
        "other",
        "logistic-regression",
        "Logistic regression on 300 RBF features. It stands in for a Gaussian process classifier.",
        pipeline.make_pipeline(
            kernel_approximation.Nystroem(n_components=300, random_state=0),
            _logistic(C=20, tol=1e-3),
        ),
        probes=("kernel-approximate",),
        fast_to_predict=True,
    ),
    Configuration(
        "vote-diverse",
        "other-ensemble",
        "voting",
        "The mean probabilities of boosting, extra trees and an RBF support vector machine.",
        ensemble.VotingClassifier(
            [
                (
                    "boosting",
                    _xgboost(
                        n_estimators=80, max_depth=5, learning_rate=0.12, colsample_bynode=0.4
                    ),
                ),
                ("trees", _extra_trees(n_estimators=60, max_features=0.4)),
                ("svm", labels.Calibrated(svm.SVC(C=3))),
            ],
            voting="soft",
        ),
        probes=("blend",),
        max_rows=KERNEL_ROWS,
        max_classes=BOOSTED_CLASSES,
    ),
    Configuration(
        "stack-light",
        "stacking",
        "stacking",
        "Logistic regression stacked on a linear model, nearest neighbours and extra trees.",
        ensemble.StackingClassifier(
            [
                ("linear", _logistic(C=0.5, tol=1e-3)),
                (
                    "neighbours",
                    neighbors.KNeighborsClassifier(
                        n_neighbors=5, weights="distance", algorithm="brute"
                    ),
                ),
                ("trees", _extra_trees(n_estimators=30, max_features=0.4)),
            ],
            final_estimator=_logistic(C=3),
            cv=model_selection.KFold(n_splits=3, shuffle=True, random_state=0),
        ),
        probes=("stack",),
        max_rows=100_000,
        abilities=UNWEIGHTED,
        has_forest=True,
    ),
)
