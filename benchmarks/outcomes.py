"""How well `outcome_score` ranks rows that the model never saw, beside logistic regression; and what an outcome costs.

The design was chosen on the tables of the first group alone.
"""

import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import somlab
from benchmarks.harness import blobs, parser, print_table, race
from somlab.outcomes.learning import learn_outcome

CHOSEN_ON = {
    "customers/bank.csv": "y",
    "wild/german.data": None,  # its last column
    "wild/bankloan.csv": "default",
    **{f"labelled/{name}.csv": "label" for name in ("breast_w", "hepatitis", "vote")},
}
MEASURED_ON = {
    "wild/Telco-Customer-Churn.csv": "Churn",
    "wild/marketing_campaign.csv": "Response",
    **{f"labelled/{name}.csv": "label" for name in ("credit_a", "heart_c", "mushroom")},
}
HELD_OUT = 0.4


def logistic_regression(train: pl.DataFrame, test: pl.DataFrame, events: np.ndarray) -> np.ndarray:
    """As a script would do it: z-scores with the median for a gap, and a column for each level."""
    numbers = [name for name, kind in train.schema.items() if kind.is_numeric()]
    words = [name for name in train.columns if name not in numbers]
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), words),
    )
    train, test = (frame.with_columns(pl.col(words).cast(pl.String).fill_null("?")) for frame in (train, test))
    return make_pipeline(columns, LogisticRegression(max_iter=1000)).fit(train, events).decision_function(test)


def held_out_aucs(path: Path, name: str | None, splits: int) -> np.ndarray:
    """The mean AUC of the score, its plane alone and logistic regression, and that claimed for a shuffled outcome."""
    table = somlab.read_table(path)
    frame, name, aucs = table.frame, name or table.frame.columns[-1], []
    usable = [column for column, kind in table.kinds.items() if column != name and kind not in ("id", "text", "date")]
    for seed in range(splits):
        rows = train_test_split(np.arange(len(frame)), test_size=HELD_OUT, stratify=frame[name], random_state=seed)
        train, test = (frame[some] for some in rows)
        study = somlab.analyze(train, k=3, outcome=name, methods=["som"])
        known, events = ((part[name].cast(pl.String) == study.outcome.event).to_numpy() for part in (train, test))
        scored = somlab.score(study.model, test.drop(name))
        rivals = [
            np.nan_to_num(scored.outcome.scores, nan=study.outcome.rate),
            study.outcome.plane.values[scored.cells],
            logistic_regression(train[usable], test[usable], known),
        ]
        shuffled = somlab.analyze(train.with_columns(pl.col(name).shuffle(seed)), k=3, outcome=name, methods=["som"])
        aucs.append([*(roc_auc_score(events, scores) for scores in rivals), shuffled.outcome.evidence.skill])
    return np.mean(aucs, axis=0)


def accuracy(title: str, tables: dict[Path, str | None], splits: int) -> None:
    found = {path.name: held_out_aucs(path, name, splits) for path, name in tables.items()}
    found["mean"] = np.mean(list(found.values()), axis=0)
    header = ["table", "outcome_score", "its plane alone", "logistic regression", "claimed when shuffled"]
    print_table(title, header, ([name, *(f"{auc:.4f}" for auc in aucs)] for name, aucs in found.items()))


def cost(n_rows: int, repeats: int) -> list[object]:
    X = blobs(n_rows, 20)
    events = X[:, 0] + X[:, 1] + np.random.default_rng(0).logistic(size=n_rows) > 3
    frame = pl.DataFrame(X.round(3)).with_columns(gone=events)
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(table := Path(folder) / "customers.csv")

        def segment(*options: str) -> None:
            command = [sys.executable, "-m", "somlab", "segment", table, "--out", folder]
            subprocess.run([*command, *options], check=True, capture_output=True)

        plain, guided = race(
            {"without": lambda: segment("--describe", "gone"), "with": lambda: segment("--outcome", "gone")}, repeats
        ).values()
    study = somlab.analyze(frame, k=3, outcome="gone", methods=["som"])
    tracemalloc.start()
    learn_outcome(study.model.outcome.target, study.placement)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{n_rows:,} x 20", plain, guided, f"{guided / plain - 1:+.0%}", "at most +50%", peak / 1e6]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--splits", type=int, default=5, help="random splits of each table")
    given = options.parse_args()
    sample = {somlab.datasets.path("bank"): "Subscribed"}
    if given.data:
        accuracy("AUC where the design was chosen", {given.data / f: y for f, y in CHOSEN_ON.items()}, given.splits)
        sample = {given.data / file: name for file, name in MEASURED_ON.items()} | sample
    accuracy("AUC on other tables", sample, given.splits)
    if given.repeats:
        header = ["rows", "segment, s", "with --outcome, s", "added", "target", "peak MB of learning"]
        print_table("What an outcome costs", header, (cost(n, given.repeats) for n in (10_000, 100_000, 1_000_000)))


if __name__ == "__main__":
    main()
