"""What several pages share: the partition on show, the lead, k, and new segments."""

from collections.abc import Iterable
from typing import Any

from somlab import phrases
from somlab.errors import InputError

from .. import ui
from ..actions import action
from ..choices import Choice, choose
from ..states import State
from ..visitor import Visitor

SHOWN = Choice("partition", "")


def shown(visitor: Visitor) -> str | None:
    """The lead, unless the visitor is looking at another. A scored study may have no partition at all."""
    study = visitor.study
    return SHOWN.among(visitor, [str(study.lead), *study.partitions]) if study.partitions else None


def shown_select(visitor: Visitor, id: str) -> Any:
    study = visitor.study
    if not study.partitions:
        return None
    options = {key: f"★ {title}" if key == study.lead else title for key, title in study.titles.items()}
    return ui.select(shown(visitor), options, choose.given(name=SHOWN.name), "Partition", id=id)


def lead_line(visitor: Visitor) -> list[Any]:
    """Why the partition on show is the one that is handed over, or a way to make it so."""
    study, key = visitor.study, shown(visitor)
    if key is None or key == study.lead:
        return [study.lead_reason if key else None]
    button = ui.button("Hand this one over instead", set_lead.given(value=key), "link")
    return [f"Cards, files and the report hand over {study.partition().title}. ", button]


@action(waits=True)
def set_lead(visitor: Visitor, value: str) -> None:
    SHOWN.reset(visitor)
    if value != visitor.study.lead:
        visitor.commit(visitor.study.with_lead(value), "change of the lead")


@action(waits=True)
def set_k(visitor: Visitor, value: Any) -> None:
    study, k = visitor.study, whole_number(value, "The number of segments")
    if k is not None and (not study.partitions or k != study.partition(shown(visitor)).n_segments):
        visitor.commit_later(f"Finding {phrases.count(k, 'segment')}", lambda progress: study.with_k(k, progress))


def add_segment(visitor: Visitor, cells: Iterable[int], name: str | None) -> None:
    """Make some cells a segment of the partition on show."""
    key = shown(visitor)
    grown = visitor.study.with_cells(key, cells, name)
    visitor.commit(grown, "new segment")
    partition = grown.partition(key)
    visitor.say(f"{partition.names[-1]} is now a segment of {phrases.rows(partition.sizes[-1], grown.noun)}.")


def has_any(state: State) -> bool:
    """For a page that is listed only where there are partitions, or may yet be."""
    return state.study is None or bool(state.study.partitions)


def none_card() -> Any:
    return ui.card(ui.message("No segments", "None of this model's partitions can label new rows."))


def whole_number(typed: Any, what: str) -> int | None:
    if (text := str(typed).strip()) and not text.isdecimal():
        raise InputError(f"{what} must be a whole number, not {text}.")
    return int(text) if text else None
