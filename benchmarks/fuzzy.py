"""20 passes of fuzzy c-means against scikit-fuzzy and fuzzy-c-means."""

import warnings

import numpy as np
import skfuzzy
from fcmeans import FCM

from benchmarks.harness import blobs, parser, print_table, race
from somlab.cluster import FuzzyCMeans, MergedCentersWarning

K, PASSES = 8, 20


def compare(X: np.ndarray, m: float, target: int, repeats: int) -> list:
    ours = FuzzyCMeans(K, m=m, init=X[:K], max_iter=PASSES, tol=0)
    contenders = {
        "somlab": lambda: ours.fit(X),
        "scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, K, m, error=0, maxiter=PASSES, seed=0),
        "fuzzy-c-means": lambda: FCM(n_clusters=K, m=m, max_iter=PASSES, error=1e-9, random_state=0).fit(X),
    }
    mine, *peers = race(contenders, repeats).values()
    assert ours.n_iter_ == PASSES
    return [m, mine, *peers, min(peers) / mine, target]


def main() -> None:
    repeats = parser(__doc__).parse_args().repeats
    warnings.simplefilter("ignore", MergedCentersWarning)  # the peers' centres merge too, without a word
    X = blobs(200_000, 16)
    header = ["m", "somlab s", "scikit-fuzzy s", "fuzzy-c-means s", "ratio to the better", "target"]
    rows = (compare(X, m, target, repeats) for m, target in [(2.0, 8), (1.7, 4)])
    print_table("Fuzzy c-means, 200,000 x 16, k=8, 20 passes", header, rows)


if __name__ == "__main__":
    main()
