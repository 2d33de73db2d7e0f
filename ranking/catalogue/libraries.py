"""The modules that recipes draw on, under their own names."""

from ranking.catalogue.calls import Module, Name

OWN_PARTS: list[Name] = []  # what a recipe or a model's file may name of `parts`
_NEEDS: dict[str, str] = {}


def _part(file: str, *names: str, needs: str | None = None) -> Module:
    """A module of `parts`, the names that it offers, and the package that it imports."""
    path = f"ranking.catalogue.parts.{file}"
    OWN_PARTS.extend(Name(path, name) for name in names)
    if needs:
        _NEEDS[path] = needs
    return Module(path)


def package_for(name: Name) -> str:
    """The top-level package that must be installed to build it."""
    return _NEEDS.get(name.module) or name.module.partition(".")[0]


compose = Module("sklearn.compose")
discriminant_analysis = Module("sklearn.discriminant_analysis")
ensemble = Module("sklearn.ensemble")
feature_selection = Module("sklearn.feature_selection")
gaussian_process = Module("sklearn.gaussian_process")
impute = Module("sklearn.impute")
kernel_approximation = Module("sklearn.kernel_approximation")
kernels = Module("sklearn.gaussian_process.kernels")
linear_model = Module("sklearn.linear_model")
model_selection = Module("sklearn.model_selection")
multiclass = Module("sklearn.multiclass")
naive_bayes = Module("sklearn.naive_bayes")
neighbors = Module("sklearn.neighbors")
neural_network = Module("sklearn.neural_network")
pipeline = Module("sklearn.pipeline")
preprocessing = Module("sklearn.preprocessing")
svm = Module("sklearn.svm")
tree = Module("sklearn.tree")
xgboost = Module("xgboost")

averaging = _part("averaging", "AveragedClassifier", "AveragedRegressor")
boosting = _part(
    "boosting", "BoostedClassifier", "BoostedRegressor", "LogBoostedRegressor", needs="lightgbm"
)
cat_boosting = _part(
    "cat_boosting", "CatBoostedClassifier", "CatBoostedRegressor", needs="catboost"
)
kernel = _part("kernel", "LaplaceClassifier", "LaplaceRegressor", needs="lightgbm")
labels = _part("labels", "AnyLabels", "Calibrated", "PLSDiscriminant")
penalties = _part("penalties", "lasso_logistic", "tuned_elastic_net")
plain = _part("plain", "PlainColumns")
rescaling = _part("rescaling", "Rescaled")
rich = _part("rich", "RichColumns")
views = _part("views", "EngineeredColumns", needs="lightgbm")
