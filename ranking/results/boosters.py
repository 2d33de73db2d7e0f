"""What the boosters' parameters mean: their aliases, their rounds, and early stopping."""

from collections.abc import Mapping
from typing import Any

# Before the colon stands the name in the library's scikit-learn interface. After it stand all the
# names, in the order in which the library obeys them when it is given several.
_LIGHTGBM = """
    boosting_type: boosting boost boosting_type
    num_leaves: num_leaves max_leaf num_leaf max_leaves max_leaf_nodes
    learning_rate: learning_rate eta shrinkage_rate
    n_estimators: num_iterations n_iter nrounds max_iter num_tree num_round num_trees num_rounds
    n_estimators: num_iteration num_boost_round n_estimators
    subsample_for_bin: bin_construct_sample_cnt subsample_for_bin
    objective: objective app loss application objective_type
    min_split_gain: min_gain_to_split min_split_gain
    min_child_weight: min_sum_hessian_in_leaf min_hessian min_sum_hessian min_child_weight
    min_child_weight: min_sum_hessian_per_leaf
    min_child_samples: min_data_in_leaf min_data min_samples_leaf min_child_samples
    min_child_samples: min_data_per_leaf
    subsample: bagging_fraction bagging sub_row subsample
    subsample_freq: bagging_freq subsample_freq
    colsample_bytree: feature_fraction sub_feature colsample_bytree
    colsample_bynode: feature_fraction_bynode colsample_bynode sub_feature_bynode
    reg_alpha: lambda_l1 reg_alpha l1_regularization
    reg_lambda: lambda_l2 lambda reg_lambda l2_regularization
    random_state: seed random_seed random_state
    early_stopping_rounds: early_stopping_round early_stopping n_iter_no_change
    early_stopping_rounds: early_stopping_rounds
    monotone_constraints: monotone_constraints mc monotonic_cst monotone_constraint
    monotone_constraints_method: monotone_constraints_method mc_method monotone_constraining_method
    monotone_penalty: monotone_penalty mc_penalty ms_penalty monotone_splits_penalty
    is_unbalance: is_unbalance unbalance unbalanced_sets
    max_delta_step: max_delta_step max_leaf_output max_tree_output
    max_bin: max_bin max_bins
    drop_rate: drop_rate rate_drop
    extra_trees: extra_trees extra_tree
    linear_tree: linear_tree linear_trees
    bagging_seed: bagging_seed bagging_fraction_seed
    data_random_seed: data_random_seed data_seed
    metric: metric metrics metric_types
    num_class: num_class num_classes
"""
_XGBOOST = """
    n_estimators: n_estimators num_boost_round num_round nrounds
    learning_rate: learning_rate eta
    gamma: min_split_loss gamma
    reg_alpha: reg_alpha alpha
    reg_lambda: reg_lambda lambda
    random_state: seed random_state
"""
_CATBOOST = """
    iterations: iterations n_estimators num_boost_round num_trees
    learning_rate: learning_rate eta
    depth: depth max_depth
    l2_leaf_reg: l2_leaf_reg reg_lambda
    loss_function: objective loss_function
    random_seed: random_seed random_state
"""
ALIASES = {
    package: {
        alias: name.strip()
        for name, _, aliases in (line.partition(":") for line in table.splitlines())
        for alias in aliases.split()
    }
    for package, table in (("lightgbm", _LIGHTGBM), ("xgboost", _XGBOOST), ("catboost", _CATBOOST))
}
# The arguments of `train`, and settings that only say what to report.
REPORTING = {
    *("verbose_eval", "keep_training_booster", "maximize", "custom_metric", "custom_loss"),
    *("eval_metric", "disable_default_eval_metric", "metric_period", "use_label_encoder"),
}
_EARLY_STOPPING = {"early_stopping_rounds", "od_type", "od_wait", "od_pval", "use_best_model"}
_ROUNDS = {"n_estimators", "iterations"}


def main_name(package: str, name: str) -> str:
    return ALIASES.get(package, {}).get(name, name)


def obeyed(package: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Without the aliases that the library passes over, since it was also given a stronger one."""
    given = [alias for alias in ALIASES.get(package, ()) if params.get(alias) is not None]
    if "keep_training_booster" in params:  # `lightgbm.train` lets `params` overrule its argument
        given.sort(key=lambda alias: alias == "num_boost_round")
    strongest = {main_name(package, alias): alias for alias in reversed(given)}
    return {
        name: value
        for name, value in params.items()
        if strongest.get(main_name(package, name), name) == name
    }


def stops_early(package: str, params: Mapping[str, Any]) -> bool:
    """Whether it waits on rows that were given to `fit`. CatBoost can also hold out its own."""
    stoppers = [params[name] for name in params if main_name(package, name) in _EARLY_STOPPING]
    if package == "catboost" and params.get("od_type") == "IncToDec" and not params.get("od_pval"):
        stoppers = [params.get("use_best_model")]  # the detector's default, which is off
    return package in ALIASES and any(stoppers) and not params.get("eval_fraction")


def with_rounds(package: str, params: Mapping[str, Any], rounds: int) -> dict[str, Any]:
    """The same model as one that stopped early and kept so many rounds."""
    count = next((name for name in params if main_name(package, name) in _ROUNDS), "n_estimators")
    replaced = {*_ROUNDS, *_EARLY_STOPPING, "early_stopping_min_delta"}
    kept = {name: v for name, v in params.items() if main_name(package, name) not in replaced}
    return kept | {count: rounds}
