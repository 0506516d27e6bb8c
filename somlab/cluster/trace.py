"""A record of training, step by step, written by the real training code."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints


@dataclass(frozen=True)
class Step:
    """The state after one half step of a partition, or one epoch of a map."""

    kind: str
    """`"start"`, `"assign"`, `"move"` or `"epoch"`; `"jump"` where the search left a local minimum."""
    centers: Floats
    """Centres, or a map's prototypes."""
    labels: Ints | None = None
    objective: float | None = None
    """What the method minimises, for these centres and these labels or memberships."""
    memberships: Floats | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """What only some methods have, such as `medoids`, `weights`, `scale` or `sigma`."""


class Trace(list[Step]):
    """The steps in order. Estimators made with `trace=True` keep one as `trace_`.

    Examples
    --------
    >>> from somlab import KMeans
    >>> trace = KMeans(2, init=np.array([[0], [1]]), trace=True).fit([[0], [1], [9]]).trace_
    >>> [step.kind for step in trace[:3]], trace.objectives[:2]
    (['start', 'assign', 'move'], [64.0, 32.0])
    """

    def record(
        self,
        kind: str,
        centers: Floats,
        labels: Ints | None = None,
        objective: float | None = None,
        memberships: Floats | None = None,
        **details: Any,
    ) -> None:
        """Add a step. Arrays are copied, since training goes on to change them."""
        details = {name: _snapshot(value) for name, value in details.items()}
        self.append(Step(kind, centers.copy(), _snapshot(labels), objective, _snapshot(memberships), details))

    def reordered(self, order: Ints) -> "Trace":
        """The same steps, with cluster `order[i]` numbered i."""
        return Trace(
            Step(
                step.kind,
                step.centers[order],
                None if step.labels is None else np.argsort(order)[step.labels],
                step.objective,
                None if step.memberships is None else step.memberships[:, order],
                {name: value[order] if np.ndim(value) else value for name, value in step.details.items()},
            )
            for step in self
        )

    @property
    def objectives(self) -> list[float]:
        """The objective after each step that has one."""
        return [step.objective for step in self if step.objective is not None]


def _snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
