import pytest

import somlab
from tests.customers import make_customers


@pytest.fixture(autouse=True)
def own_data_folder(monkeypatch, tmp_path_factory):
    """Saved work stays out of the user's folder, and out of other tests."""
    monkeypatch.setenv("SOMLAB_DATA_DIR", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def customers():
    return make_customers()[0]


@pytest.fixture(scope="session")
def truth():
    return make_customers()[1]


@pytest.fixture(scope="session")
def april():
    return make_customers(seed=1, shares=(0.2, 0.3, 0.5))[0]


@pytest.fixture(scope="session")
def study(customers):
    methods = ["som", "kmeans", "fcm"]
    return somlab.analyze(customers, k=3, describe=["churn", "plan", "joined"], methods=methods)


@pytest.fixture
def always_threaded(monkeypatch):
    """Use threads even on tables too small to gain from them."""
    monkeypatch.setattr("somlab.kernels.rows._WORK_WORTH_THREADS", 0)
    monkeypatch.setattr("somlab.kernels.medians._WORTH_THREADS", 0)
