"""Plotly figures: a Study in, a figure out. Each takes `dark=True` for a dark page.

Importing this does not import the engine, so a page can be served before that is loaded.
"""

from somlab.plots import theme
from somlab.plots.builders import hits_panel, plane_panel, u_matrix_panel, values_panel
from somlab.plots.cells import draw_cells, linking_script
from somlab.plots.choice import choice_of_k, structure
from somlab.plots.compare_maps import cell_shapes, comparison, disagreement, memberships
from somlab.plots.compare_rows import scatter, silhouettes
from somlab.plots.compare_segments import cross_table, flow, pulls
from somlab.plots.compare_tree import dendrogram, tree_cut
from somlab.plots.group import differences
from somlab.plots.layers import Borders, Fills, Hollow, Labels, Layer, Legend, Links, Outline, Segments, Shades
from somlab.plots.map_panels import MOST_PLANES, MapPanels
from somlab.plots.outcomes import outcome_by_k, outcome_gains, outcome_map, outcome_panel, outcome_segments
from somlab.plots.panel import Panel
from somlab.plots.segments import drift, heat_map
from somlab.plots.study_maps import layer, maps, model_overview, overview, partition, plane, planes, u_matrix
from somlab.plots.theme import Figure
from somlab.plots.training import training_picture

__all__ = [
    "MOST_PLANES",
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
    "Segments",
    "Shades",
    "cell_shapes",
    "choice_of_k",
    "comparison",
    "cross_table",
    "dendrogram",
    "differences",
    "disagreement",
    "draw_cells",
    "drift",
    "flow",
    "heat_map",
    "hits_panel",
    "layer",
    "linking_script",
    "maps",
    "memberships",
    "model_overview",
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
    "silhouettes",
    "structure",
    "theme",
    "training_picture",
    "tree_cut",
    "u_matrix",
    "u_matrix_panel",
    "values_panel",
]
