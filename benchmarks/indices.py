"""The exact silhouette, Davies-Bouldin and Calinski-Harabasz against scikit-learn's."""

from sklearn import metrics

from benchmarks.harness import blobs, parser, print_table, race
from somlab import cluster

CASES = [
    ("silhouette_score", 20_000, 10),
    ("davies_bouldin_score", 1_000_000, 2),
    ("calinski_harabasz_score", 1_000_000, 2),
]


def compare(name: str, n_rows: int, target: int, repeats: int) -> list:
    X = blobs(n_rows, 16)
    labels, values = cluster.KMeans(8).fit_predict(X), {}
    contenders = {
        "somlab": lambda: values.update(ours=getattr(cluster, name)(X, labels)),
        "sklearn": lambda: values.update(theirs=getattr(metrics, name)(X, labels)),
    }
    ours, theirs = race(contenders, repeats).values()
    return [name, f"{n_rows:,} x 16", ours, theirs, theirs / ours, target, abs(values["ours"] / values["theirs"] - 1)]


def main() -> None:
    repeats = parser(__doc__).parse_args().repeats
    header = ["index", "rows", "somlab s", "scikit-learn s", "ratio", "target", "relative difference"]
    print_table("Indices, k=8", header, (compare(*case, repeats) for case in CASES))


if __name__ == "__main__":
    main()
