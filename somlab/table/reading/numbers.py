"""Numbers as people write them: 1 234,50, $1,234.50, 12 %, (45.00)."""

import math
import re
from typing import NamedTuple

import polars as pl

from somlab.errors import InputError
from somlab.table.reading.cells import excerpt, sample

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|(?i:usd|eur|gbp|chf|rub|pln|sek|nok|dkk|czk|jpy|cny|inr|cad|aud|brl|uah)"
    r"|zł|Kč|kr\.?|Rs\.?|руб\.?|р\.|грн\.?|円|元|원"
)
MEASURES = r"mm|cm|km|mi|miles|ft|m2|sq ?ft|mg|kg|lbs?|oz|ml|[KMGT]B|Mbps|kWh|°[CF]|km/h|mph|pcs| [mgl]"
_SPACED = r"\d{1,3}(?:[ '’]\d{3})+"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WRITTEN = (
    rf"^(?<open>\()? ?(?<sign>[+-])? ?(?<before>{_CURRENCY})? ?(?<inner>[(-])? ?"
    rf"(?<digits>(?:{_SPACED}(?:[.,]\d*)?|[\d.,]*\d[.,]?){_EXPONENT})"
    rf"(?<close>\))? ?(?<after>%|{_CURRENCY}|{MEASURES})? ?(?<end>[)-])?$"
)
_VALID = {
    ".": rf"^(?:\d*|[1-9]\d{{0,2}}(?:,\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:\.\d*)?{_EXPONENT}$",
    ",": rf"^(?:\d*|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d*)?{_EXPONENT}$",
}
OTHER_MARK = {".": ",", ",": "."}
_SYMBOLS = "$€£"
_USUAL = {
    mark: rf"^ *-?[{_SYMBOLS}]?(?:\d+|[1-9]\d{{0,2}}(?:(?:[{other}]\d{{3}})+|(?:[ \xa0]\d{{3}})+))(?:[{mark}]\d+)?"
    rf"{_EXPONENT}[ \xa0]?[{_SYMBOLS}]? *$"
    for mark, other in OTHER_MARK.items()
}
DOUBTFUL = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 12.345 is twelve and a bit, or twelve thousand


class Numbers(NamedTuple):
    """A column of text, taken apart. Both readings are null where a cell is no number."""

    plain: dict[str, pl.Series]  # by decimal mark: each cell as a program would write it
    votes: dict[str, int]  # by decimal mark: the cells that allow no other
    doubt: str | None  # a cell whose value depends on the mark
    units: list[str]  # currencies, measures, or the per cent sign
    hint: str | None = None  # the likelier mark, if there is a doubt
    cast: pl.Series | None = None  # the values, if they are known already
    is_rewritten: bool = False  # cells such as 103K or the year 1.970 would not come back from their values

    def values(self, mark: str) -> pl.Series:
        """Int64 if all are whole, and else Float64."""
        return narrow(finite(_cast(self.plain[mark]) if self.cast is None else self.cast))

    def years_mark(self, is_known: bool) -> str | None:
        """The decimal mark with which the cells are years, as 1.970 is with a comma. `is_known` says that they are."""
        if self.doubt is None:
            return None
        mark = "," if "." in self.doubt else "."
        some = sample(self.plain[mark]).cast(pl.Float64, strict=False)
        # One or two values may be years by chance, and prices such as 1.959 for fuel all end in 9.
        is_varied = some.n_unique() > 2 and (some % 10 != 9).any()
        return mark if is_known or (is_varied and are_years(some)) else None

    @property
    def mark(self) -> str | None:
        """The decimal mark, if the column itself tells."""
        return max(self.votes, key=self.votes.__getitem__) if any(self.votes.values()) else None


def are_years(values: pl.Series) -> bool:
    """Whether nearly all are years of living people. A few are slips, such as 1893."""
    return bool(values.cast(pl.Float64).is_between(1900, 2039).sum() > 0.98 * values.count())


def parse_number(text: str, decimal: str | None = None) -> float:
    """Read one number as a person types it.

    Parameters
    ----------
    text : str
        Such as "100,000", "1.234,5", "$40K" or "12%", which is 0.12.
    decimal : {".", ","}, optional
        The decimal mark, where the text could have either. By default a point: "100,000" is a hundred thousand.

    Raises
    ------
    InputError
        If the text is no number.

    Examples
    --------
    >>> parse_number("100,000"), parse_number("2,5"), parse_number("1.2M")
    (100000.0, 2.5, 1200000.0)
    """
    short = re.fullmatch(r"(.*\d) ?([kmbt])", text.strip(), re.IGNORECASE)
    value = take_apart(pl.Series([short[1] if short else text])).values(decimal or ".")[0]
    if value is None:
        raise InputError(f"{excerpt(text)} is not a number.")
    return float(value) * 1000.0 ** ("kmbt".index(short[2].lower()) + 1 if short else 0)


def take_apart(text: pl.Series) -> Numbers:
    """Read each cell with either decimal mark. One that allows a single mark, as 2,5 does, gets it in both."""
    cell = pl.col("text").str.normalize("NFKC").str.strip_chars().str.replace_all("[−–]", "-")
    digits, zero = pl.col("digits"), pl.lit("")
    opened, closed = pl.col("open").is_not_null() | pl.col("inner").eq_missing("("), pl.col("end").eq_missing(")")
    minus = pl.any_horizontal(opened, *(pl.col(part).eq_missing("-") for part in ("sign", "inner", "end")))
    balanced = opened == (closed | pl.col("close").is_not_null())
    parts = (
        text.to_frame("text")
        .lazy()
        .select("text", cell.str.extract_groups(_WRITTEN).struct.unnest())
        .with_columns(digits=pl.when(balanced).then(digits.str.replace_all("[ '’]", "")))
        .with_columns(
            **{mark: digits.str.contains(valid).fill_null(False) for mark, valid in _VALID.items()},
            sign=pl.when(minus).then(pl.lit("-")).otherwise(zero),
            scale=pl.when(pl.col("after") == "%").then(pl.lit("e-2")).otherwise(zero),
            units=pl.coalesce("before", "after").str.strip_chars(),
            # Spaces between thousands leave a point or a comma no other job.
            spaced=digits.str.contains("[ '’]"),
        )
    )
    point = pl.when(pl.col(".") & ~(pl.col("spaced") & digits.str.contains(",", literal=True)))
    comma = pl.when(pl.col(",") & ~(pl.col("spaced") & digits.str.contains(".", literal=True)))
    read = parts.select(
        "text",
        "units",
        point=point.then(pl.col("sign") + digits.str.replace_all(",", "", literal=True) + pl.col("scale")),
        comma=comma.then(
            pl.col("sign") + digits.str.replace_all(".", "", literal=True).str.replace(",", ".") + pl.col("scale")
        ),
    ).collect()
    by_point, by_comma = read["point"], read["comma"]
    doubts = read["text"].filter(by_point != by_comma)
    return Numbers(
        {".": by_point.fill_null(by_comma), ",": by_comma.fill_null(by_point)},
        {
            ".": int((by_point.is_not_null() & by_comma.is_null()).sum()),
            ",": int((by_comma.is_not_null() & by_point.is_null()).sum()),
        },
        doubts[0].strip() if len(doubts) else None,
        sorted(read["units"].drop_nulls().unique()),
        _hint(by_point.filter(by_point == by_comma), doubts),
    )


def _hint(unmarked: pl.Series, doubts: pl.Series) -> str | None:
    """Beside a bare 30, the mark in 1.200 parts thousands: decimals would be 30.000, or else 1.2.

    So does that in a rare 1.006 among whole numbers that run into the hundreds.
    """
    n_digits = unmarked.str.strip_prefix("-").str.len_bytes()
    if unmarked.is_empty() or (n_digits > 3).any():
        return None
    last = r"\d" if (n_digits == 3).sum() > len(doubts) else "0"
    return next((OTHER_MARK[mark] for mark in ".," if doubts.str.contains(rf"[{mark}]\d\d{last}").any()), None)


def read_numbers(text: pl.Series, decimal: str | None = None) -> Numbers:
    """`take_apart`, but only for the odd cells if the bulk of a column is written in one usual way."""
    some = sample(text)
    for mark in decimal or ".,":
        usual = some.filter(some.str.contains(_USUAL[mark]))
        n_clear = len(usual) - int(usual.str.contains(_USUAL[OTHER_MARK[mark]]).sum())
        if len(usual) >= 0.9 * len(some) and (n_clear or not text.str.contains("[.,]").any()):
            break
    else:
        return take_apart(text)

    plain, values, is_odd, units = _read_bulk(text, mark, is_bare=usual.str.contains(rf"^[-+\deE{mark}]+$").all())
    if not is_odd.any():
        return Numbers({".": plain, ",": plain}, {mark: n_clear}, None, units, cast=values)
    rows = is_odd.arg_true()
    odd = take_apart(text[rows])
    if odd.doubt and n_clear <= odd.votes[OTHER_MARK[mark]]:
        return take_apart(text)
    plain = plain.clone().scatter(rows, odd.plain[mark])
    votes = odd.votes | {mark: odd.votes[mark] + n_clear}
    return Numbers({".": plain, ",": plain}, votes, None, sorted({*units, *odd.units}))


def _read_bulk(text: pl.Series, mark: str, is_bare: bool) -> tuple[pl.Series, pl.Series, pl.Series, list[str]]:
    """The cells written plainly, their values, where that will not do, and the currencies."""
    if is_bare:
        plain = text.str.replace(",", ".", literal=True) if mark == "," else text
        values = _cast(plain)
        is_odd = values.is_null() & text.is_not_null()
        return plain, values, is_odd | text.str.contains(".", literal=True) if mark == "," else is_odd, []
    dropped = [*_SYMBOLS, " ", "\xa0", OTHER_MARK[mark]]
    plain = text.str.replace_many([mark, *dropped], [".", *[""] * len(dropped)])
    units = sorted(symbol for symbol in _SYMBOLS if text.str.contains(symbol, literal=True).any())
    values = _cast(plain)
    return plain, values, values.is_null() & text.is_not_null() | ~text.str.contains(_USUAL[mark]), units


def _cast(plain: pl.Series) -> pl.Series:
    if sample(plain).str.contains(r"^[-+]?\d+$").all():
        whole = plain.cast(pl.Int64, strict=False)
        if whole.null_count() == plain.null_count():
            return whole
    return plain.cast(pl.Float64, strict=False)


def is_measure(unit: str) -> bool:
    """Whether a unit is anything but a currency or the per cent sign."""
    return unit != "%" and not pl.Series([unit]).str.contains(f"^(?:{_CURRENCY})$").item()


def is_known_unit(word: str) -> bool:
    """Whether `take_apart` reads numbers with this word by itself."""
    return bool(take_apart(pl.Series([f"1 {word}"])).units)


def finite(values: pl.Series) -> pl.Series:
    """NaN and infinity as gaps."""
    if not values.dtype.is_float() or math.isfinite(values.sum()):
        return values
    return values.set(~values.is_finite().fill_null(True), None)


def is_whole(values: pl.Series) -> bool:
    if not values.dtype.is_float():
        return True
    return not any(value and value % 1 for value in values.head(20).to_list()) and (values == values.floor()).all()


def narrow(values: pl.Series) -> pl.Series:
    """Whole numbers as integers, whether they were saved as 12 or as 12.0."""
    if values.dtype.is_float() and is_whole(values) and (values.abs() < 2**53).all():
        return values.cast(pl.Int64)
    return values
