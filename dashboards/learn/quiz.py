"""Marking a student's answers, and the card that asks one question at a time."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from somlab.lessons import Calculate, Choose, Question, Task

from .places import Place
from .widgets import attributes, button


class Marks:
    """`answers` has a [fingerprint, answer] for each question, and `solved` says which were right at some time."""

    def __init__(self, questions: Sequence[Question], answers: object, solved: object) -> None:
        self.questions = questions
        sent = [_item(answers, index) for index in range(len(questions))]
        self.answers = [
            _item(pair, 1) if _item(pair, 0) == question.fingerprint else None
            for question, pair in zip(questions, sent, strict=True)
        ]
        self.verdicts = [question.check(answer) for question, answer in zip(questions, self.answers, strict=True)]
        self.solved = [bool(verdict or _item(solved, index)) for index, verdict in enumerate(self.verdicts)]
        self.all_answered = None not in self.verdicts


def _item(items: object, index: int) -> Any:
    return items[index] if isinstance(items, list) and index < len(items) else None


def card(marks: Marks, asked: object, place: Place) -> list[Any]:
    count = len(marks.questions)
    if not count:
        return []
    index = asked if isinstance(asked, int) and 0 <= asked < count else 0
    question, answer, verdict = marks.questions[index], marks.answers[index], marks.verdicts[index]
    pager: list[Any] = [
        button(str(i + 1), "question", i, f"pip {_state(mark)} {'solved' * solved} {'here' * (i == index)}")
        for i, (mark, solved) in enumerate(zip(marks.verdicts, marks.solved, strict=True))
    ]
    if verdict is not None and index + 1 < count:
        pager.append(button("Next question", "question", index + 1, "button primary"))
    elif verdict is not None and (following := place.neighbor(1)):
        pager.append(dcc.Link("Go on →", href=following.path, className="button primary"))
    content = [
        html.Div([html.H2("Try it" if isinstance(question, Task) else "Question"), *pager], className="pager"),
        html.P(question.prompt, className="prompt"),
        *_inputs(question, answer, verdict),
        _feedback(question, verdict),
    ]
    key = question.fingerprint
    return [html.Div(content, className="card", key=f"{index}-{key}", **attributes(fingerprint=key))]


def _state(verdict: bool | None) -> str:
    return "" if verdict is None else "right" if verdict else "wrong"


def _inputs(question: Question, answer: Any, verdict: bool | None) -> list[Any]:
    if isinstance(question, Choose):
        options = [
            button(option, "choose", option, f"button {_state(verdict) if option == answer else ''}")
            for option in question.options
        ]
        return [html.Div(options, className="options")]
    if isinstance(question, Calculate):
        labels: Any = {"aria-label": "Your answer", "autoComplete": "off"}
        typed = dmc.TextInput(id="typed", value="" if verdict is None else f"{answer:g}", **labels)
        return [html.Div([typed, button("Check", "calculate")], className="options")]
    return []


def _feedback(question: Question, verdict: bool | None) -> html.P | None:
    if verdict is None:
        return html.P(question.why, className="feedback muted") if isinstance(question, Task) else None
    if isinstance(question, Task):
        opening = "Done. " if verdict else "Not quite. "
    else:
        opening = "Right. " if verdict else f"Not quite. Answer: {question.solution}. "
    return html.P([html.Strong(opening), question.why], className=f"feedback {_state(verdict)}", role="status")
