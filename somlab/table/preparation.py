"""From a table to the matrix that is trained on: each column's role, encoding and weight."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby, product
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Mask
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.sampling import rows_by_key
from somlab.table.encodings import CategoryEncoding, Encoding, NumberEncoding, encoding_from_dict, encoding_to_dict
from somlab.table.given_roles import Names, given_roles, settle_roles
from somlab.table.names import require_columns
from somlab.table.reading import read_table
from somlab.table.roles import Guess, guess_roles
from somlab.table.table import Table
from somlab.table.transforms import SCALINGS
from somlab.table.weights import MOST_RELATED_COLUMNS, Relations, fair_weight
from somlab.threads import map_ordered

FIT_ROWS = 100_000
"""Roles and scales are learned from a sample of this many rows."""
MAX_MATRIX_COLUMNS = 10_000
RELATED_ROWS = 5_000
"""Correlations are measured on this many rows, which settles them to about 0.01."""

_ROWS_WORTH_THREADS = 16_384  # on fewer, a column's time goes to Python, which threads cannot share
_BLOCK_ROWS = 65_536
_BAND_COLUMNS = 32  # 16 MB with those rows
_FAIR = "It has a fair say."


@dataclass(frozen=True)
class Preparation:
    """What was decided about each column: its role, its scale and its weight. It holds no ids and no rows.

    Make one with `Preparation.fit`, and turn rows into numbers with `transform`. A study's, `study.preparation`, also
    has the weights that were learned from the rows.

    Attributes
    ----------
    roles, reasons, kinds : dict of str to str
        By column: "feature", "describe", "id" or "ignored"; why; and how it is treated.
    influence : dict of str to float
        Each feature's say in the distances between rows. `weight_reasons` says why.
    notes : list of str
        What was done to the columns.
    """

    roles: dict[str, str]
    reasons: dict[str, str]
    kinds: dict[str, str]
    encodings: dict[str, Encoding]
    """For the features and the describe-only columns."""
    decisions: list[Note]
    """What was done to the columns, as data. `notes` has the same in words."""
    skips_gaps: bool = True
    """Whether gaps are left out of distances. The first model files fill them instead."""
    weight_reasons: dict[str, str] = field(default_factory=dict)
    """Per feature: why it has the say that `influence` gives."""
    fixed: list[str] = field(default_factory=list)
    """The features that the user gave a weight or a scaling. Nothing that is learned changes their say."""
    holds_groups: bool = False
    """Whether `analyze` found natural groups in the training rows."""

    @classmethod
    def fit(
        cls,
        table: Table,
        features: Names = None,
        describe: Names = None,
        id: str | None = None,
        ignore: Names = None,
        weights: Mapping[str, float] | None = None,
        scaling: str | Mapping[str, str] | None = None,
        kinds: Mapping[str, str | Sequence[str]] | None = None,
        row_weights: str | None = None,
        random_state: int = 0,
    ) -> "Preparation":
        """Give each column a role, a scale and a weight. Whatever is not given is guessed.

        Parameters
        ----------
        table : Table
            From `read_table`.
        features : list of str, optional
            Train on these alone. Other usable columns become describe-only.
        describe, ignore : list of str, optional
            Columns to profile but not train on, and columns to leave out.
        id : str, optional
            The column that names the rows.
        weights : dict of str to float, optional
            Multiply a feature's differences. Twice the weight is four times the say.
        scaling : str or dict of str to str, default "auto"
            "auto", "standard", "log", "range" or "none", for all numbers or by column. Use "none" for coordinates.
        kinds : dict, optional
            Treat a column as another kind, such as ``{"region": "category"}`` for integer codes, or
            ``{"tier": ["low", "mid", "high"]}`` for ordered answers.
        row_weights : str, optional
            The column of the rows' weights, which is no feature.
        random_state : int, default 0
            Picks the sample, in a table of over 100,000 rows.

        Examples
        --------
        >>> import somlab
        >>> table = somlab.read_table(somlab.datasets.path("wholesale"))
        >>> somlab.Preparation.fit(table, features=["Milk", "Fresh"]).transform(table.frame).shape
        (440, 2)
        """
        if table.frame.is_empty():
            raise InputError("The table has no rows.")
        columns, kinds, weights = table.frame.columns, dict(kinds or {}), dict(weights or {})
        require_columns(kinds, columns, "a kind")
        scalings = _scalings(scaling, columns)
        _check_weights(weights, columns)
        given = given_roles(columns, feature=features, describe=describe, id=id, ignored=ignore)
        if changed := {name: kind for name, kind in kinds.items() if kind != table.kinds[name]}:
            table = read_table(table, kinds=changed)

        sampled = sample_rows(table.frame, FIT_ROWS, random_state)
        # All of a column that does not vary in the sample, since it may elsewhere.
        sample = {c.name: table.frame[c.name] if len(c) < len(table) and c.min() == c.max() else c for c in sampled}
        guesses = guess_roles(table, sample, kinds)
        choices = settle_roles(sample, guesses, given, only_given_features=features is not None)
        if row_weights is not None:
            require_columns([row_weights], columns, "the rows' weights")
            choices[row_weights] = Guess("ignored", table.kinds[row_weights], "the rows' weights")

        def fit_encoding(name: str) -> Encoding:
            role, kind, _ = choices[name]
            if kind == "category":
                return CategoryEncoding.fit(table.frame[name], trained=role == "feature")
            return NumberEncoding.fit(sample[name], kind, scalings.get(name, "auto"), table.orders.get(name, ()))

        used = [name for name, choice in choices.items() if choice.role in ("feature", "describe")]
        encodings = dict(zip(used, map_ordered(fit_encoding, used, len(table) > _ROWS_WORTH_THREADS), strict=True))
        trained = [encodings[name] for name, choice in choices.items() if choice.role == "feature"]
        preparation = cls(
            roles={name: choice.role for name, choice in choices.items()},
            reasons={name: choice.reason for name, choice in choices.items()},
            kinds={name: choice.kind for name, choice in choices.items()},
            encodings=encodings | _lay_out(trained, weights),
            decisions=_decisions(trained, weights, len(table.frame)),
            fixed=[e.name for e in trained if e.name in weights or _is_scaled_by_choice(e, scalings)],
        )
        if not trained:
            raise NoFeatures(preparation, table.frame)
        return preparation._sharing_say(sampled, weights, random_state)

    @classmethod
    def unchanged(cls, table: Table, features: Iterable[str], **options: Any) -> "Preparation":
        """Pass these numeric columns through as they are, in this order: for a map that was trained elsewhere."""
        names = list(features)
        fitted = cls.fit(table, names, scaling="none", kinds=dict.fromkeys(names, "number"), **options)
        return replace(fitted, encodings=fitted.encodings | _lay_out([fitted.encodings[name] for name in names], {}))

    @property
    def notes(self) -> list[str]:
        """What was done to the columns, in sentences."""
        return list(map(str, self.decisions))

    @property
    def features(self) -> list[str]:
        """In the order of the matrix."""
        return [encoding.name for _, encoding in self._placed()]

    @property
    def described(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == "describe"]

    @property
    def id(self) -> str | None:
        return next((name for name, role in self.roles.items() if role == "id"), None)

    @property
    def places(self) -> list[slice]:
        """Each feature's columns of the matrix."""
        return [place for place, _ in self._placed()]

    @property
    def column_names(self) -> list[str]:
        """Of the matrix. A category has one for each level, such as "region=North"."""
        return [
            name
            for _, one in self._placed()
            for name in (
                [f"{one.name}={level}" for level in one.levels] if isinstance(one, CategoryEncoding) else [one.name]
            )
        ]

    @property
    def n_columns(self) -> int:
        """The width of the matrix."""
        return sum(encoding.width for _, encoding in self._placed())

    @property
    def continuous(self) -> Mask:
        """Which columns of the matrix are neither indicators of a level nor 0/1 flags."""
        placed = [encoding for _, encoding in self._placed()]
        return np.repeat([e.kind != "category" and not e.binary for e in placed], [e.width for e in placed])

    @property
    def influence(self) -> dict[str, float]:
        """Each feature's share of the matrix's variance, which is its say in the distances between rows."""
        variances = {encoding.name: encoding.variance * encoding.weight**2 for _, encoding in self._placed()}
        total = sum(variances.values()) or 1.0
        return {name: variance / total for name, variance in variances.items()}

    def transform(self, frame: pl.DataFrame, keep_gaps: bool = False) -> Floats:
        """The C-ordered float64 matrix of `frame`. A row's result does not depend on the other rows.

        With `keep_gaps`, a gap is NaN, as `missing="skip"` expects. Otherwise it gets the training median, or each
        level's training share.
        """
        self.require_features(frame.columns)
        matrix = np.empty((len(frame), self.n_columns))
        bands = [list(band) for _, band in groupby(self._placed(), lambda pair: pair[0].start // _BAND_COLUMNS)]

        def fill(task: tuple[int, list[tuple[slice, Encoding]]]) -> None:
            # Columns are encoded where they are contiguous, then turned a band at a time, while still in the cache.
            start, band = task
            first, last = band[0][0].start, band[-1][0].stop
            block = pl.DataFrame([frame[encoding.name].slice(start, _BLOCK_ROWS) for _, encoding in band])
            turned = np.empty((last - first, len(block) + 8))[:, :-8]  # padded, or all would share cache lines
            for place, encoding in band:
                encoding.encode(block, turned[place.start - first : place.stop - first], keep_gaps)
            matrix[start : start + _BLOCK_ROWS, first:last] = turned.T

        map_ordered(fill, product(range(0, len(frame), _BLOCK_ROWS), bands), len(frame) > _ROWS_WORTH_THREADS)
        return matrix

    def reweighted(self, multipliers: Mapping[str, float], reasons: Mapping[str, str]) -> "Preparation":
        """With these features' weights multiplied, and a sentence more on why. The `fixed` ones stay as they are."""
        encodings, said = dict(self.encodings), dict(self.weight_reasons)
        for name in multipliers.keys() - self.fixed:
            encodings[name] = replace(encodings[name], weight=encodings[name].weight * multipliers[name])
        for name in reasons.keys() - self.fixed:
            said[name] = reasons[name] if said.get(name, _FAIR) == _FAIR else f"{said[name]} {reasons[name]}"
        return replace(self, encodings=encodings, weight_reasons=said)

    def evenly_weighted(self) -> "Preparation":
        """With nothing shared or learned: a fair say for each feature that is not `fixed`."""
        free = [encoding for _, encoding in self._placed() if encoding.name not in self.fixed]
        encodings = self.encodings | {one.name: replace(one, weight=fair_weight(one)) for one in free}
        return replace(self, encodings=encodings, weight_reasons=self.weight_reasons | {e.name: _FAIR for e in free})

    def can_relate(self, frame: pl.DataFrame) -> bool:
        """Whether `relations` can be measured. In under 20 rows, chance alone makes copies."""
        return len(frame) >= 20 and len(self.features) > 1 and self.n_columns <= MOST_RELATED_COLUMNS

    def relations(self, frame: pl.DataFrame, seed: int = 0) -> Relations:
        """How the features hang together, in a sample of `frame`."""
        rows = sample_rows(frame[self.features], RELATED_ROWS, seed)
        return Relations.of(self.transform(rows, keep_gaps=True), self.places)

    def excesses(self, frame: pl.DataFrame) -> dict[int, Floats]:
        """By column of the matrix: what `transform` cuts off absurd values, so that they win no segment."""
        return {
            place.start: encoding.excess(frame)
            for place, encoding in self._placed()
            if isinstance(encoding, NumberEncoding) and (encoding.scaling.floor or encoding.scaling.ceiling)
        }

    def remarks_on(self, frame: pl.DataFrame) -> list[Note]:
        """The gaps and the new levels in `frame`, and what becomes of them."""
        self.require_features(frame.columns)
        return [remark for _, encoding in self._placed() for remark in encoding.remarks_on(frame, self.skips_gaps)]

    def remarks(self, frame: pl.DataFrame) -> list[str]:
        """`remarks_on`, in sentences."""
        return list(map(str, self.remarks_on(frame)))

    def require_features(self, columns: Iterable[str]) -> None:
        present = set(columns)
        if missing := [repr(name) for name in self.features if name not in present]:
            noun = "column" if len(missing) == 1 else "columns"
            raise InputError(f"The table lacks the {noun} {phrases.listing(missing)}, which the model was trained on.")

    def to_dict(self) -> dict[str, Any]:
        encodings = [encoding_to_dict(encoding) for encoding in self.encodings.values()]
        columns = [
            {"name": name, "role": role, "kind": self.kinds[name], "reason": self.reasons[name]}
            for name, role in self.roles.items()
        ]
        return {
            "columns": columns,
            "encodings": encodings,
            "decisions": [asdict(note) for note in self.decisions],
            "skips_gaps": self.skips_gaps,
            "weight_reasons": self.weight_reasons,
            "fixed": self.fixed,
            "holds_groups": self.holds_groups,
        }

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> "Preparation":
        roles, reasons, kinds = ({c["name"]: c[key] for c in state["columns"]} for key in ("role", "reason", "kind"))
        encodings = {encoding["name"]: encoding_from_dict(encoding) for encoding in state["encodings"]}
        if "decisions" not in state:  # format version 1
            decisions = [Note("preparation", "{words}", details={"words": words}) for words in state["notes"]]
            return cls(roles, reasons, kinds, encodings, decisions, skips_gaps=False)
        decisions = [
            Note(**note | {"importance": Importance(note["importance"]), "cells": tuple(note["cells"])})
            for note in state["decisions"]
        ]
        learned = {name: state[name] for name in ("skips_gaps", "weight_reasons", "fixed", "holds_groups")}
        return cls(roles, reasons, kinds, encodings, decisions, **learned)

    def _sharing_say(self, frame: pl.DataFrame, weights: Mapping[str, float], seed: int) -> "Preparation":
        """Six measures of one thing together get about the say of one."""
        names, encodings = self.features, dict(self.encodings)
        reasons = {name: "Your scaling sets its say." if name in self.fixed else _FAIR for name in names}
        repeats = self.relations(frame, seed).repeats if self.can_relate(frame) else np.zeros((len(names), 1))
        counted = 1 + repeats.sum(axis=1)
        for name, own, share in zip(names, repeats, np.sqrt(counted.min() / counted).round(2).tolist(), strict=True):
            if name in weights:
                reasons[name] = f"Your weight of {weights[name]:g} sets its say."
            elif name not in self.fixed and share < 0.95:
                alike = [names[other] for other in np.argsort(-own, kind="stable")[: (own >= own.max() / 3).sum()]]
                reasons[name] = f"It shares its say with {phrases.listing(alike, 3)}."
                encodings[name] = replace(encodings[name], weight=encodings[name].weight * share)
        return replace(self, encodings=encodings, weight_reasons=reasons)

    def _placed(self) -> list[tuple[slice, Encoding]]:
        placed = [(encoding.columns, encoding) for encoding in self.encodings.values() if encoding.columns]
        return sorted(placed, key=lambda pair: pair[0].start)


class NoFeatures(InputError):
    """No column can be trained on. `preparation` has each column's role and reason."""

    def __init__(self, preparation: Preparation, frame: pl.DataFrame) -> None:
        why = "; ".join(f"{name[:40]}: {reason}" for name, reason in list(preparation.reasons.items())[:4])
        if frame.n_unique() == 1:
            why = f"the table has {phrases.count(len(frame), 'row')} and 1 distinct row, and segments need at least 2"
        super().__init__(f"No column can be trained on ({why}). Name the features, or bring a table that varies.")
        self.preparation = preparation

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args  # so that it can cross from a worker process


def sample_rows(frame: pl.DataFrame, n_rows: int, seed: int) -> pl.DataFrame:
    """The same rows, whatever order they come in."""
    if len(frame) <= n_rows:
        return frame
    return frame[np.sort(rows_by_key(frame.hash_rows(seed).to_numpy(), n_rows))]


def _scalings(scaling: str | Mapping[str, str] | None, columns: list[str]) -> dict[str, str]:
    scalings = dict.fromkeys(columns, scaling) if isinstance(scaling, str) else dict(scaling or {})
    require_columns(scalings, columns, "a scaling")
    for choice in scalings.values():
        if choice not in SCALINGS:
            raise InputError(f"There is no scaling {choice!r}. The scalings are {phrases.listing(SCALINGS)}.")
    return scalings


def _check_weights(weights: Mapping[str, Any], columns: list[str]) -> None:
    require_columns(weights, columns, "a weight")
    for name, weight in weights.items():
        if not (isinstance(weight, Real) and 1e-6 <= float(weight) <= 1e6):
            raise InputError(
                f"The weight of {name!r} must be a number from 0.000001 to 1,000,000, not {weight!r}. "
                "To give a column no say, make it describe-only."
            )


def _is_scaled_by_choice(encoding: Encoding, scalings: Mapping[str, str]) -> bool:
    return isinstance(encoding, NumberEncoding) and scalings.get(encoding.name, "auto") != "auto"


def _lay_out(features: list[Encoding], weights: Mapping[str, float]) -> dict[str, Encoding]:
    """Give each feature its place in the matrix, and a fair weight times the user's."""
    placed, start = {}, 0
    for encoding in features:
        weight = float(weights.get(encoding.name, 1)) * fair_weight(encoding)
        placed[encoding.name] = replace(encoding, weight=weight, columns=slice(start, start + encoding.width))
        start += encoding.width
    if start > MAX_MATRIX_COLUMNS:
        raise InputError(
            f"The features make {start:,} columns, one per number or level, and the limit is {MAX_MATRIX_COLUMNS:,}. "
            "Choose fewer features."
        )
    return placed


def _decisions(features: list[Encoding], weights: Mapping[str, float], n_rows: int) -> list[Note]:
    numbers = [encoding for encoding in features if isinstance(encoding, NumberEncoding)]
    lists = {
        ("log scale", "Put on a log scale, so that a few large values do not rule: {columns}."): [
            encoding.name for encoding in numbers if encoding.scaling.method == "log"
        ],
        ("absurd values", "Absurd values, far from all others, were kept but do not set the scale: {columns}."): [
            f"{encoding.name} ({encoding.n_absurd:,})" for encoding in numbers if encoding.n_absurd
        ],
        ("rare levels", "Rare levels were pooled: {columns}."): [
            f"{e.name} ({e.pooled:,})" for e in features if isinstance(e, CategoryEncoding) and e.pooled
        ],
        ("weights", "Only features have weights, so none was given to {columns}."): [
            name for name in weights if name not in {encoding.name for encoding in features}
        ],
    }
    notes = [Note(*words, count=len(names), details={"columns": names}) for words, names in lists.items() if names]
    if n_rows > FIT_ROWS:
        wording = "Roles and scales come from a random sample of {size:,} of the {count:row}."
        notes.insert(0, Note("sample", wording, count=n_rows, details={"size": FIT_ROWS}))
    return notes
