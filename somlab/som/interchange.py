"""Maps to and from minisom, and SOM_PAK's .cod files. The geometry is kept both ways."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.validation import check_fitted
from somlab.errors import InputError
from somlab.files import PathName, replacing
from somlab.kernels.online import METRICS
from somlab.som.estimator import SOM
from somlab.som.grid import Grid

_COD_CELL_SHAPES = {"hexa": "hexagonal", "rect": "rectangular"}
_COD_HEADER = re.compile(r"([1-9]\d*) (hexa|rect) (\d+) (\d+) (bubble|gaussian)( .*)?")


class Codebook(NamedTuple):
    """A map from a .cod file, the labels of each of its cells, and the features' names if the file has them."""

    som: SOM
    labels: list[list[str]]
    feature_names: list[str] | None


def from_minisom(minisom: Any) -> SOM:
    """A fitted `SOM` with the weights of a `MiniSom`, whose x counts our columns and y our rows."""
    weights = minisom.get_weights()
    grid = Grid((weights.shape[1], weights.shape[0]), minisom.topology)
    metrics = [name for name in METRICS if minisom._activation_distance == getattr(minisom, f"_{name}_distance")]
    if not metrics:
        raise InputError("This MiniSom's distance is not Euclidean, Manhattan or cosine, so its winners would change.")
    return SOM.from_prototypes(
        _mirrored(weights.swapaxes(0, 1), grid).reshape(grid.n_cells, -1),
        grid,
        training="online",
        sigma=minisom._sigma,
        learning_rate=minisom._learning_rate,
        decay="asymptotic",
        neighborhood="bubble" if minisom.neighborhood == minisom._bubble else "gaussian",
        metric=metrics[0],
    )


def to_minisom(som: SOM) -> Any:
    """A `MiniSom` with the map's prototypes and distance, and its first sigma and learning rate where it names them."""
    from minisom import MiniSom

    grid = _flat_grid(som, "minisom")
    given = {"sigma": som.sigma, "learning_rate": som.learning_rate}
    minisom = MiniSom(
        grid.shape[1],
        grid.shape[0],
        som.n_features_in_,
        topology=grid.cell_shape,
        neighborhood_function=som.neighborhood,
        activation_distance=som.metric,
        **{name: np.ravel(value)[0] for name, value in given.items() if value is not None},
    )
    minisom.get_weights()[:] = _mirrored(som.prototypes_.reshape(*grid.shape, -1), grid).swapaxes(0, 1)
    return minisom


def read_cod(path: PathName, encoding: str = "utf-8-sig") -> Codebook:
    """Read a SOM_PAK codebook."""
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
    return Codebook(som, [words[n_features:] for _, words in lines[1:]], feature_names)


def write_cod(
    som: SOM,
    path: PathName,
    labels: Sequence[str | Sequence[str]] | None = None,
    feature_names: Iterable[str] | None = None,
) -> None:
    """Write a SOM_PAK codebook, with a label or a list of labels for each cell. Spaces in names become underscores."""
    grid = _flat_grid(som, "A .cod file")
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
        lines.append(" ".join([*map(repr, prototype), *filter(None, map(_word, own))]))
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _mirrored(sheet: Floats, grid: Grid) -> Floats:
    """On hexagonal maps of even height minisom shifts the other rows, which makes its map our mirror image."""
    return sheet[:, ::-1] if grid.hexagonal and grid.shape[0] % 2 == 0 else sheet


def _flat_grid(som: SOM, target: str) -> Grid:
    check_fitted(som)
    if som.grid_.toroidal:
        raise InputError(f"{target} cannot hold a toroidal map.")
    return som.grid_


def _numbers(words: list[str], n_features: int, place: str) -> Floats:
    try:
        return np.asarray_chkfinite(words[:n_features], dtype=np.float64).reshape(n_features)
    except ValueError:
        raise InputError(f"{place} does not start with {n_features} finite numbers.") from None


def _word(label: object) -> str:
    return "" if label is None else "_".join(str(label).split())
