"""Logs an experiment for each way to train, and prints its held-out score and predictions."""

import json
import sys

import lightgbm as lgb
import mlflow
import pandas as pd
import xgboost as xgb
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

frame = pd.read_parquet(sys.argv[1])
X, y = frame.drop(columns="y"), frame.y
X_train, X_test, y_train, y_test = X[:150], X[150:], y[:150], y[150:]
for library in (mlflow.sklearn, mlflow.xgboost, mlflow.lightgbm):
    library.autolog(log_models=False)


def scored(model):
    """The training score comes first, so the test's is logged as `log_loss-2_X_test`."""
    X_train, X_test = X[:150], X[150:]  # MLflow finds only the names of local variables
    model.fit(X_train, y_train)
    metrics.log_loss(y_train, model.predict_proba(X_train))
    metrics.log_loss(y_test, model.predict_proba(X_test))
    return model.predict_proba(X_test)[:, 1]


def forest():
    return scored(RandomForestClassifier(5, max_samples=1.0, min_samples_leaf=5, random_state=42))


def unscaled():
    return scored(LogisticRegression(C=0.05, class_weight={0: 1, 1: 3}))


def scaled():
    return scored(make_pipeline(StandardScaler(), LogisticRegression(C=0.05)))


def xgboost_train():
    train, valid = xgb.DMatrix(X_train, y_train), xgb.DMatrix(X_test, y_test)
    params = {"objective": "binary:logistic", "subsample": 0.7, "seed": 3, "nthread": 1}
    sets = [(train, "train"), (valid, "valid")]
    model = xgb.train(params, train, 500, evals=sets, early_stopping_rounds=3, verbose_eval=False)
    return model.predict(valid, iteration_range=(0, model.best_iteration + 1))


def xgboost_estimator():
    model = xgb.XGBClassifier(n_estimators=6, monotone_constraints=(1, 0, 0, 0, -1), n_jobs=1)
    model.fit(X_train, y_train, eval_set=[(X_test, y_test), (X_train, y_train)], verbose=False)
    return model.predict_proba(X_test)[:, 1]


def lightgbm_train():
    train = lgb.Dataset(X_train, y_train)
    params = {"objective": "binary", "eta": 0.3, "feature_fraction": 0.6, "seed": 3, "n_jobs": 1}
    sets = {"valid_sets": [train, train.create_valid(X_test, y_test)]}
    stop = lgb.early_stopping(3, verbose=False)
    model = lgb.train(params, train, 500, **sets, valid_names=["train", "valid"], callbacks=[stop])
    return model.predict(X_test)


def lightgbm_estimator():
    return scored(lgb.LGBMClassifier(n_estimators=6, lambda_l2=9, n_jobs=1))


predicted = {}
for train in (forest, unscaled, scaled, xgboost_train, xgboost_estimator, lightgbm_train):
    mlflow.set_experiment(train.__name__)
    with mlflow.start_run():  # autologging does not tag a run that it did not start
        predicted[train.__name__] = train().tolist()
mlflow.set_experiment("lightgbm_estimator")
predicted["lightgbm_estimator"] = lightgbm_estimator().tolist()
print(json.dumps(predicted))
