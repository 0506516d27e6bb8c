"""A widget for each kind of control."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from somlab.lessons import Choice, Part, Seed, Shuffle, Slider, Switch
from somlab.lessons.controls import Control
from somlab.plots.theme import FONT

from .teacher import is_teacher

_BLUES = ["#edf3fe", "#d9e4fa", "#b0c7f3", "#7ea6f6", "#6190e6", "#497ddd", "#2f62c9", "#2856b3", "#3d6fd4", "#1b3d82"]


def themed(*children: Any) -> dmc.MantineProvider:
    """The root of the layout. It is always light, since projectors wash dark pages out."""
    theme: Any = {"fontFamily": FONT, "colors": {"blue": _BLUES}, "defaultRadius": "md", "cursorType": "pointer"}
    return dmc.MantineProvider(list(children), theme=theme, forceColorScheme="light")


def attributes(**data: object) -> dict[str, Any]:
    return {f"data-{name}": str(value) for name, value in data.items()}


def button(text: str, action: str, value: object = "", style: str = "button", **more: Any) -> html.Button:
    """A button for one of the actions in student.js."""
    return html.Button(text, className=style, **attributes(action=action, value=value), **more)


def controls(part: Part, values: dict[str, Any]) -> list[Any]:
    widgets = [_widget(name, control, values[name]) for name, control in part.controls.items()]
    if part.presets.buttons:
        widgets.insert(
            0, _labeled(part.presets.label, *(button(name, "preset", name) for name in part.presets.buttons))
        )
    if not any(isinstance(control, Seed) for control in part.controls.values()):
        widgets.append(button("Reset", "preset", style="button reset"))
    return [widget for widget in widgets if widget is not None]


def _labeled(label: str, *widgets: Any) -> html.Div:
    named: Any = {"aria-label": label}
    return html.Div([html.Span(label), html.Div(list(widgets))], className="control", role="group", **named)


def _widget(name: str, control: Control, value: Any) -> Any:
    bound: Any = {"id": {"control": name}, "value": value}
    match control:
        case Slider(label, low, high, _, step):
            limits: Any = {"min": low, "max": high, "step": step, "thumbLabel": label}
            return _labeled(label, dmc.Slider(**bound, **limits, labelAlwaysOn=True, updatemode="drag"))
        case Choice(label, options):
            return _labeled(
                label, dmc.SegmentedControl(**bound, data=list(options), color="blue", transitionDuration=0)
            )
        case Switch(label):
            return dmc.Switch(id=bound["id"], checked=value, label=label)
        case Seed(label):
            links = [
                html.A(text, href=f"/practice/{sheet}?seed={value}", target="_blank", className="button")
                for text, sheet in (("Worksheet", "worksheet"), ("Answer key", "key"))
                if sheet != "key" or is_teacher()
            ]
            number = dmc.TextInput(id="seed", value=str(value), **{"aria-label": label})
            return _labeled(label, number, button("New map", "seed"), *links)
        case Shuffle(label):
            return button(label, "shuffle", name)
    return None
