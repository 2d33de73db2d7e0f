"""The names of the ranking methods, apart from their code so that `--help` stays quick."""

DEFAULT_METHOD = "auto"
METHODS = ("auto", "average", "autogrd", "knn", "knn+hmr", "knn+pmr", "art", "art+hmr", "art+pmr")
# Rules of thumb that a report measures beside the methods.
BASELINES = ("random-forest", "best-probe")
LEVELS = ("family", "algorithm")
