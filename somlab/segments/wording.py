"""A column's name and a trait of it, as words that can be said aloud: `few products`, `not cheap`, `North region`."""

import re
from collections.abc import Mapping

from somlab.core.contrast import Difference
from somlab.table.levels import NO, YES

_LONGEST_COLUMN = 32  # characters, so that with its adjective it fits a short name
_ABBREVIATIONS = {"mnt", "amt", "dt"}
_PERCENT = {"%", "pct", "prc", "perc", "percent"}
_COUNT_OF = re.compile(r"(?:num|n|nb|nr|no|number|count|cnt) (?:of )?(.+)|(.+) (?:count|cnt|ct|trx)")
_FREQUENCY_OF = re.compile(r"freq(?:uency)? (?:of )?(.+)|(.+) freq(?:uency)?")
_PERIOD = re.compile(r"(?<=s) (day|week|month|year)$")
_CLASS_WORD = re.compile(r"(?<=\w) (?:method|type|category|kind|name)$")
"""Beside a level it says nothing: "card payment", not "card payment method"."""
_NOUN_FIRST = re.compile(r"(?:last|first|previous) .*|.*(?:outcome|result|reason|status)")
_OPINIONS = {"like", "love", "enjoy", "agree", "recommend", "prefer"}
_SMALL_WORDS = {
    *("a", "an", "the", "of", "to", "in", "on", "at", "for", "with", "by", "and", "or", "i", "you", "your", "my"),
    *("our", "we", "how", "what", "which", "is", "are", "am", "do", "does", "did", "would", "that", "this", "please"),
}
_WHOLE_PHRASES = {
    "age": ("younger", "older"),
    "customer age": ("younger", "older"),
    "year birth": ("older", "younger"),
    "birth year": ("older", "younger"),
    "year of birth": ("older", "younger"),
    "recency": ("recently active", "long inactive"),  # it counts days, so "high recency" would say the opposite
}
_COUNTED = {
    *("days", "months", "years", "hours", "minutes", "children", "kids", "dependents", "calls", "contacts", "visits"),
    *("orders", "transactions", "trips", "sessions", "logins", "claims", "complaints"),
}
_ADJECTIVES_BY_NOUN = {
    **dict.fromkeys(["tenure", "duration", "length", "time", "distance"], ("short", "long")),
    **dict.fromkeys(_COUNTED, ("few", "many")),
    "size": ("small", "large"),
}
_ADJECTIVE = re.compile(r"cheap|fast|new|loyal|single|\w+(ive|ed|ient|ful|ous|able|[mscthz]y|ening|sting)")
_SPEAKING_LEVELS = {"gender", "sex", "marital", "marital status", "country", "city", "species", "occupation"}
"""Columns whose levels need no noun: "married", not "married marital status"."""


def plain_words(column: str) -> str:
    """A column's name as words in a phrase: `MntFishProducts` gives `fish products`, and `Income (k$)` `income`.

    A long one, such as a survey's question, loses its small words and then its first ones. No word is ever cut.
    """
    bare = re.sub(r"\s*([(\[].*[)\]]|[?:.])$", "", column) or column
    words = re.sub(r"(?<=[a-z])(?=[A-Z][A-Za-z])|_|(?<=[a-z])\.(?=[a-z])|,", " ", bare).split()
    is_shouted = bare.isupper() and len(bare) > 4
    words = [word.lower() if word.isalpha() and (is_shouted or word.istitle()) else word for word in words]
    if len(words) > 1 and words[0] in _ABBREVIATIONS:
        del words[0]
    if len(words) > 1 and _PERCENT & {words[0], words[-1]}:
        words = [*(word for word in words if word not in _PERCENT and word != "of"), "%"]
    if len(" ".join(words)) > _LONGEST_COLUMN:
        words = [word for word in words if word not in _SMALL_WORDS] or words
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_COLUMN:
        del words[0]
    return " ".join(words) or column


def amount_words(noun: str, high: bool, kind: str = "number") -> str:
    """A number, date or ordered answer that is high or low, from its column's `plain_words`."""
    if kind == "date":
        return f"{'late' if high else 'early'} {noun}"
    if noun in _WHOLE_PHRASES:
        return _WHOLE_PHRASES[noun][high]
    for pattern, adjectives in ((_COUNT_OF, ("few", "many")), (_FREQUENCY_OF, ("infrequent", "frequent"))):
        if counted := pattern.fullmatch(noun):
            things = counted[1] or _plural(counted[2])
            return adjectives[high] + " " + _PERIOD.sub(r" a \1", things)
    if kind == "ordered" and (noun in _OPINIONS or _ADJECTIVE.fullmatch(noun)):
        noun += " rating"
    words = re.sub(r"^share (?:of )?(.+)", r"\1 share", noun).split() or [noun]
    head = words[0] if words[0] in _COUNTED else words[-1]  # "visits per month", but "monthly visits"
    return f"{_ADJECTIVES_BY_NOUN.get(head, ('low', 'high'))[high]} {' '.join(words).removesuffix(' length')}"


def _plural(noun: str) -> str:
    if not re.search("[a-z]$", noun) or noun.endswith(("s", "children", "people")):
        return noun
    return re.sub("(?<=[^aeou])y$", "ie", noun) + "e" * noun.endswith(("ch", "sh", "x")) + "s"


def middling_words(noun: str) -> str:
    counted = _COUNT_OF.fullmatch(noun)
    return f"mid-range {(counted and counted[1]) or noun}"


def graded(words: str, strongly: bool) -> str:
    """`amount_words` with a degree: `very high spend`, `somewhat older`."""
    is_comparative = words in ("older", "younger")
    return f"{(('fairly', 'very'), ('somewhat', 'much'))[is_comparative][bool(strongly)]} {words}"


def flag_words(noun: str, present: bool) -> str:
    """A yes or a no: `expensive`, `not cheap`, `has loan`, `no loan`."""
    verb, _, rest = noun.partition(" ")
    noun = rest if rest and verb in ("is", "has") else noun
    if verb == "is" or (verb != "has" and _ADJECTIVE.fullmatch(noun)):
        return noun if present else f"not {noun}"
    return f"with {noun}" if present else f"no {noun}"


def level_words(noun: str, level: str, present: bool) -> str:
    """A level that most of a segment has, or hardly any of it: `Basic plan`, `region 3`, `not married`."""
    if level.lower() in YES + NO and not level.isdigit():
        return flag_words(noun, present == (level.lower() in YES))
    if re.fullmatch(r"[A-Z][a-z]+(?:[ -][a-z]+)+", level):  # a phrase, and no proper name
        level = level.lower()
    is_code = len(level) < 3 or any(map(str.isdigit, level))
    if noun in ("month", "weekday", "day of week") and not is_code:
        words = f"{'in' if noun == 'month' else 'on'} {level.capitalize()}"
    elif is_code or (_NOUN_FIRST.fullmatch(noun) and noun not in _SPEAKING_LEVELS):
        words = f"{noun} {level}"
    elif noun in _SPEAKING_LEVELS or level.lower().startswith("no ") or noun.lower() in level.lower():
        words = level
    else:
        words = f"{level} {_CLASS_WORD.sub('', noun)}"
    return words if present else f"not {words}"


def trait_words(one: Difference) -> str:
    """A difference from everyone with its figures: `median balance 95 (all: 873)`, `plan: Basic 98% (all: 40%)`."""
    own, everyones = one.figures
    what = plain_words(one.title) + one.label.removeprefix(one.title)
    statistic = "" if one.statistic == "share" else f"{one.statistic} "
    return f"{statistic}{what} {own} (all: {everyones})"


def can_deny(level: str) -> bool:
    """Whether "not" can go before a level. "Not yes" and "not unknown" cannot be said."""
    return not (level.lower() in {*YES, *NO} - {"0", "1"} or re.match(r"un[kl]|no[nt]?\b|none|.* or ", level.lower()))


def rfm_word(effects: Mapping[str, float], is_best: bool) -> str | None:
    """What marketers call customers of this recency, frequency, money and tenure, each in standard deviations.

    `is_best` says that no other segment buys more. Where the figures bear out no word, there is none.
    """
    idle, often, tenure = effects["recency"], effects["frequency"], effects["tenure"]
    money = effects.get("money", often)
    clear, strong = 0.3, 0.6  # the least that earns a place in a name, and twice that
    words = {
        "Champions": is_best and idle < -clear and min(often, money) > strong,
        "At risk": idle > clear and often + money > 0,
        "Lapsed": idle > strong,
        "Promising": tenure < -strong and idle < 0 < often + money,
        "New": tenure < -strong and idle < clear,
        "Loyal": often > clear and idle < clear,
        "Big spenders": money > strong,
        "Occasional": often < -clear,
    }
    return next((word for word, holds in words.items() if holds), None)
