"""A study's questions about the map."""

from dataclasses import replace
from typing import Self

import polars as pl

from somlab.arrays import Floats
from somlab.core.placement import Placement
from somlab.maps import planes, quality
from somlab.maps.fuzziness import Fuzziness, fuzziness
from somlab.maps.planes import Plane
from somlab.maps.projection import centers, projection
from somlab.maps.quality import MapQuality
from somlab.maps.tree import MapTree, map_tree
from somlab.pca import Components
from somlab.study.base import StudyBase


class OfMap(StudyBase):
    def plane(self, column: str, source: str = "auto", level: str | None = None, min_rows: int = 0) -> Plane:
        """Colour the map by a column, or by the share of one `level` of a category.

        Parameters
        ----------
        column : str
        source : {"auto", "prototypes", "rows"}, default "auto"
            "rows" gives the mean of each cell's own rows. The prototypes are smoother; a column that was not trained on
            has none, and gets its rows smoothed.
        level : str, optional
        min_rows : int, default 0
            Leave out what fewer rows than this would give away. Use 5 for a plane that is shared.

        Returns
        -------
        Plane
            Its `values` are in original units, one for each cell.
        """
        options = column, source, level, min_rows
        return self.placement.remember(("plane", *options), lambda: planes.column_plane(self.placement, *options))

    def planes(self, order: str = "separation", source: str = "auto", key: str | None = None) -> list[Plane]:
        """A plane for each feature and describe-only column, by "separation" of the segments, "likeness" or "table".

        Parameters
        ----------
        order : {"separation", "likeness", "table"}, default "separation"
        source : str, default "auto"
            As for `plane`.
        key : str, optional
            The partition whose separation counts. By default the lead.

        Returns
        -------
        list of Plane
        """
        return planes.ordered(
            [self.plane(name, source) for name in self.placement.columns], self._separation(key), order
        )

    def layer(self, name: str = "u_matrix") -> Plane:
        """Colour the map by one of `somlab.study.LAYERS`.

        Parameters
        ----------
        name : str, default "u_matrix"
            Or "u_matrix_full", "hits", "density", "error", "folds" or "similarity".

        Returns
        -------
        Plane
        """
        return self.placement.remember(("layer", name), lambda: planes.layer(self.placement, name))

    def plane_readings(self, key: str | None = None) -> pl.DataFrame:
        """Per column: the shares of its variance between segments (`separation`) and between cells (`explained`).

        Its `pattern` is "connected", "patchy" or "scattered", by Moran's I against what shuffles give.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        polars.DataFrame
        """
        return planes.readings(self.placement, self._separation(key))

    @property
    def quality(self) -> MapQuality:
        """The map's errors and folds on these rows, with a verdict in words."""
        return self.placement.remember("quality", lambda: quality.assess(self.placement))

    @property
    def tree(self) -> MapTree:
        """The order in which SOM-Ward merges the map's regions."""
        return map_tree(self.placement)

    @property
    def projection(self) -> Components:
        """The two leading directions of the prepared rows."""
        return projection(self.placement)

    def centers(self, key: str | None = None) -> Floats:
        """The method's own centres, or else the segments' means.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        array of shape (segments, prepared columns)
            On the scale of `matrix`. For original units, use `profile`.
        """
        return centers(self.partition(key))

    def fuzziness(self, key: str | None = None) -> Fuzziness:
        """Where on the map a fuzzy partition is unsure.

        Parameters
        ----------
        key : str, optional
            A partition with memberships, such as "fcm" or "classes". By default the lead.

        Returns
        -------
        Fuzziness
            Each cell's mean `memberships` and `uncertainty`, and the share of rows that are `torn`.
        """
        return fuzziness(self.partition(key))

    def cell_shapes(self) -> dict[str, Self]:
        """The rows on a "hexagonal" and a "rectangular" map of this one's size and settings, without partitions."""
        return {shape: replace(self, placement=one, partitions={}) for shape, one in self._by_cell_shape().items()}

    def cell_shape_table(self) -> pl.DataFrame:
        """The errors of the two maps of `cell_shapes`."""
        from somlab.comparing.cell_shapes import error_table

        return error_table(self._by_cell_shape())

    def _by_cell_shape(self) -> dict[str, Placement]:
        from somlab.comparing.cell_shapes import placements_by_shape

        return placements_by_shape(self.placement, retrain=self.scored)

    def _separation(self, key: str | None) -> dict[str, float]:
        """A scored study has no partition if none of the model's can label new rows."""
        return self.partition(key).separation if key or self.partitions else dict.fromkeys(self.placement.columns, 0.0)
