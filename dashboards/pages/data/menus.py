"""The page's drop-down menus."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc


def menu(labels: Mapping[str, str], **props: Any) -> dmc.Select:
    """A choice among `labels`, by value. Its list is built only when opened, as the page has a hundred of these."""
    data: Any = [{"value": value, "label": label} for value, label in labels.items()]
    list_props = {"keepMounted": False, "width": "max-content", "position": "bottom-start"}
    return dmc.Select(data=data, allowDeselect=False, comboboxProps=list_props, **props)
