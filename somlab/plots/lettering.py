"""How much room text takes. The browser's font is not known here, so widths are those of a fairly wide one."""

import re
import unicodedata
from functools import cache

SMALL = 12
"""The usual font size, in pixels. It is 9 pt in print."""
_BOLD = 1.14  # times as wide as plain text
_WORD = re.compile(r"[^ _/-]*[ _/-]*")  # column names often have no spaces to break at


def text_width(text: str, size: float, bold: bool = False) -> float:
    """In pixels, for a font of `size` pixels."""
    return sum(map(_letter_width, text)) * size * (_BOLD if bold else 1)


def widest_word(text: str, size: float, bold: bool = False) -> float:
    """In pixels. In a narrower line, `wrap` breaks inside a word."""
    return max(text_width(word.rstrip(), size, bold) for word in _WORD.findall(text))


def wrap(text: str, pixels: float, size: float, most_lines: int = 1, bold: bool = False) -> list[str]:
    """Lines of at most `pixels`. What does not fit in `most_lines` gives way to an ellipsis."""

    def fits(line: str) -> bool:
        return text_width(line.rstrip(), size, bold) <= pixels

    lines = [""]
    for word in _WORD.findall(re.sub(r"[ \t\r\n]+", " ", text).strip()):
        for piece in [word] if fits(word) else word:
            if lines[-1] and not fits(lines[-1] + piece):
                lines.append("")
            lines[-1] += piece
        if len(lines) > most_lines:
            last = "".join(lines[most_lines - 1 :])[:200]
            while len(last) > 1 and not fits(last + "…"):
                last = last[:-1]
            lines = [*lines[: most_lines - 1], last.rstrip() + "…"]
            break
    return [line.rstrip() for line in lines if line]


@cache
def _letter_width(letter: str) -> float:
    if letter in "iljI.,:;'|!· \N{NO-BREAK SPACE}":
        return 0.3
    if letter in "frt()-/":
        return 0.4
    if letter in "mwMW%…@" or unicodedata.east_asian_width(letter) in "WF":
        return 0.97
    return 0.7 if letter.isupper() else 0.6
