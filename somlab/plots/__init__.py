"""Plotly figures: a study or a fitted map in, a figure out. Each takes `dark=True` for a dark page.

Importing this does not import the engine, so a page can be served before that is loaded.
"""

from somlab.plots import theme
from somlab.plots.builders import hits_panel, plane_panel, u_matrix_panel, values_panel
from somlab.plots.cells import draw_cells, linking_script
from somlab.plots.change import column_changes, drift, moves, share_changes
from somlab.plots.choice import choice_of_k, structure
from somlab.plots.compare_maps import cell_shapes, comparison, disagreement, memberships
from somlab.plots.compare_rows import scatter, silhouettes
from somlab.plots.compare_segments import cross_table, flow, pulls
from somlab.plots.compare_tree import dendrogram, tree_cut
from somlab.plots.cuts import stable_cuts
from somlab.plots.figure import Figure
from somlab.plots.glyph_layers import Bars, Petals, Pies, Sizes
from somlab.plots.glyph_panels import GLYPHS
from somlab.plots.group import differences
from somlab.plots.heat_maps import heat_map
from somlab.plots.layers import Blank, Borders, Fills, Hollow, Labels, Layer, Legend, Links, Outline, Segments, Shades
from somlab.plots.map_panels import MOST_PLANES, MapPanels
from somlab.plots.outcomes import outcome_by_k, outcome_gains, outcome_map, outcome_panel, outcome_segments
from somlab.plots.panel import Panel
from somlab.plots.sizes import map_sizes
from somlab.plots.study_maps import glyphs, layer, maps, model_overview, overview, partition, plane, planes, u_matrix
from somlab.plots.training import training_picture

__all__ = [
    "GLYPHS",
    "MOST_PLANES",
    "Bars",
    "Blank",
    "Borders",
    "Figure",
    "Fills",
    "Hollow",
    "Labels",
    "Layer",
    "Legend",
    "Links",
    "MapPanels",
    "Outline",
    "Panel",
    "Petals",
    "Pies",
    "Segments",
    "Shades",
    "Sizes",
    "cell_shapes",
    "choice_of_k",
    "column_changes",
    "comparison",
    "cross_table",
    "dendrogram",
    "differences",
    "disagreement",
    "draw_cells",
    "drift",
    "flow",
    "glyphs",
    "heat_map",
    "hits_panel",
    "layer",
    "linking_script",
    "map_sizes",
    "maps",
    "memberships",
    "model_overview",
    "moves",
    "outcome_by_k",
    "outcome_gains",
    "outcome_map",
    "outcome_panel",
    "outcome_segments",
    "overview",
    "partition",
    "plane",
    "plane_panel",
    "planes",
    "pulls",
    "scatter",
    "share_changes",
    "silhouettes",
    "stable_cuts",
    "structure",
    "theme",
    "training_picture",
    "tree_cut",
    "u_matrix",
    "u_matrix_panel",
    "values_panel",
]
