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

    dialect: str
    sql: str = ""

    def then(self, columns: Mapping[str, str], beside: str = "", where: str = "") -> "Step":
        """The next step, for each row `p` of the table `beside` if there is one."""
        # Without an offset, these would paste the step's expressions into every place where the next one uses them.
        fence = "OFFSET 0" if self.dialect in ("postgres", "sqlite") else ""
        return self._select(columns, beside, f"{where and f'WHERE {where}'} {fence}")

    def least(self, cost: str, number: str, columns: Mapping[str, str], beside: str = "") -> "Step":
        """As `then`, but only the row of the least cost. A tie goes to the lowest `number`, as in Python."""
        if self.dialect != "duckdb":
            return self._select(columns, beside, f"ORDER BY {cost}, {number} LIMIT 1")
        # To sort, DuckDB would hold every pair of a row and a cell in memory.
        costs = self.then({"chosen": f"ROW({', '.join(columns.values())})", "cost": f"ROW({cost}, {number})"}, beside)
        best = costs._select({"chosen": "ARG_MIN(r.chosen, r.cost)"}, "", "")
        fields = {name: f"STRUCT_EXTRACT_AT(r.chosen, {at})" for at, name in enumerate(columns, 1)}
        return best.then(fields, where="r.chosen IS NOT NULL")

    def _select(self, columns: Mapping[str, str], beside: str, ending: str) -> "Step":
        require_narrow(columns)
        listed = ", ".join(f"{value} AS {alias}" for alias, value in columns.items())
        source = (self.sql and f"FROM ({self.sql}) AS r") + (beside and f" CROSS JOIN {beside} AS p")
        return Step(self.dialect, f"SELECT {listed} {source} {ending}")


def require_narrow(columns: Sized) -> None:
    if len(columns) > MOST_COLUMNS:
        raise InputError(
            f"The model needs {len(columns):,} columns of working, and databases allow about {MOST_COLUMNS:,}. "
            "Train on fewer features, or use `somlab score`."
        )


def _checked(text: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold {text!r}, which has a null character in it.")
    return text
