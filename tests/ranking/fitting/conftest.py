import pytest

from tests.ranking.fitting.fits import customers, fit, model


@pytest.fixture(scope="session")
def churn():
    """One fit of a messy table, for the tests that only look at it."""
    return fit(customers(), "left", "log_loss", ["lightgbm-smooth", "additive-rich", "knn-close"])


@pytest.fixture(scope="session")
def saved_churn(tmp_path_factory):
    """The path of a classifier that was fitted by macro F1."""
    path = tmp_path_factory.mktemp("models") / "churn.autogrd"
    model(customers(1500), "left", "f1_macro", ["lightgbm-smooth", "additive-rich"]).save(path)
    return path


@pytest.fixture(scope="session")
def saved_spend(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "spend.autogrd"
    model(customers(1500), "spend", "rmse", ["lightgbm-smooth"]).save(path)
    return path
