"""The columns of a purchase log whose names fit each part. Their values have the last word, elsewhere."""

import re

from somlab.table.names import name_words
from somlab.table.table import Table

LABELS = ("id", "text", "category", "number")
CURRENCIES = (
    *re.split(" ", "usd eur gbp jpy cny chf cad aud nzd sek nok dkk pln czk huf ron bgn rub uah try ils aed sar zar"),
    *re.split(" ", "inr pkr idr myr sgd hkd twd krw thb php vnd brl mxn ars clp cop pen ngn kes egp"),
    *"$€£¥₹₽₩",
)
"""The codes and signs of the currencies that most trade is in."""

# The words that exports run together, as in ORDERNUMBER or Lineitem.
_WORD = re.compile(
    "customer|client|ordered|order|invoice|transaction|purchase|receipt|sales|line|item|number|name|date|unit|price"
    "|each|quantity|qty|total|amount|status|currency|code|key|net|id|no"
)
_KEY = r" ?(id|no|nr|num|number|code|key|ref|reference)"
_CUSTOMER = r"(customer|client|cust|household|buyer|shopper|member|kunden?|клиент)( unique)?"
_USER = r"(user|account|patient|donor|guest|(loyalty )?card)"
_ORDER = r"(sales |purchase )?(invoice|order|receipt|basket|bill|ticket)"
_OTHER_NUMBER = (
    r"\b(discounts?|tax(es)?|vat|shipping|freight|fees?|tips?|cost|profit|margin|unit|refund(s|ed)?|outstanding|due"
    r"|count|qty|quantity|items|units|weight|points|age|rating|rep|person|number|id|year|month|day)\b"
)
_TAXED = r"\b(with|without|incl|including|excl|excluding|after|before|ex|inc) (tax|vat|discount)\b"
# A name says what it is in its last word, but for these: Total Weight is a weight, and Amount Paid USD an amount.
_AFTERWORD = r"( (in|usd|eur|gbp|inr|brl|cad|aud|chf|jpy|rub|paid|charged|billed|net|gross|converted|\d+))*"
_MONEY = r"(amount|amt|total|revenue|sales|turnover|spen[dt]|total price|(total|sales) value|\w*betrag|umsatz|сумма)"
_MONEY += _AFTERWORD

# For each part: the kinds it can have, and patterns for its name, best first.
_NAMES: dict[str, tuple[tuple[str, ...], list[str]]] = {
    "customer": (
        LABELS,
        [
            _CUSTOMER + _KEY,
            _CUSTOMER,
            rf"{_USER}({_KEY})?|u ?id|c ?id",
            r"(customer |client |buyer |billing |from )?e ?mail( address| billing)?",
            r"(customer|client|buyer) name",
        ],
    ),
    "date": (
        ("date",),
        [
            r"(?!.*(first|last|ship|deliver|due|cancel|refund|return)).*(invoice|order|purchase|transaction|sale).*",
            r"(?!.*(birth|dob|sign|join|regist|ship|cancel|refund|return)).*",
        ],
    ),
    "invoice": (LABELS, [rf"{_ORDER}({_KEY})?", rf"(transaction|trans|txn|purchase)({_KEY})?"]),
    "quantity": (
        ("number",),
        [r"(order |(line )?item |product )?(quantity|qty|units|menge|количество)( ordered| sold)?"],
    ),
    "price": (
        ("number",),
        [
            r".*unit ?price.*|price (each|per unit)",
            r"(?!.*(total|compare|list|cost|discount)).*(price|preis|цена).*",
            "list price",
        ],
    ),
    "amount": (
        ("number",),
        [
            rf"(?=.*\b(converted|settled)\b)(.* )?{_MONEY}",
            rf"(?=.*\b(line|net)\b)(.* )?({_MONEY}|value{_AFTERWORD})",
            rf"(.* )?{_MONEY}",
            rf"(order |purchase |transaction |payment )?(value|sum|subtotal|paid|money){_AFTERWORD}",
        ],
    ),
    "refund": (("number",), [r"(?!.*\b(id|count|number|qty|quantity|is|flag)\b).*\brefund(s|ed)?\b.*"]),
    "status": (
        ("category", "ordered", "number", "date"),
        [
            r"(?!.*(customer|client|account|member|subscri|marital|loyalty))(.* )?(status|state|type)",
            r"(is |was |order )?(cancell?ed|voided|refunded|returned)( at| on| date)?",
        ],
    ),
    "discount": (("number",), [r"(?!.*\b(id|code|price)\b).*\b(discounts?|rabatt|скидка)\b.*"]),
    "currency": (LABELS, [r"(?!.*\brate\b).*\b(currency|währung|валюта)\b.*"]),
}


def words(name: str) -> list[str]:
    """The words of a column's name, with those that were run together taken apart."""
    found: list[str] = []
    for word in name_words(name):
        parts = _WORD.findall(word)
        found += parts if "".join(parts) == word else [word]
    return found


def has_word(name: str, *wanted: str) -> bool:
    return not set(wanted).isdisjoint(words(name))


def is_other_number(name: str) -> bool:
    """Whether the name is that of a number which is not the money of a purchase, such as a tax or a weight."""
    return bool(re.search(_OTHER_NUMBER, _phrase(name)))


def named_as(part: str, table: Table) -> dict[str, int]:
    """The columns that could be this part, each with the rank of its name: the best first, from 0."""
    kinds, patterns = _NAMES[part]
    phrases = {name: _phrase(name) for name, kind in table.kinds.items() if kind in kinds}
    ranks: dict[str, int] = {}
    for rank, pattern in enumerate(patterns):
        for name, phrase in phrases.items():
            if re.fullmatch(pattern, phrase) and not (part == "amount" and is_other_number(name)):
                ranks.setdefault(name, rank)
    return ranks


def _phrase(name: str) -> str:
    return re.sub(_TAXED, "", " ".join(words(name))).strip()
