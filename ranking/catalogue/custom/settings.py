"""The libraries' parameters: which ones there are, and which would leave the process."""

import inspect
import re
from collections.abc import Collection
from typing import Any

# These change how a model is computed, and not what it learns.
THREADS = {"n_jobs", "nthread", "nthreads", "num_threads", "num_thread", "thread_count"}
VERBOSITY_PARAMETERS = {"verbose", "verbosity", "silent", "logging_level"}

# LightGBM takes any keyword, and dozens name files or hosts, so those that do not are listed.
# The first name in a line is that of its scikit-learn interface, and the rest are aliases.
_LIGHTGBM = """
    boosting_type boosting boost
    num_leaves num_leaf max_leaves max_leaf max_leaf_nodes
    learning_rate eta shrinkage_rate
    n_estimators num_iterations num_iteration n_iter num_tree num_trees max_iter
    n_estimators num_round num_rounds nrounds num_boost_round
    subsample_for_bin bin_construct_sample_cnt
    objective objective_type app application loss
    min_split_gain min_gain_to_split
    min_child_weight min_sum_hessian_in_leaf min_sum_hessian_per_leaf min_sum_hessian min_hessian
    min_child_samples min_data_in_leaf min_data_per_leaf min_data min_samples_leaf
    subsample bagging_fraction sub_row bagging
    subsample_freq bagging_freq
    colsample_bytree feature_fraction sub_feature
    colsample_bynode feature_fraction_bynode sub_feature_bynode
    reg_alpha lambda_l1 l1_regularization
    reg_lambda lambda_l2 lambda l2_regularization
    random_state seed random_seed
    early_stopping_rounds early_stopping_round early_stopping n_iter_no_change
"""
_LIGHTGBM_NATIVE = """
    max_depth class_weight importance_type metric data_sample_strategy deterministic device
    device_type force_col_wise force_row_wise pos_bagging_fraction neg_bagging_fraction bagging_seed
    feature_fraction_seed extra_trees extra_seed first_metric_only max_delta_step linear_lambda
    drop_rate max_drop skip_drop xgboost_dart_mode uniform_drop drop_seed top_rate other_rate
    min_data_per_group max_cat_threshold cat_l2 cat_smooth max_cat_to_onehot monotone_constraints
    monotone_constraints_method monotone_penalty feature_contri cegb_tradeoff cegb_penalty_split
    path_smooth interaction_constraints use_quantized_grad num_grad_quant_bins linear_tree max_bin
    max_bins max_bin_by_feature min_data_in_bin data_random_seed enable_bundle use_missing
    zero_as_missing feature_pre_filter categorical_feature num_class is_unbalance scale_pos_weight
    sigmoid boost_from_average reg_sqrt alpha fair_c poisson_max_delta_step tweedie_variance_power
"""
_XGBOOST = """
    n_estimators num_boost_round num_round nrounds
    learning_rate eta
    gamma min_split_loss
    reg_alpha alpha
    reg_lambda lambda
    random_state seed
"""
ALIASES = {
    package: {alias: line.split()[0] for line in table.splitlines() for alias in line.split()}
    for package, table in (("lightgbm", _LIGHTGBM), ("xgboost", _XGBOOST))
}
LIGHTGBM = {*ALIASES["lightgbm"], *_LIGHTGBM_NATIVE.split(), *THREADS, *VERBOSITY_PARAMETERS}

_PLACE = re.compile(
    r"(^|_)(file|filename|path|dir|directory|folder|url|uri|host)s?(_|$)"
    r"|^(memory|storage|input_borders|output_borders|node_type)$"
)
_FIXED_VALUES = {"input": "content", "allow_writing_files": False, "save_snapshot": False}


def defaults_of(maker: Any) -> dict[str, Any]:
    """A class's parameters, also those that it hands on to its bases as `**kwargs`."""
    defaults: dict[str, Any] = {}
    for kind in maker.__mro__:
        if inspect.isfunction(constructor := vars(kind).get("__init__")):
            _, *taken = inspect.signature(constructor).parameters.values()
            named = [p for p in taken if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
            defaults = {p.name: p.default for p in named} | defaults
            if all(p.kind != p.VAR_KEYWORD for p in taken):
                break
    return defaults


def objection(name: str, value: Any, packages: Collection[str]) -> str | None:
    """Why an estimator from one of the `packages` may not be given this setting."""
    is_place = _PLACE.search(name) and not isinstance(value, int | float | None)
    if is_place or value != _FIXED_VALUES.get(name, value):
        return f"its `{name}` would read or write a file, or reach a host"
    if (name, value) in (("cv", "prefit"), ("prefit", True)):
        return (
            "it relies on an estimator that was fitted before, and a recipe holds no fitted state"
        )
    if {"lightgbm", "ranking"} & {*packages} and _holds_a_separator(value):  # ours call it too
        return f"LightGBM would read its `{name}` as several settings"
    return None


def _holds_a_separator(value: Any) -> bool:
    """LightGBM joins its settings into one line of `name=value`, and splits that again."""
    if isinstance(value, list | tuple):
        return any(map(_holds_a_separator, value))
    if hasattr(value, "arguments"):  # an array
        return _holds_a_separator(value.arguments)
    return isinstance(value, str) and "=" in value
