"""Pieces of SQL, in the dialect that sqlglot translates from. Users' text enters by `name` and `string` alone."""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass

from sqlglot import exp

from somlab.errors import InputError

WRITTEN_IN = "postgres"
FLOAT = "DOUBLE PRECISION"
MOST_COLUMNS = 1_600
"""Of one SELECT. PostgreSQL allows 1,664, and SQLite 2,000."""
_TERMS_IN_A_ROW = 30  # each + is one level of an expression, and SQLite and DuckDB allow 1,000 levels


def name(text: str) -> str:
    return exp.to_identifier(_checked(text), quoted=True).sql(WRITTEN_IN)


def string(text: str) -> str:
    return exp.Literal.string(_checked(text)).sql(WRITTEN_IN)


def number(value: float) -> str:
    return repr(float(value)) if value >= 0 else f"({float(value)!r})"


def total(terms: Iterable[str]) -> str:
    """The sum of any number of terms."""
    terms = list(terms) or ["0"]
    while len(terms) > _TERMS_IN_A_ROW:
        terms = [f"({' + '.join(terms[at : at + _TERMS_IN_A_ROW])})" for at in range(0, len(terms), _TERMS_IN_A_ROW)]
    return " + ".join(terms)


def case(choices: Mapping[str, object], otherwise: object = "NULL") -> str:
    """The value of the first condition that holds."""
    whens = " ".join(f"WHEN {condition} THEN {value}" for condition, value in choices.items())
    return f"CASE {whens} ELSE {otherwise} END" if choices else str(otherwise)


def is_in(value: str, choices: Iterable[object]) -> str:
    return f"{value} IN ({', '.join(map(str, choices))})"


@dataclass(frozen=True)
class Step:
    """A SELECT of the working for one row of the user's table. The next step calls it `r`."""

    sql: str
    fence: str
    """What keeps the engine from pasting this step's expressions into every place where the next one uses them."""

    @classmethod
    def first(cls, columns: Mapping[str, str], fence: str) -> "Step":
        return cls(f"SELECT {_listed(columns)} {fence}", fence)

    def then(self, columns: Mapping[str, str], beside: str = "", where: str = "") -> "Step":
        """The next step, for each row `p` of the table `beside` if there is one."""
        return Step(f"{self._select(columns, beside)} {where and f'WHERE {where}'} {self.fence}", self.fence)

    def best(self, columns: Mapping[str, str], order: str, beside: str = "") -> "Step":
        """As `then`, but only the row that comes first in this order."""
        return Step(f"{self._select(columns, beside)} ORDER BY {order} LIMIT 1", self.fence)

    def _select(self, columns: Mapping[str, str], beside: str) -> str:
        return f"SELECT {_listed(columns)} FROM ({self.sql}) AS r" + (beside and f" CROSS JOIN {beside} AS p")


def require_narrow(columns: Sized) -> None:
    if len(columns) > MOST_COLUMNS:
        raise InputError(
            f"The model needs {len(columns):,} columns of working, and databases allow about {MOST_COLUMNS:,}. "
            "Train on fewer features, or use `somlab score`."
        )


def _listed(columns: Mapping[str, str]) -> str:
    require_narrow(columns)
    return ", ".join(f"{value} AS {alias}" for alias, value in columns.items())


def _checked(text: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold {text!r}, which has a null character in it.")
    return text
