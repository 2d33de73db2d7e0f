"""The libraries' parameters: which ones there are, and which would leave the process."""

import inspect
import re
from collections.abc import Collection
from typing import Any

from ranking.results.boosters import ALIASES

# These change how a model is computed, and not what it learns.
THREADS = {"n_jobs", "nthread", "nthreads", "num_threads", "num_thread", "thread_count"}
VERBOSITY_PARAMETERS = {"verbose", "verbosity", "silent", "logging_level"}

# LightGBM takes any keyword, and dozens name files or hosts, so those that do not are listed.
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
    objective_seed bagging_by_query stochastic_rounding quant_train_renew_leaf histogram_pool_size
    cegb_penalty_feature_lazy cegb_penalty_feature_coupled is_enable_sparse metric_freq
"""
LIGHTGBM = {*ALIASES["lightgbm"], *_LIGHTGBM_NATIVE.split(), *THREADS, *VERBOSITY_PARAMETERS}
# XGBoost's settings that its scikit-learn interface takes only as further keywords.
XGBOOST_NATIVE = {
    *("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type", "updater", "top_k"),
    *("feature_selector", "huber_slope", "quantile_alpha", "tweedie_variance_power"),
    *("max_cached_hist_node", "seed_per_iteration"),
}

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
