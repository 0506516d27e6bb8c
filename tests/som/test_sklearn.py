import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from somlab import SOM, SOMClustering


def expected_failures(estimator):
    if getattr(estimator, "training", None) != "online":
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "Online training depends on the order of the rows."}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@parametrize_with_checks(
    [SOM((3, 4), epochs=5), SOM((3, 4), training="online", epochs=3), SOMClustering(2, SOM((3, 4), epochs=5))],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)
