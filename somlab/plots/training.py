"""The map while it trains."""

from typing import Any

import numpy as np

from somlab.plots import theme
from somlab.plots.panel import Panel, picture


def training_picture(som: Any, dark: bool = False) -> str:
    """The U-matrix of the prototypes as they are now, as a data URI."""
    heights = som.u_matrix().ravel()
    shades = (heights - heights.min()) / (np.ptp(heights) or 1)
    return picture(som.grid_, Panel(shades=shades, scale=theme.U_MATRIX_SCALE), dark)
