"""Each tool's export, laid out as that tool writes it."""

import optuna
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_validate

from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import METRICS, Metric
from ranking.vocabulary.tasks import Task

RMSE = "neg_root_mean_squared_error"


def scores(found):
    assert found.problems == []
    return sorted(
        (r.dataset, r.algorithm, r.metric, r.status.value if r.value is None else round(r.value, 9))
        for r in found.results
    )


def outcomes(found):
    return [score[1:] for score in scores(found)]


def search(scoring):
    grid = GridSearchCV(Ridge(), {"alpha": [0.1, 1.0]}, scoring=scoring, refit=False, cv=2)
    return pd.DataFrame(grid.fit(*load_diabetes(return_X_y=True)).cv_results_)


def test_a_search_is_one_algorithm_with_parameters_and_unnegated_losses(read):
    table = search("neg_mean_absolute_error")
    table.loc[1, "mean_test_score"] = None
    found = read(table.to_csv(), dataset="d", algorithm="Ridge", metric="mae")
    assert [row.parameters for row in found.results] == [{"alpha": 0.1}, {"alpha": 1.0}]
    assert [row.value for row in found.results] == [-table.mean_test_score[0], None]
    assert [row.status for row in found.results] == ["ok", "failed"]
    assert found.results[0].folds == (-table.split0_test_score[0], -table.split1_test_score[0])
    assert found.results[0].fit_seconds == table.mean_fit_time[0]
    with pytest.raises(InputError, match="the dataset or the algorithm or the metric"):
        read(table.to_csv())


def test_a_search_with_several_metrics_names_them(read):
    table = search({"r2": "r2", "neg_root_mean_squared_error": RMSE, "ours": "neg_max_error"})
    found = read(table.to_json(), dataset="d", algorithm="Ridge")
    assert [row.metric for row in found.results] == ["r2", "rmse"] * 2
    assert found.results[1].value == pytest.approx(-table.mean_test_neg_root_mean_squared_error[0])
    assert "mean_test_ours" in found.warnings[0]
    assert len(read(table.to_csv(), dataset="d", algorithm="Ridge", metric="r2").results) == 2


def test_only_the_last_round_of_a_halving_search_counts(read):
    content = "iter,n_resources,params,mean_test_r2\n0,20,{'a': 1},.9\n1,60,{'a': np.int64(2)},.7\n"
    (row,) = read(content, dataset="d", algorithm="Ridge").results
    assert (row.value, row.parameters) == (0.7, {"a": 2})


MLFLOW_PAGE = (
    "Start Time,Duration,Run ID,Name,Source Type,User,Status,depth,model,seed,f1,rmse,note\n"
    "2024-01-02,1.2s,r1,shy-owl,LOCAL,me,FINISHED,3,XGBRegressor,1,.1,2.5,x\n"
    "2024-01-02,1.2s,r2,big-cat,LOCAL,me,KILLED,3,XGBRegressor,2,,,y\n"
)
MLFLOW_API = (
    "run_id,experiment_id,status,metrics.val_rmse,metrics.test_rmse,metrics.training_r2_score,"
    "params.depth,tags.estimator_name\nr1,0,FINISHED,9,2.5,1,3,XGBRegressor\nr2,0,FAILED,,,,3,xgb\n"
)


@pytest.mark.parametrize("content", [MLFLOW_PAGE, MLFLOW_API], ids=["page", "search_runs"])
def test_mlflow_runs_keep_their_parameters_and_status(read, content):
    found = read(content, dataset="d")
    assert found.format == "MLflow runs"
    assert [(row.algorithm, row.metric, row.value, row.parameters) for row in found.results] == [
        ("xgboost", "rmse", 2.5, {"depth": 3}),
        ("xgboost", "rmse", None, {"depth": 3}),
    ]


WEKA = (
    "@relation InstanceResultListener\n"
    + "".join(
        f"@attribute Key_{key} string\n"
        for key in ("Dataset", "Run", "Fold", "Scheme", "Scheme_options")
    )
    + "@attribute Percent_correct numeric\n@attribute Root_mean_squared_error numeric\n@data\n"
    + "".join(
        f"d,{run},{fold},weka.classifiers.meta.Bagging,'-W weka.classifiers.trees.J48',{score},.3\n"
        for run, fold, score in [(1, 1, 60), (1, 2, 70), (2, 1, 80), (2, 2, 94)]
    )
)


def test_weka_runs_and_folds_are_averaged_from_percentages(read):
    assert scores(read(WEKA)) == [("d", "Bagging_J48_weka", "accuracy", 0.76)]


def test_aslib_runs_take_their_status_over_their_value(read):
    content = "instance_id,repetition,algorithm,acc,runstatus\n2,1,a,0.9,ok\n2,1,b,0,other\n"
    assert scores(read(content)) == [("2", "a", "accuracy", 0.9), ("2", "b", "accuracy", "failed")]


def test_cross_validates_rows_are_the_folds_of_one_run(read):
    table = pd.DataFrame(cross_validate(Ridge(), *load_diabetes(return_X_y=True), scoring=RMSE))
    summarised = pd.concat([table, table.describe()])
    options = {"dataset": "d", "algorithm": "Ridge", "metric": "rmse"}

    for content in (summarised.to_csv(), table.to_csv(index=False)):
        [row] = read(content, **options).results
        assert row.folds == pytest.approx(-table.test_score)

    table.loc[4, "test_score"] = None
    assert outcomes(read(table.to_csv(), **options)) == [("ridge", "rmse", "failed")]


def test_a_search_negates_a_teams_own_loss_too(read):
    metrics = [*METRICS, Metric("cost", Task.REGRESSION, False)]
    content = "params,mean_test_score\n{},-0.5\n"

    assert read(content, metrics, dataset="d", algorithm="a", metric="cost").results[0].value == 0.5


def autologged(*runs):
    """As `search_runs()` saves them."""
    own = {"experiment_id": 1, "status": "FINISHED"}
    return pd.DataFrame({"run_id": f"r{n}", **own, **run} for n, run in enumerate(runs)).to_csv()


def test_an_autologged_pipeline_is_its_last_step(read):
    def pipeline(scaler, steps):
        return {
            "tags.estimator_name": "Pipeline",
            "params.steps": steps,
            "params.scale": scaler,
            "params.model": "Ridge(alpha=3)",
            "params.model__alpha": 3,
            "metrics.training_r2_score": 0.9,
            "metrics.Pipeline_score_X_test": 0.4,
            "metrics.mean_absolute_error_X_train": 1,
            "metrics.mean_absolute_error_X_test": 5,
        }

    whole = pipeline("StandardScaler()", "[('scale', StandardScaler()), ('model', Ridge(alpha=3))]")
    cut_short = pipeline("MinMaxScaler()", "[('scale', MinMaxSc...")

    found = read(autologged(whole, cut_short), dataset="d")

    assert outcomes(found) == [("ridge", "mae", 5)] * 2 + [("ridge", "r2", 0.4)] * 2
    first, last = found.results[0].parameters, found.results[-1].parameters
    assert (first["alpha"], first["pipeline"][:16]) == (3, "StandardScaler #")
    assert last["pipeline"].startswith("MinMaxScaler #")


def searched(scoring, learner="Ridge", value=-0.5):
    parent = {"tags.estimator_name": "GridSearchCV", "params.scoring": scoring}
    child = {"tags.mlflow.parentRunId": "r0", "tags.estimator_name": learner}
    return autologged(parent, {**child, "params.alpha": 2, "metrics.mean_test_score": value})


@pytest.mark.parametrize(("scoring", "outcome"), [("None", ("r2", -0.5)), (RMSE, ("rmse", 0.5))])
def test_a_searchs_children_are_scored_as_their_parent_says(read, scoring, outcome):
    found = read(searched(scoring), dataset="d")

    assert outcomes(found) == [("ridge", *outcome)]
    assert found.results[0].parameters == {"alpha": 2}
    assert "child runs" in found.skipped[0].reason


@pytest.mark.parametrize(
    ("content", "metric"),
    [(searched("recall", "SVC", 0.5), "accuracy"), (searched("None", "PoissonRegressor"), "r2")],
    ids=["recall", "D²"],
)
def test_a_searchs_score_does_not_pass_for_another(read, content, metric):
    try:
        assert read(content, dataset="d", metric=metric).results == []
    except InputError as error:
        assert "'recall'" in str(error)


def test_child_runs_that_are_folds_take_their_parents_model(read):
    parent = {"params.model": "svm", "params.C": 2, "metrics.accuracy": 0.75}
    child = {"tags.mlflow.parentRunId": "r0"}
    folds = ({**child, "params.fold": n, "metrics.accuracy": v} for n, v in enumerate([0.7, 0.8]))

    [row] = read(autologged(parent, *folds), dataset="d").results

    assert (row.algorithm, row.parameters, row.folds) == ("svm", {"C": 2}, (0.7, 0.8))


def test_an_exported_boosters_score_is_its_held_out_sets_even_if_the_sets_are_numbered(read):
    run = {
        "params.num_boost_round": 500,
        "params.early_stopping_rounds": 3,
        "params.verbose_eval": True,
        "params.seed": 7.0,
        "metrics.best_iteration": 11.0,
        "metrics.validation_0-error": 0.25,
        "metrics.validation_1-error": 0.0,
        "metrics.roc_auc": 0.8,
    }

    found = read(autologged(run), dataset="d")

    assert outcomes(found) == [("xgboost", "accuracy", 0.75), ("xgboost", "roc_auc", 0.8)]
    assert (found.results[0].parameters, found.results[0].seed) == ({"num_boost_round": 12}, 7)


@pytest.mark.parametrize(("variable", "is_raw"), [("X_test", True), ("X_test_scaled", False)])
def test_an_estimator_that_was_scored_on_scaled_rows_is_not_rebuilt_unscaled(
    read, variable, is_raw
):
    run = {"tags.estimator_class": "sklearn.svm._classes.SVC", f"metrics.SVC_score_{variable}": 0.9}

    assert read(autologged(run), dataset="d").results[0].raw_columns == is_raw


def test_an_ensembles_member_is_a_parameter_and_not_its_name(read):
    run = {"tags.estimator_name": "BaggingClassifier", "params.estimator": "SVC()"}

    [row] = read(autologged({**run, "metrics.test_accuracy": 0.5}), dataset="d").results

    assert (row.algorithm, row.parameters) == ("bagging", {"estimator": "SVC()"})


def test_mlflows_page_quotes_a_minus_and_does_not_mark_parameters(read):
    content = (
        "Start Time,Run ID,Name,Source Type,Status,alpha,mean_fit_time,mean_test_score,"
        "rank_test_score,estimator_name\n"
        "2024-01-02,r1,a,LOCAL,FINISHED,2,0.1,'-0.2,1,Ridge\n"
        "2024-01-02,r2,b,LOCAL,FINISHED,,,,,GridSearchCV\n"
    )

    [row] = read(content, dataset="d", metric="r2").results

    assert (row.algorithm, row.value, row.parameters) == ("ridge", -0.2, {"alpha": 2})


@pytest.mark.parametrize(
    "content",
    [
        "Name,State,Notes,Created,Runtime,model,depth,accuracy,epoch,val_accuracy\n"
        "a,finished,-,2024-01-01,9,mlp,3,.99,5,.8\nb,running,-,2024-01-01,9,mlp,4,.9,1,.5\n",
        ",summary,config,name\n"
        "0,\"{'accuracy': 0.99, 'val_accuracy': 0.8, 'loss': nan, '_step': 5}\","
        "\"{'model': 'mlp', 'depth': 3}\",a\n",
    ],
    ids=["page", "API"],
)
def test_weights_and_biases_gives_the_validation_score(read, content):
    found = read(content, dataset="d")

    assert found.format == "Weights & Biases runs"
    assert outcomes(found) == [("mlp", "accuracy", 0.8)]
    assert found.results[0].parameters == {"depth": 3}


def test_optunas_pruned_trials_are_skipped_and_its_failed_ones_have_failed(read):
    def objective(trial):
        trial.report(0.99, step=trial.suggest_int("depth", trial.number, trial.number))
        if trial.number == 1:
            raise optuna.TrialPruned
        return -2.5 if trial.number == 0 else float("nan")

    study = optuna.create_study(direction="maximize")
    study.optimize(objective, n_trials=3)

    found = read(study.trials_dataframe().to_csv(), dataset="d", algorithm="xgb", metric="rmse")

    assert [(row.value, row.parameters["depth"]) for row in found.results] == [(2.5, 0), (None, 2)]
    assert "pruned" in found.skipped[0].reason


PYCARET = "Accuracy,AUC,Recall,Prec.,F1,Kappa,MCC"


def test_pycarets_zeros_are_no_scores(read):
    content = (
        f",Model,{PYCARET},TT (Sec)\nsvm,SVM - Linear Kernel,.6,0.0000,.5,.5,.5,.2,.2,.01\n"
        "qda,Quadratic Discriminant Analysis,0,0,0,0,0,0,0,.01\n"
    )

    assert outcomes(read(content, dataset="d")) == [
        ("linear-svm", "accuracy", 0.6),
        ("qda", "accuracy", "failed"),
        ("qda", "roc_auc", "failed"),
    ]


@pytest.mark.parametrize(
    ("second", "outcome"), [(".8,0,1,1,1,1,1", 0.75), ("0," * 6 + "0", "failed")]
)
def test_pycarets_folds_are_averaged_without_their_summaries(read, second, outcome):
    content = (
        f",{PYCARET}\n0,.7,0,1,1,1,1,1\n1,{second}\nMean,.75,0,1,1,1,1,1\nSD,.05,0,0,0,0,0,0\n"
    )

    found = read(content, dataset="d", algorithm="ridge", metric="accuracy")

    assert outcomes(found) == [("ridge", "accuracy", outcome)]


@pytest.mark.parametrize(
    ("columns", "cells", "outcome"),
    [
        ("score_test,score_val", "-3.3,-3.2,root_mean_squared_error", ("rmse", 3.3)),
        ("score_test,score_val", ",-0.4,r2", ("r2", -0.4)),
        ("metric_error_test,metric_error_val", "0.1,0.2,roc_auc", ("roc_auc", 0.9)),
        ("metric_error_test,metric_error_val", "0.5,0.2,log_loss", ("log_loss", 0.5)),
    ],
)
def test_autogluons_signs_and_errors_are_undone(read, columns, cells, outcome):
    content = f"model,{columns},eval_metric\nLightGBMXT_BAG_L1,{cells}\nCatBoost_BAG_L2,{cells}\n"

    first, stacked = read(content, dataset="d").results

    assert (first.algorithm, first.metric, first.value) == ("lightgbm", *outcome)
    assert (first.parameters, stacked.algorithm) == ({"model": "LightGBMXT_BAG_L1"}, "stacking")


def test_h2os_models_are_named_by_their_ids(read):
    content = "model_id,logloss,mean_per_class_error,rmse\n" + "".join(
        f"{model}_AutoML_1_20240101_1{suffix},.5,.3,.4\n"
        for model, suffix in [("GBM_grid_1", "_model_2"), ("GLM_1", ""), ("XRT_1", "")]
    )

    found = read(content, dataset="d")

    names = ["extra-trees", "gradient-boosting", "logistic-regression"]
    assert outcomes(found) == [(name, "log_loss", 0.5) for name in names]
    assert found.results[0].parameters == {"model": "GBM_grid_1_model_2"}


def test_wekas_csv_quotes_its_own_way(read):
    scheme = r"weka.classifiers.functions.SMO,'-C 1,5 -K \"weka.PolyKernel -E 1\"'"
    content = "Key_Dataset,Key_Run,Key_Fold,Key_Scheme,Key_Scheme_options,Percent_correct\n"
    content += f"d,1,1,{scheme},1\nd,1,2,{scheme},92\n"

    [row] = read(content).results

    assert (row.algorithm, row.folds) == ("SMO_weka", (0.01, 0.92))


def test_openmls_tasks_are_protocols(read):
    content = "run_id,task_id,flow_name,data_name,function,value\n" + "".join(
        f"{task},{task},{flow},d,predictive_accuracy,.7\n"
        for task, flow in [(31, "mlr.classif.ranger(13)"), (261, "weka.J48(28)")]
    )

    found = read(content).results

    assert [(row.family, row.protocol) for row in found] == [
        ("random-forest", "openml-task-31"),
        ("decision-tree", "openml-task-261"),
    ]
    assert len({row.protocol for row in read(content, protocol="ours").results}) == 2
