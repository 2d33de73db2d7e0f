"""The words that scikit-learn and the boosters take as options. They say nothing of a table."""

import re

_SCIKIT_LEARN = """
    absolute_error accuracy adam adaptive additive_chi2 aic auto average_precision balanced
    balanced_accuracy balanced_subsample ball_tree best bic braycurtis brute canberra chebyshev chi2
    cholesky cityblock constant correlation cosine crammer_singer cyclic deprecated dice distance
    drop eigen elasticnet empirical entropy epsilon_insensitive euclidean exponential f1 f1_macro
    fmin_l_bfgs_b friedman_mse from_dtype gamma gini hamming hard haversine highs highs-ds highs-ipm
    hinge huber identity inf infinity interior-point invscaling jaccard kd_tree knn l1 l2 laplacian
    lbfgs liblinear linear log log2 log_loss logistic loss lsqr mahalanobis manhattan mean median
    minkowski modified_huber most_frequent multinomial nan nan_euclidean neg_log_loss
    neg_mean_absolute_error neg_mean_squared_error neg_root_mean_squared_error newton-cg
    newton-cholesky no_interactions none one_vs_one one_vs_rest optimal ovo ovr p pa1 pa2 pairwise
    passthrough perceptron poisson poly polynomial precomputed prior pyfunc quantile r2 random rbf
    relu revised roc_auc rogerstanimoto russellrao sag saga samme scale seuclidean sgd sigmoid
    simplex soft sokalmichener sokalsneath sparse_cg sqeuclidean sqrt square
    squared_epsilon_insensitive squared_error squared_hinge stratified svd tanh uniform warn yule
    zero
"""
_XGBOOST = """
    binary multi reg count survival logitraw softmax softprob squarederror squaredlogerror
    pseudohubererror absoluteerror quantileerror tweedie cox aft gbtree gblinear dart hist gpu_hist
    exact approx depthwise lossguide gradient_based weighted tree forest shotgun coord_descent
    shuffle greedy thrifty one_output_per_tree multi_output_tree cpu gpu cuda gain weight cover
    total_gain total_cover logloss mlogloss error merror auc aucpr rmse rmsle mae mape
"""
_LIGHTGBM = """
    gbdt gbrt rf random_forest goss bagging regression regression_l1 regression_l2 l2_root mse fair
    mean_squared_error root_mean_squared_error mean_absolute_error multiclass multiclassova
    multiclass_ova ova cross_entropy cross_entropy_lambda xentropy xentlambda split basic
    intermediate advanced serial binary_logloss binary_error multi_logloss multi_error
"""
_CATBOOST = """
    crossentropy multiclassonevsall focal expectile lq logcosh loglinquantile rmsewithuncertainty
    alpha delta q variance_power focal_alpha focal_gamma sqrtbalanced symmetrictree plain ordered
    bayesian bernoulli mvs no newton gradient anyimprovement armijo newtoncosine newtonl2 min max
    forbidden greedylogsum uniformandquantiles maxlogsum minentropy pertree pertreelevel decreasing
    iter inctodec
"""
_WORDS = frozenset(f"{_SCIKIT_LEARN} {_XGBOOST} {_LIGHTGBM} {_CATBOOST}".split())
_NUMBER = re.compile(r"-?\d{1,3}(\.\d{1,6})?")


def is_library_option(text: str) -> bool:
    """Such as "sqrt", "binary:logistic" or "Quantile:alpha=0.9"."""
    first, *rest = re.split("[:=;@ ]", text.lower())
    return first in _WORDS and all(word in _WORDS or _NUMBER.fullmatch(word) for word in rest)
