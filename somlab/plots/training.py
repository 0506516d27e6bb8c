"""The map while it trains."""

from typing import Any

from somlab.plots.builders import u_matrix_panel


def training_picture(som: Any, dark: bool = False) -> str:
    """The U-matrix of the prototypes as they are now, as a data URI."""
    return u_matrix_panel(som.u_matrix()).drawing(som.grid_, dark).data_uri()
