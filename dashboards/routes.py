"""The dashboard's HTTP side: commands come in, and the page goes out. sync.js is the other half."""

import io
import json
import secrets
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

import flask
from flask import request
from plotly.io.json import to_json_plotly

from .actions import ACTIONS, Command, File
from .jobs import explain
from .sources import Source
from .visitor import Visitor
from .visitors import Visitors

MOST_UPLOAD_BYTES = 500 * 1000**2  # an upload stays in memory, so that it can be read again
TOO_LARGE = (
    f"An upload can be {MOST_UPLOAD_BYTES // 1000**2} MB at most. "
    "Open a larger file from the terminal: somlab explore FILE"
)
_BROWSER_COOKIE = "somlab-browser"
_MOST_FILES = 20  # that were announced and never fetched, as when a tab closes


def add_routes(server: flask.Flask, visitors: Visitors, draw: Callable[[Visitor], Any]) -> None:
    files: dict[str, File] = {}

    def announce(file: File) -> dict[str, str]:
        files[ticket := secrets.token_urlsafe(12)] = file
        for old in list(files)[:-_MOST_FILES]:
            files.pop(old, None)
        return {"ticket": ticket, "name": file.name}

    def sender() -> tuple[Visitor, dict[str, Any]]:
        message = json.loads(request.form["message"])
        return visitors.get(request.cookies.get(_BROWSER_COOKIE, ""), message["tab"], message["returning"]), message

    @server.post("/api/sync")
    def sync() -> flask.Response:
        visitor, message = sender()
        with visitor.lock:
            _take_commands(visitor, message)
            visitor.begin_drawing(message["dark"], message["width"])
            saving, view, parts = visitor.saver.busy, draw(visitor), visitor.parts
            answer = {
                "view": view,
                "parts": {
                    version: None if version in message["parts"] else one for version, one in parts.drawn.items()
                },
                "path": visitor.path,
                "edition": visitor.state.edition,
                "busy": bool(visitor.job or parts.unfinished or saving),
                "notices": visitor.notices,
                "files": [announce(file) for file in visitor.files],
            }
            visitor.notices, visitor.files = [], []
        return flask.Response(to_json_plotly(answer), mimetype="application/json")

    @server.post("/api/commands")
    def commands() -> str:
        """From a page that is closing, and will hear no answer."""
        visitor, message = sender()
        with visitor.lock:
            _take_commands(visitor, message)
        return ""

    @server.get("/api/files/<ticket>")
    def download(ticket: str) -> flask.Response:
        file = files.pop(ticket, None) or flask.abort(404)
        try:
            content = file.make()
        except Exception as error:
            return flask.Response(explain(error), mimetype="text/plain", headers={"X-Somlab-Problem": "yes"})
        data = content.encode() if isinstance(content, str) else content
        return flask.send_file(io.BytesIO(data), "application/octet-stream")

    @server.after_request
    def know_the_browser(response: flask.Response) -> flask.Response:
        if request.path.startswith("/api/"):
            response.headers["Cache-Control"] = "no-store"
        elif response.mimetype == "text/html" and _BROWSER_COOKIE not in request.cookies:
            response.set_cookie(_BROWSER_COOKIE, secrets.token_urlsafe(16), httponly=True, samesite="Lax")
        return response


def _take_commands(visitor: Visitor, message: dict[str, Any]) -> None:
    """A command is sent again until it is answered, so those that were heard before are skipped."""
    visitor.settle()
    if not visitor.heard:  # a page that was left open through a restart stays where it is
        visitor.path = message["path"]
    for sent in message["commands"]:
        if sent["number"] <= visitor.heard.get(message["sender"], 0) or sent["action"] not in ACTIONS:
            continue
        visitor.heard[message["sender"]] = sent["number"]
        arguments = sent["given"]
        if upload := request.files.get(str(sent["number"])):
            content = upload.read(MOST_UPLOAD_BYTES + 1)
            if len(content) > MOST_UPLOAD_BYTES:
                visitor.say(TOO_LARGE, "error")
                continue
            # The name is a label and a hint of the format. It is never used as a path.
            arguments["value"] = Source(PureWindowsPath(upload.filename or "").name[-120:] or "upload", content)
        visitor.take(Command(ACTIONS[sent["action"]], arguments, sent["edition"]))
