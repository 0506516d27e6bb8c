"""The user's own words for a study, its rows and its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from somlab.errors import InputError

MAX_NAME_LENGTH = 120
"""About a line of a card or of a report's heading."""


@dataclass(frozen=True)
class Wording:
    title: str | None = None
    noun: str = "rows"
    """What the rows are, in the plural."""
    labels: dict[str, str] = field(default_factory=dict)
    """By column: what to call it in pages and figures."""
    units: dict[str, str] = field(default_factory=dict)

    def updated(
        self,
        title: str | None = None,
        noun: str | None = None,
        labels: Mapping[str, str | None] | None = None,
        units: Mapping[str, str | None] | None = None,
    ) -> "Wording":
        """With all that is given laid over these words. Empty text takes a word away."""

        def merged(own: Mapping[str, str], new: Mapping[str, str | None] | None, what: str) -> dict[str, str]:
            lines = {column: one_line(text or "", what) for column, text in {**own, **(new or {})}.items()}
            return {column: line for column, line in lines.items() if line}

        return Wording(
            self.title if title is None else one_line(title, "A title") or None,
            self.noun if noun is None else one_line(noun, "The noun for rows") or Wording.noun,
            merged(self.labels, labels, "A column's label"),
            merged(self.units, units, "A unit"),
        )


def one_line(text: object, what: str) -> str:
    """Typed text, with single spaces."""
    line = " ".join(str(text).split())
    if len(line) > MAX_NAME_LENGTH:
        raise InputError(f"{what} can have at most {MAX_NAME_LENGTH} characters.")
    return line
