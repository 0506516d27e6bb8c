"""Telling a column's kind from its name and a sample of its cells."""

import re

import polars as pl

from somlab.table.limits import MAX_LEVELS
from somlab.table.names import name_words
from somlab.table.reading import cells, dates, durations, numbers, scales, suffixes

_FEW_LEVELS = 20  # so few distinct values are levels, however short the table
_LAST_GUESSED_DAY = 55_000  # in 2050, as a spreadsheet counts
_OWNERS = "customer|cust|client|user|member|account|household|person|patient|visitor|subscriber|kunden?|клиента?"
_NAMES_A_ROW = re.compile(rf"(?:{_OWNERS}|row)?(?:id|uuid|guid)|(?:id|код|номер)(?:{_OWNERS})|unnamed0|rownames")
_NUMBERS_A_ROW = re.compile(
    rf"(?:{_OWNERS}|invoice|order|receipt|card|serial|contract|policy|row)(?:no|nr|num|number|nummer|key|code|ref)"
)
_RUN_TOGETHER = re.compile(r"(?:order|product|item|store|shop|invoice|transaction|session|employee|loan)id|\w+code")
_CODE_WORDS = {"id", "uuid", "guid", "code", "sku", "ean", "isbn", "iban", "zip", "zipcode", "postcode", "plz", "инн"}
_SERIAL_WORDS = {"no", "nr", "number", "key", "ref", "phone", "telephone", "tel", "номер", "телефон"}
_CUSTOMER = {"customer", "cust", "client", "cliente", "klient", "kunde", "клиент", "acct"}
_COUNT_WORDS = {"n", "num", "count", "total", "per", "has", "is", "of", "to", "by", "days", "years"}
_DATE_WORDS = {"date", "dt", "datum", "дата", "fecha", "dob", "birthday", "birthdate", "datetime", "timestamp"}
_EVENT_WORDS = {"joined", "seen", "created", "updated", "registered", "signup", "born", "since"}


def guess_kind(column: pl.Series, decimal: str | None = None) -> str:
    if column.dtype in (pl.Date, pl.Datetime):
        return "date"
    if column.dtype in (pl.Boolean, pl.Enum):
        return "category"
    if column.dtype == pl.Duration:
        return "number"
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return "text"
    if column.dtype.is_numeric():
        return _kind_of_numbers(column)
    text = cells.as_text(column)
    return "category" if decimal != "," and lists_choices(text) else _kind_of_text(text)


def may_be_code(name: str) -> bool:
    """Whether the name alone speaks for keeping a column as typed."""
    words = name_words(name)
    return _names_rows(name) or _is_code_name(words) or _is_serial_name(words)


def may_list_choices(text: pl.Series) -> bool:
    """Whether all cells are like 3, 1,2 and 2,4, which may be the options that were ticked."""
    if not text.head(100).str.contains(r"^\d\d?,").any():
        return False
    some = cells.sample(text)
    return (cells.is_gap(some) | some.str.contains(r"^ *[1-9]\d?(?: *, *[1-9]\d?)* *$")).all()


def lists_choices(text: pl.Series) -> bool:
    """Whether the cells clearly list options, and have no decimal comma."""
    if not may_list_choices(text):
        return False
    some = cells.sample(text).str.replace_all(" ", "", literal=True)
    some = some.filter(~cells.is_gap(some))
    lists = [list(map(int, cell.split(","))) for cell in some.unique() if "," in cell]
    if any(len(ticked) > 2 for ticked in lists):
        return True
    # Options are listed in rising order, as decimals would be half of the time. But half marks are 1,5 to 4,5.
    firsts, seconds = ({ticked[i] for ticked in lists} for i in (0, 1))
    is_rising = all(first < second < 10 for first, second in lists) and min(len(firsts), len(seconds)) > 1
    return is_rising and len(lists) >= 3 and len(lists) < some.n_unique() <= len(some) / 3


def holds_durations(text: pl.Series) -> bool:
    """Whether most cells are lengths of time or times of day."""
    some = cells.sample(text)
    some = some.filter(some.str.contains(r"\d"))
    if 2 * some.str.contains(r"\d\s?\p{L}|:").sum() <= len(some):  # spares plain numbers the long pattern
        return False
    return 2 * durations.read_durations(some)[0].count() > len(some)


def _names_rows(name: str) -> bool:
    joined = "".join(name_words(name))
    return bool(_NAMES_A_ROW.fullmatch(joined) or _NUMBERS_A_ROW.fullmatch(joined))


def _is_code_name(words: list[str]) -> bool:
    is_code = _CODE_WORDS & set(words[-1:]) or words[:1] == ["id"] or _RUN_TOGETHER.fullmatch("".join(words))
    return bool(is_code) and not _COUNT_WORDS & set(words)


def _is_serial_name(words: list[str]) -> bool:
    return bool(_SERIAL_WORDS & set(words[-1:]) or "".join(words) in _CUSTOMER) and not _COUNT_WORDS & set(words)


def _kind_of_numbers(column: pl.Series) -> str:
    words = name_words(column.name)
    is_dated = (_DATE_WORDS | _EVENT_WORDS) & {*words[:1], *words[-1:]} and not _COUNT_WORDS & set(words)
    # No count or amount is this long, and a float could not hold it.
    head = column.head(50).drop_nulls().to_list()
    if column.dtype.is_integer() and 2 * sum(abs(value) >= 1e15 for value in head) > len(head):
        return "id"
    # Of numbers with eight digits, few are days by chance.
    is_dated = is_dated or (len(set(head)) >= 10 and 19_000_101 <= min(head) <= max(head) <= 21_001_231)
    if not (is_dated or may_be_code(column.name)):
        return "number"
    values = numbers.finite(cells.sample(column).cast(pl.Float64)).drop_nulls()
    if values.is_empty():
        return "number"
    if is_dated and not dates.from_numbers(values, last_serial=_LAST_GUESSED_DAY).has_nulls():
        return "date"
    if not numbers.is_whole(values):
        return "number"
    if _names_rows(column.name):
        return "id"
    if _is_code_name(words):
        return _kind_of_codes(values)
    is_serial = _is_serial_name(words) and ((values >= 10_000).all() or values.n_unique() == len(values) > _FEW_LEVELS)
    return "id" if is_serial else "number"


def _kind_of_codes(some: pl.Series) -> str:
    """A few codes that many rows share are levels."""
    return "category" if some.n_unique() <= min(50, len(some) / 3) else "id"


def _kind_of_text(text: pl.Series) -> str:
    some = cells.sample(text).str.strip_chars()
    filled = some.filter(~cells.is_gap(some))
    if _names_rows(text.name):
        return "id"
    if filled.is_empty():
        return "category" if (some != "").any() else "text"
    words = name_words(text.name)
    if _share(filled.str.contains(r"\d")) >= 0.5:
        is_digits = filled.str.contains(r"^\+?\d+$")
        if _share(is_digits) >= 0.8 and _is_padded(text, filled):
            return _kind_of_codes(filled)
        if is_digits.all() and (filled.str.len_bytes() > 18).any():  # more than an integer holds
            return "id"
        if _holds_dates(filled):
            return "date"
        read = suffixes.read_with_suffixes(filled, None, False, None)
        values = read.plain["."].cast(pl.Float64, strict=False)
        mixes_measures = len(read.units) > 1 and any(map(numbers.is_measure, read.units))  # 500 MB is less than 2 GB
        if _holds_numbers(filled, values) and not mixes_measures:
            return _kind_of_numbers(values.alias(text.name))
        if filled.n_unique() > 2 and _holds_numbers(filled, durations.read_durations(filled)[0]):
            return "number"
    if _is_code_name(words) or (_is_serial_name(words) and filled.str.contains(r"\d").all()):
        return _kind_of_codes(filled)
    return _kind_of_words(text, filled)


def _is_padded(text: pl.Series, filled: pl.Series) -> bool:
    """Whether digits begin with a zero or a plus that a number would lose. One 07 among amounts is a slip."""
    if _share(filled.str.contains(r"^(0\d+|\+\d{10,})$")) > 0.02:
        return True
    return filled.str.len_bytes().n_unique() == 1 and len(filled[0]) > 2 and text.str.starts_with("0").any()


def _holds_dates(filled: pl.Series) -> bool:
    if _share(filled.str.contains(r"\w[-/.,\s]+\w+[-/.,\s]+\d|\d{4}[-/ ]\w|[\p{L}/][-. ]*\d{4}")) < 0.5:
        return False
    some = filled.gather_every(len(filled) // 200 + 1)
    n_read = max(values.count() for values in dates.read_dates(some).by_order.values())
    return n_read >= 0.8 * len(some) or n_read == len(some) - 1 > 1


def _holds_numbers(filled: pl.Series, values: pl.Series) -> bool:
    strays = filled.filter(values.is_null())
    if 0 < strays.n_unique() <= _FEW_LEVELS and values.count():  # any number of people may not know
        strays = strays.filter([not scales.is_no_answer(cell.lower()) for cell in strays])
    if len(strays) <= 1:
        return len(strays) < values.count() or strays.is_empty()
    if values.n_unique() <= _FEW_LEVELS:
        # In 0, 1, 2, 3+ the last is an answer like the others.
        is_answer = strays.is_duplicated().any() and strays.str.contains(r"\d").any()
        return len(strays) <= 0.2 * len(filled) and not is_answer
    # The same few words, such as "pending", may fill half a column. Many different ones make it text.
    return len(strays) <= (0.5 if strays.n_unique() <= 3 else 0.2) * len(filled)


def _kind_of_words(text: pl.Series, filled: pl.Series) -> str:
    n_levels = filled.str.to_lowercase().n_unique()
    is_distinct = n_levels > 0.9 * len(filled)
    if is_distinct and len(filled) > 2 and _share(filled.str.contains(r"^\S*[\d@]\S*$")) > 0.9:
        return "id"
    if n_levels <= _FEW_LEVELS:
        return "text" if is_distinct and _share(filled.str.len_chars() > 30) > 0.5 else "category"
    if n_levels <= min(MAX_LEVELS, len(filled) / 2) and text.n_unique() <= MAX_LEVELS:
        return "category"
    return "id" if filled.str.contains(r"^\S*[\d@]\S*$").all() else "text"


def _share(flags: pl.Series) -> float:
    return int(flags.sum()) / len(flags)
