"""Any control, in any order and with any value, ends in a page or in a plain message, and never in an error."""

import json
import random

import pytest

from tests.dashboards.driving import Tab, state_of

TYPED = ["", "2", "7", "-1", "1,5", "1e999", "<b>x</b>", "2021-03-04", " "]


def nodes(tab, node):
    if isinstance(node, list):
        for child in node:
            yield from nodes(tab, child)
    elif isinstance(node, dict) and "part" in node:
        yield from nodes(tab, tab.parts[node["part"]])
    elif isinstance(node, dict):
        yield node
        yield from nodes(tab, node["props"].get("children"))


def use_a_control(tab, rng):
    """Each action on the page is as likely as another, however many controls it has."""
    controls = {}
    for node in nodes(tab, tab.answer["view"]):
        props = node["props"]
        is_figure = node["type"] == "Div" and "data-cells" not in props
        if "data-do" in props and not is_figure and not props.get("disabled") and "open_sample" not in props["data-do"]:
            controls.setdefault(json.loads(props["data-do"])[0], []).append(node)
    node = rng.choice(controls[rng.choice([*controls, "ui.go_to"])])
    action, given = json.loads(node["props"]["data-do"])
    if node["type"] == "Select":
        options = [one["props"] for one in nodes(tab, node) if one["type"] == "Option"]
        given["value"] = rng.choice([one["value"] for one in options if not one["disabled"]] or [""])
    elif node["type"] == "Div":
        given["value"] = rng.sample(range(4), rng.randrange(4))
    elif node["type"] in ("Input", "Textarea"):
        special = {"checkbox": [True, False], "range": ["1", "30"], "date": ["", "2021-03-04", "2022-01-01"]}
        given["value"] = rng.choice(special.get(node["props"].get("type"), TYPED))
    tab.send(action, **given)
    for file in tab.answer["files"]:
        assert tab.client.get(f"/api/files/{file['ticket']}").status_code == 200
    return action, given


@pytest.mark.parametrize("seed", [0])
def test_controls_used_at_random_raise_no_error(study, caplog, seed):
    tab, rng, used = Tab(state_of(study)), random.Random(seed), []
    for _ in range(40):
        used.append(use_a_control(tab, rng))
        tab.settle()
        assert not [record for record in caplog.records if record.levelname == "ERROR"], used
    assert len({action for action, _ in used}) > 10
