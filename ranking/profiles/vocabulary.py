"""The names that a profile may hold, and what each means to a reader."""

STATISTICS = {
    "rows_per_feature": "rows per feature",
    "categorical_share": "share of categorical features",
    "binary_share": "share of two-valued features",
    "discrete_share": "share of features with at most ten values",
    "most_levels": "most levels in one feature",
    "missing_share": "share of missing cells",
    "duplicate_share": "share of repeated rows",
    "skewness": "mean skewness of the features",
    "kurtosis": "median kurtosis of the features",
    "outlier_share": "share of outlying cells",
    "feature_correlation": "mean correlation between features",
    "intrinsic_dimension": "share of components that hold 95% of the variance",
    "class_balance": "class balance (1 is even)",
    "smallest_class_share": "share of the smallest class",
    "largest_class_share": "share of the largest class",
    "target_skewness": "skewness of the target",
    "target_kurtosis": "kurtosis of the target",
    "target_distinct_share": "share of distinct target values",
    "strongest_association": "strongest correlation of a feature with the target",
    "mean_association": "mean correlation of a feature with the target",
    "weak_feature_share": "share of features unrelated to the target on their own",
}

CONSTANT_PROBE = "constant"  # what any model must beat: it gives the losses their scale

PROBES = {
    "linear": "linear",
    "linear-ranked": "linear-on-ranks",
    "discriminant": "discriminant",
    "additive": "additive spline",
    "quadratic": "quadratic",
    "naive-bayes": "naive Bayes",
    "neighbours": "nearest-neighbour",
    "kernel-smooth": "smooth kernel",
    "kernel-sharp": "sharp kernel",
    "kernel-ranked": "kernel-on-ranks",
    "network": "neural network",
    "tree": "single-tree",
    "forest": "random forest",
    "extra-trees": "extra-trees",
    "boosting-shallow": "shallow boosting",
    "boosting-deep": "deep boosting",
    "blend": "blended",
}
