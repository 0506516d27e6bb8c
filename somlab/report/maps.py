"""The report's maps, with nothing in them about cells of few rows."""

from somlab.plots import MOST_PLANES, Figure, MapPanels, draw_cells
from somlab.plots.study_maps import per_row
from somlab.study import Study

WIDTH = 940


def top_maps(study: Study, keys: list[str], min_rows: int) -> Figure:
    panels = MapPanels(study, min_rows=min_rows)
    return draw_cells(study.grid, [panels.layer(), *map(panels.partition, keys)], columns=len(keys) + 1, width=WIDTH)


def planes(study: Study, key: str, min_rows: int) -> Figure:
    panels = MapPanels(study, min_rows=min_rows)
    drawn = panels.planes(panels.columns(key=key)[:MOST_PLANES], key=key)
    return draw_cells(study.grid, drawn, columns=per_row(len(drawn), WIDTH), width=WIDTH)


def disagreement(study: Study, first: str, second: str, min_rows: int) -> Figure:
    panel = MapPanels(study, min_rows=min_rows).disagreement(first, second)
    return draw_cells(study.grid, [panel.replace(title="")], width=340)
