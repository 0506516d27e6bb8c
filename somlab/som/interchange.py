"""Maps to and from SOM_PAK's .cod files, with the same geometry."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.validation import check_fitted
from somlab.errors import InputError
from somlab.files import PathName, replacing
from somlab.som.estimator import SOM
from somlab.som.grid import Grid

_COD_CELL_SHAPES = {"hexa": "hexagonal", "rect": "rectangular"}
_COD_HEADER = re.compile(r"([1-9]\d*) (hexa|rect) (\d+) (\d+) (bubble|gaussian)( .*)?")
_COD_OPTIONS = ("weight=", "fixed=")  # stand among the labels, but tell SOM_PAK how to train on a line


class Codebook(NamedTuple):
    """A map from a .cod file, the labels of each of its cells, and the features' names if the file has them."""

    som: SOM
    labels: list[list[str]]
    feature_names: list[str] | None


def read_cod(path: PathName, encoding: str = "utf-8-sig") -> Codebook:
    """Read a SOM_PAK codebook.

    Parameters
    ----------
    path : str or Path
    encoding : str, default "utf-8-sig"

    Returns
    -------
    Codebook
        `som`, `labels` and `feature_names`. The training options `weight=` and `fixed=` are no labels, and are dropped.

    Examples
    --------
    >>> som, labels, feature_names = read_cod("wine.cod")  # doctest: +SKIP
    """
    name = Path(path).name
    try:
        text = Path(path).read_text(encoding=encoding)
    except UnicodeDecodeError:
        raise InputError(f"{name} is not text in {encoding}. Give its encoding, or save it as UTF-8.") from None
    lines = [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    feature_names = next((words[1:] for _, words in lines if words[0] == "#n"), None)
    lines = [(number, words) for number, words in lines if not words[0].startswith("#")]
    header = _COD_HEADER.fullmatch(" ".join(lines[0][1]).lower()) if lines else None
    if not header:
        raise InputError(f"{name} is not a SOM_PAK map, which starts with a line such as '16 hexa 12 10 gaussian'.")
    n_features, grid = int(header[1]), Grid((int(header[4]), int(header[3])), _COD_CELL_SHAPES[header[2]])
    if len(lines) - 1 != grid.n_cells:
        raise InputError(f"{name} has {len(lines) - 1:,} cells, but its header says {grid.n_cells:,}.")
    if feature_names is not None and len(feature_names) != n_features:
        raise InputError(f"{name} names {len(feature_names)} features, but its header says {n_features}.")
    prototypes = [_numbers(words, n_features, f"Line {number} of {name}") for number, words in lines[1:]]
    som = SOM.from_prototypes(prototypes, grid, neighborhood=header[5])
    labels = [[word for word in words[n_features:] if not word.startswith(_COD_OPTIONS)] for _, words in lines[1:]]
    return Codebook(som, labels, feature_names)


def write_cod(
    som: SOM,
    path: PathName,
    labels: Sequence[str | Sequence[str]] | None = None,
    feature_names: Iterable[str] | None = None,
) -> None:
    """Write a SOM_PAK codebook.

    Parameters
    ----------
    som : SOM
        A fitted, Euclidean map that is no torus, since the format holds no other.
    path : str or Path
    labels : sequence, optional
        A label or a list of labels for each cell. Spaces become underscores. A leading `weight=` or `fixed=`
        gets a colon in place of its sign, or SOM_PAK would take it for an option.
    feature_names : iterable of str, optional
        By default, those of the frame that the map was fitted on.

    Examples
    --------
    >>> write_cod(som, "wine.cod", [f"segment_{s}" for s in segments.cell_labels_])  # doctest: +SKIP
    """
    check_fitted(som)
    grid = som.grid_
    if grid.toroidal:
        raise InputError("A .cod file cannot hold a toroidal map.")
    if som.metric != "euclidean":
        raise InputError(f"A .cod file is always Euclidean, so the winners of this {som.metric} map would change.")
    if labels is not None and len(labels) != grid.n_cells:
        raise InputError(f"There are labels for {len(labels):,} cells, but the map has {grid.n_cells:,}.")
    names = getattr(som, "feature_names_in_", None) if feature_names is None else list(feature_names)
    if names is not None and len(names) != som.n_features_in_:
        raise InputError(f"There are {len(names)} feature names, but the map has {som.n_features_in_} features.")
    lines = [f"{som.n_features_in_} {grid.cell_shape[:4]} {grid.shape[1]} {grid.shape[0]} {som.neighborhood}"]
    if names is not None:
        lines.append(" ".join(["#n", *(_word(name) or "_" for name in names)]))
    for cell, prototype in enumerate(som.prototypes_.tolist()):
        own = [] if labels is None else np.ravel(labels[cell]).tolist()
        lines.append(" ".join([*map(repr, prototype), *filter(None, map(_label, own))]))
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _numbers(words: list[str], n_features: int, place: str) -> Floats:
    try:
        return np.asarray_chkfinite(words[:n_features], dtype=np.float64).reshape(n_features)
    except ValueError:
        raise InputError(f"{place} does not start with {n_features} finite numbers.") from None


def _label(label: object) -> str:
    word = _word(label)
    return word.replace("=", ":", 1) if word.startswith(_COD_OPTIONS) else word


def _word(label: object) -> str:
    return "" if label is None else "_".join(str(label).split())
