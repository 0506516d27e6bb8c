import pytest

import somlab
from tests.customers import make_customers


@pytest.fixture(scope="package")
def customers():
    return make_customers()[0]


@pytest.fixture(scope="package")
def truth():
    return make_customers()[1]


@pytest.fixture(scope="package")
def april():
    return make_customers(seed=1, shares=(0.2, 0.3, 0.5))[0]


@pytest.fixture(scope="package")
def study(customers):
    methods = ["som", "kmeans", "fcm"]
    return somlab.analyze(customers, k=3, describe=["churn", "plan", "joined"], methods=methods)
