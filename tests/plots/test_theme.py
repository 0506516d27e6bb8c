import html
import itertools

import numpy as np
import plotly.io as pio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plotly.colors import hex_to_rgb

from somlab.plots import charts, theme

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def cielab(colors, vision="normal"):
    rgb = np.array([hex_to_rgb(color) for color in colors]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    seen = np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1)
    xyz = seen @ np.transpose([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    x, y, z = np.cbrt(np.maximum(xyz / [0.9505, 1, 1.089], 0.008856)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize(("n_segments", "least"), [(8, 12), (24, 7)])
def test_segments_and_noise_can_be_told_apart(vision, n_segments, least):
    seen = cielab(theme.segment_colors(range(-1, n_segments)), vision)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > least


def test_no_two_of_many_segments_share_a_color():
    assert len(set(theme.segment_colors(range(-1, 150)))) == 151


@pytest.mark.parametrize("scale", [theme.PLANE_SCALE, theme.U_MATRIX_SCALE])
def test_scales_change_evenly_in_lightness(scale):
    steps = np.diff(cielab(theme.sample(scale, np.linspace(0, 1, 9)))[:, 0])
    assert np.abs(steps / steps.mean() - 1).max() < 0.15


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["<b>", "</a>", "%{y}", "%", "{", "$x$", "&amp;", "&", "é", "'", "a"])).map("".join))
def test_escaped_text_has_no_markup_and_reads_back(text):
    safe = theme.escape(text)
    assert not any(mark in safe for mark in ("<", ">", "%{", "$"))
    assert html.unescape(safe) == text


def test_figures_are_themed_without_touching_plotlys_default():
    default = pio.templates.default
    figure = charts.figure([], dark=True, height=200)
    assert figure.layout.template.layout.paper_bgcolor == theme.DARK.paper
    assert pio.templates.default == default


def test_a_saved_figure_offers_no_cloud_button():
    assert '"showSendToCloud": false' in charts.figure([], dark=False).to_html(include_plotlyjs=False)
