"""Which two partitions are compared. One that the study lacks is fitted in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dash import html

from ... import ui
from ...actions import action
from ...choices import Choice
from ...visitor import MOST_UNDO_STEPS, Visitor

if TYPE_CHECKING:
    from somlab.study import Study

MOST_K = 20  # in a list to pick from
_PAIRS: Choice[list[tuple[str, str]]] = Choice("compare: pairs", [])
_SIDES = ("First", "Second")


def chosen_pair(visitor: Visitor) -> tuple[str, str]:
    """The latest choice whose partitions the study has, so that Undo goes back to the one before."""
    keys = list(visitor.study.partitions)
    wanted = reversed(_PAIRS.of(visitor))
    return next((pair for pair in wanted if set(pair) <= set(keys)), (keys[0], keys[min(1, len(keys) - 1)]))


@action(waits=True)
def pick(visitor: Visitor, side: int, value: str) -> None:
    """`value` is "key:", "method:" or "column:" and a name."""
    study, (kind, _, name) = visitor.study, value.partition(":")
    if kind == "method":
        beside = study.partition(chosen_pair(visitor)[1 - side]).n_segments
        add_method.run(visitor, name, beside if 1 < beside <= MOST_K else None, side)
    elif kind == "column":
        visitor.commit_later(
            f"Adding {name}", lambda _: study.with_partition(name, name), lambda: _put(visitor, side, name)
        )
    else:
        _put(visitor, side, name)


@action(waits=True)
def pick_k(visitor: Visitor, side: int, value: str) -> None:
    add_method.run(visitor, visitor.study.partition(chosen_pair(visitor)[side]).method, int(value), side)


@action(waits=True)
def add_method(visitor: Visitor, value: str, k: int | None = None, side: int | None = None) -> None:
    """Show the method `value` for `k` segments, on `side` if one is given. It is fitted unless the study has it."""
    from somlab.study import METHODS

    study = visitor.study
    key = study.key_of(value, k)

    def show() -> None:
        if side is not None:
            _put(visitor, side, key)

    if key in study.partitions:
        show()
    else:
        visitor.commit_later(
            f"Fitting {METHODS[value].title}", lambda step: study.with_method(value, k, key, step), show
        )


def missing_methods(study: Study) -> tuple[dict[str, str], list[str]]:
    """The title of each method that the study lacks, and those whose size limit the table passes."""
    from somlab.study import METHODS

    missing = [name for name in METHODS if all(one.method != name for one in study.partitions.values())]
    refused = [name for name in missing if study.refusal(name)]
    return {name: METHODS[name].title + " (not at this size)" * (name in refused) for name in missing}, refused


def controls(visitor: Visitor) -> html.Div:
    study, (methods, refused) = visitor.study, missing_methods(visitor.study)
    options = {
        "In this study": {f"key:{key}": title for key, title in study.titles.items()},
        "Fit another method": {f"method:{name}": title for name, title in methods.items()},
        "A column of known labels": {
            f"column:{name}": name for name in study.label_columns() if name not in study.partitions
        },
    }
    sides = []
    for side, (word, key) in enumerate(zip(_SIDES, chosen_pair(visitor), strict=True)):
        partition, off = study.partition(key), [f"method:{name}" for name in refused]
        counts = sorted({*range(2, min(MOST_K, int((study.hits > 0).sum())) + 1), partition.n_segments})
        which = ui.select(f"key:{key}", options, pick.given(side=side), f"{word} partition", off)
        how_many = ui.select(
            partition.n_segments,
            {count: f"k = {count}" for count in counts},
            pick_k.given(side=side),
            f"Segments in the {word.lower()} partition",
            disabled=partition.method in (None, "hdbscan"),
        )
        sides.append(html.Div([which, how_many], className="compare-side"))
    return html.Div([sides[0], html.Span("against", className="muted"), sides[1]], className="compare-picker")


def _put(visitor: Visitor, side: int, key: str) -> None:
    """If the partition is on the other side, the two trade places."""
    pair = list(chosen_pair(visitor))
    pair[1 - side], pair[side] = pair[side] if pair[1 - side] == key else pair[1 - side], key
    _PAIRS.set(visitor, [*_PAIRS.of(visitor)[-MOST_UNDO_STEPS:], (pair[0], pair[1])])
