"""The order of answers such as "Agree", "18-24" or "1 - poor", from their words alone.

A scale gives an answer its place, or None if the answer is not on it. Answers come as `level_key` spells them.
"""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import pairwise

Places = dict[str, float]

_NO_ANSWER = re.compile(
    r"(?:-?\d+\W+)?(?:i )?(?:(?:do ?n[o']?t|can ?n?[o']?t) (?:know|say|remember|recall|tell|choose)|dk|not sure|unsure"
    r"|(?:prefer|would rather|rather) not\b.*|no (?:answer|opinion|response|reply|data|basis\b.*)|n\.?/?a|[-?.]+"
    r"|not (?:applicable|answered|stated|specified|available|given)|does ?n[o']?t apply"
    r"|unknown|refused|declined\b.*|missing|skipped)(?: ?[/,(].*| or .*)?"
)

# Words on a scale. A degree multiplies the place of its word, so "very poor" is lower and "very good" higher.
_DEGREES = {
    **{"not at all": -2.0, "at all": -2.0, "definitely not": -1.8, "not": -1.0, "probably not": -0.7},
    **dict.fromkeys(("not very", "not so", "not too", "not really", "not that", "not much"), -0.5),
    **{"hardly": 0.1, "very little": 0.15, "a little": 0.2, "a bit": 0.22, "slightly": 0.25, "mildly": 0.3},
    **{"possibly": 0.35, "partly": 0.4, "partially": 0.4, "somewhat": 0.45, "tend to": 0.5, "moderately": 0.55},
    **{"fairly": 0.6, "rather": 0.65, "probably": 0.7, "quite": 0.75, "quite a bit": 0.75, "mostly": 0.8},
    **{"much": 1.3, "a lot": 1.4, "very": 1.5, "extra": 1.5, "highly": 1.55, "strongly": 1.6, "very much": 1.6},
    **{"a great deal": 1.7, "very strongly": 1.8, "definitely": 1.9, "extremely": 2.0},
    **dict.fromkeys(("completely", "totally", "entirely", "absolutely", "fully"), 2.2),
}
_ANY_DEGREE = "|".join(sorted(_DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:i )?(?:(?P<before>{_ANY_DEGREE})\b ?)?(?P<word>.*?)(?: (?P<after>{_ANY_DEGREE}))?")
_MIDDLE = re.compile(
    r"neither\b.*|neutral\b.*|undecided|indifferent|mixed|maybe|might or might not|(?:about )?the same"
)
_OPPOSITES = {"difficult": "easy", "hard": "easy", "negative": "positive", "worse": "better", "false": "true"}
_OPPOSITES |= {"oppose": "support", "less": "more", "sad": "happy", "no": "yes"}
_NEGATIONS = ("dis", "un", "in", "im", "ir")
_LADDERS = (
    "terrible|awful=-3 bad|poor=-1 below_average=-0.5 fair=-0.2 average|ok|okay|satisfactory|acceptable|adequate=0"
    " above_average=0.5 good=1 great=2.3 excellent=2.5 outstanding|exceptional=3",
    "none|no=-4 lowest=-3 minimal=-2.5 low|lower|l=-1 below_average|lower_middle|medium_low=-0.4"
    " medium|med|mid|middle|moderate|normal|average|m=0 above_average|upper_middle|medium_high=0.4"
    " high|upper|h=1 highest|critical|urgent=3",
    "none=-3 minimal=-2.5 mild|minor|light=-1 moderate|medium=0 severe|major|heavy=1 extreme|critical=3",
    "xxs=-4 xs|x_small|tiny|micro=-3 s|small=-1 m|medium|med|mid=0 l|large|big=1 xl|x_large|huge=3 xxl|2xl=4"
    " xxxl|3xl=5",
    "never=-4 almost_never|hardly_ever=-3 rarely|seldom|infrequently=-1 occasionally=-0.3 sometimes|some_of_the_time=0"
    " about_half_the_time=0.3 often|frequently|regularly=1 usually|most_of_the_time=2.5 almost_always=3"
    " always|all_the_time|all_of_the_time=4",
    "hate=-3 dislike=-1 like=1 love=3",
    "beginner|novice=-1 intermediate=0 advanced=1 expert=3",
    "none|uneducated|illiterate|no_formal_education=0 primary|elementary=1 middle|lower_secondary=2"
    " less_than_high|some_high=2.5 secondary|high|upper_secondary=3 some_college=4 associate=5 college=5.5"
    " bachelor|undergraduate|tertiary|university=6 graduate=6.5 master|postgraduate|post_graduate=7"
    " doctorate|doctoral|phd=8",
)
_RUNGS = [
    {
        word: float(place)
        for words, place in re.findall(r"(\S+)=(\S+)", ladder)
        for word in words.replace("_", " ").split("|")
    }
    for ladder in _LADDERS
]
_FILLER = re.compile(
    r"(?:'?s)?(?: (?:school|degree|diploma|education|class|income|risk|priority|quality|it))+$|'s$|(?<=[eo]r)s$"
)

# Amounts, and how often something is done.
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1.0, "week": 7.0, "fortnight": 14.0, "month": 30.4375}
_DAYS |= {"quarter": 91.3125, "year": 365.25}
_PERIOD = "|".join(_DAYS)
_COUNTS = dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True))  # noqa: SIM905
_COUNTS |= {"twelve": 12, "other": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4, "multiple": 4}
_AMOUNT = re.compile(rf"(\d+(?:[,. ]\d{{3}})*(?!\d))(?:[.,](\d+))? ?(?:([km])\b|({_PERIOD}))?")
_BELOW = re.compile(r"[<≤]|\b(?:under|below|less|fewer|up to|younger|within|at most)\b")
_ABOVE = re.compile(r"[>≥+]|\b(?:over|above|more|plus|older|greater|at least|(?:and|or) up)\b")
_SPAN = re.compile(r"\d\D{0,9}(?:-|\.\.|\bto\b|\band\b)\D{0,6}\d|^[(\[].*, .*[)\]]$")
_RATES = {"once": "1 times", "twice": "2 times", "daily": "a day", "everyday": "a day", "weekly": "a week"}
_RATES |= {"fortnightly": "a fortnight", "monthly": "a month", "quarterly": "a quarter", "yearly": "a year"}
_RATES |= {"annually": "a year"}
_RATE = re.compile(
    rf"(?:about |almost |less than |more than |at least )?(?:(?P<times>\d+)\D{{0,10}}\d*\+? ?(?:times?|x|days?) )?"
    rf"(?:an?|per|each|every) (?:(?P<periods>\d+)(?:\D{{1,4}}\d+)? )?(?P<period>{_PERIOD})s?(?: or (?:more|less).*)?"
)
_RARE_RATES = {"never": 0.0, "rarely": 1e-4, "less often": 2e-4, "less frequently": 2e-4, "occasionally": 3e-4}
_NUMBERED = re.compile(r"\(?([-+]?\d+)(?:$|\b[-\s.:=)]+(\D+))|(\D*?[^\w+-])([-+]?\d+)\)?")
# The words that any scale may use, and which so say nothing of the row that holds them.
_STOCK = " ".join(
    [
        *(*_DEGREES, *_OPPOSITES, *_OPPOSITES.values(), *_LADDERS, *_COUNTS, *_RATES, *_RARE_RATES, *_DAYS),
        *(pattern.pattern.replace(r"\b", " ") for pattern in (_MIDDLE, _FILLER, _BELOW, _ABOVE, _RATE)),
        "nor nothing zero between from old k m",
    ]
)
_OPEN_ENDS = (
    *("{}+{}", ">{}{}", "over {}{}", "more than {}{}", "{}{} or more", "{}{} or older", "{}{} and over"),
    *("<{}{}", "under {}{}", "less than {}{}"),
)
_USUAL_DEGREES = ("slightly", "somewhat", "moderately", "very", "strongly", "extremely", "completely", "not at all")


def is_no_answer(answer: str) -> bool:
    """Whether it says "don't know" or the like, which has no place on any scale."""
    return bool(_NO_ANSWER.fullmatch(answer))


def readings(answers: Collection[str]) -> Iterator[Places]:
    """For each scale, the places of those answers that are on it. No two share a place."""
    for places in (*_word_scales(answers), _places(answers, _rate), _ranges(answers), _numbered(answers)):
        if len(set(places.values())) == len(places):
            yield places


def own_parts(answer: str) -> set[str]:
    """What an answer brings of its own: the stems of words that no scale has, and amounts that are not round."""
    amounts = {re.sub(r"\D", "", whole + fraction) for whole, fraction, *_ in _AMOUNT.findall(answer)}
    # A band ends on a round amount, or next to one: 25,000, 24,999 or 25,001.
    exact = {text for text in amounts if all(len(str(int(text[:30]) + step).rstrip("0")) > 2 for step in (-1, 0, 1))}
    return exact | (_stems(answer) - _stock_stems())


@cache
def _stock_stems() -> set[str]:
    return _stems(_STOCK)


def _stems(text: str) -> set[str]:
    """Words without their negation or plural, so that "disagrees" is "agree"."""
    return {re.sub(rf"^(?:{'|'.join(_NEGATIONS)})|s$", "", word) for word in re.findall(r"[^\W\d_]+", text)}


def usual_answers(known: Collection[str]) -> set[str]:
    """Answers that a scale with these may have too: other degrees of its words, or bands that are open at an end."""
    if len(places := _ranges(known)) == len(known) > 0:
        return _open_bands(min(places, key=places.__getitem__)) | _open_bands(max(places, key=places.__getitem__))
    words = {_split_degree(answer)[1] for answer in known}
    words |= {word.removeprefix(prefix) for word in words for prefix in _NEGATIONS}
    words |= {prefix + word for word in words for prefix in ("dis", "un") if not word.startswith(_NEGATIONS)}
    graded = {f"{degree} {word}".strip() for degree in ("", *_USUAL_DEGREES) for word in words}
    return graded | {"neutral"} | {word for rungs in _RUNGS if words & rungs.keys() for word in rungs}


def _open_bands(band: str) -> set[str]:
    """`55-64` gives `65+`, `over 64`, `under 55` and the like."""
    ends = set(re.findall(r"[$€£]?\d(?:[\d,.]*\d)?[km]?\b", band))
    ends |= {re.sub(r"\d[\d,]*", lambda n: f"{int(n[0].replace(',', '')) + 1:{',' * (',' in n[0])}}", e) for e in ends}
    units = {"", *(spelled for unit in re.findall(r"\d( \D+)$", band) for spelled in (unit, unit.removesuffix("s")))}
    return {form.format(end, unit) for form in _OPEN_ENDS for end in ends for unit in units}


def plain_places(answers: Collection[str]) -> Places:
    """Places for answers that are known to be ordered, and are single letters or hold one number each."""
    if all(len(answer) == 1 for answer in answers):
        return {answer: ord(answer) for answer in answers}
    found = {answer: re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d+)?", answer) for answer in answers}
    return {answer: float(numbers[0]) for answer, numbers in found.items() if len(numbers) == 1}


def _places(answers: Collection[str], scale: Callable[[str], float | None]) -> Places:
    return {answer: place for answer in answers if (place := scale(answer)) is not None}


def _split_degree(answer: str) -> tuple[float, str]:
    """`very good` gives 1.5 and `good`."""
    parts = _GRADED.fullmatch(_FILLER.sub("", re.sub(r"[-_\s]+", " ", answer).strip("!")))
    assert parts is not None
    degrees = [_DEGREES[degree] for degree in (parts["before"], parts["after"]) if degree]
    return (min(degrees) if degrees else 1.0), parts["word"]


def _word_scales(answers: Collection[str]) -> Iterator[Places]:
    """The ladders, and any word with its opposite and its degrees: "very useful", "not at all useful"."""
    graded = {answer: _split_degree(answer) for answer in answers}
    middle = {answer: 0.0 for answer in answers if _MIDDLE.fullmatch(answer)}
    poles = []
    for pole in sorted({word for _, word in graded.values() if word}) or [""]:
        opposites = [prefix + pole for prefix in _NEGATIONS] + [low for low, high in _OPPOSITES.items() if high == pole]
        poles.append({"": 1.0, pole: 1.0} | dict.fromkeys(opposites, -1.0))
    for rungs in (*_RUNGS, *poles):
        places = {answer: degree * rungs[word] for answer, (degree, word) in graded.items() if word in rungs}
        yield places | _places(answers, rungs.get) | middle


def _in_digits(answer: str) -> str:
    return re.sub(rf"\b(?:{'|'.join(_COUNTS)})\b", lambda word: str(_COUNTS[word[0]]), answer)


def _nudge(answer: str) -> float:
    """A factor that puts "under 5" just before 5, and "5 or more" just after it."""
    return 0.999 if _BELOW.search(answer) or "almost" in answer else 1.001 if _ABOVE.search(answer) else 1.0


def _rate(answer: str) -> float | None:
    """Times a day."""
    spelled = _in_digits(" ".join(_RATES.get(word, word) for word in answer.split()))
    if rate := _RATE.fullmatch(spelled):
        return _nudge(answer) * int(rate["times"] or 1) / max(int(rate["periods"] or 1), 1) / _DAYS[rate["period"]]
    return _RARE_RATES.get(answer)


def _ends(answer: str, has_periods: bool) -> list[float] | None:
    """The one or two amounts in `$40K - $60K`, `6 months to 1 year` or `3+`."""
    if answer in ("none", "nothing", "zero", "never"):
        return [0.0]
    amounts = _AMOUNT.findall(_in_digits(re.sub(rf"\ban? (?={_PERIOD})", "1 ", answer)))
    units = [
        {"k": 1e3, "m": 1e6}.get(size) or (_DAYS.get(period) if has_periods else None) for *_, size, period in amounts
    ]
    values = [float(re.sub(r"\D", "", whole) + "." + fraction) for whole, fraction, *_ in amounts]
    if len(values) == 2 and not units[0] and values[0] < values[1]:  # 40-60K
        units[0] = units[1]
    ends = [value * (unit or 1) for value, unit in zip(values, units, strict=True)]
    is_span = len(ends) == 2 and ends[0] <= ends[1] and _SPAN.search(_in_digits(answer))
    return ends if len(ends) == 1 or is_span else None


def _ranges(answers: Collection[str]) -> Places:
    """Bands that do not overlap. One at least must be a span or have an open end, and all count the same thing."""
    has_periods = len(set(re.findall(_PERIOD, " ".join(answers)))) > 1
    bands = {answer: ends for answer in answers if (ends := _ends(answer, has_periods))}
    is_band = [len(ends) == 2 or _nudge(answer) != 1 for answer, ends in bands.items() if not answer.startswith("+")]
    is_bare = [answer.isdecimal() for answer in bands]
    if not any(is_band) or (sum(is_band) + sum(is_bare) < len(bands) / 2 and len({*map(_shape, bands)}) > 2):
        return {}
    if any(low[-1] > high[0] for low, high in pairwise(sorted(bands.values()))):
        return {}
    # The 1 lets "under 0" and "over 0" part from 0.
    return {answer: (sum(ends) / len(ends) + 1) * _nudge(answer) for answer, ends in bands.items()}


def _shape(answer: str) -> str:
    """What `1 child` and `3+ children` share."""
    return "".join(re.findall(r"[^\W\d]", answer)[:4])


def _numbered(answers: Collection[str]) -> Places:
    """`1 - poor`, `2`, `I love it!+5`. Numbers code regions too, so it takes bare numbers or the words of a scale."""
    parts = {answer: found for answer in answers if (found := _NUMBERED.fullmatch(answer))}
    places = {answer: float(found[1] or found[4]) for answer, found in parts.items()}
    labels = [label.strip(" (-=:") for found in parts.values() if (label := found[2] or found[3])]
    inner = sorted(places, key=places.__getitem__)[1:-1]
    has_anchors = bool(labels) and 2 * sum(not (parts[a][2] or parts[a][3]) for a in inner) > len(inner)
    has_words = any(len(found) >= 2 for found in _word_scales(labels))
    return places if has_anchors or has_words else {}
