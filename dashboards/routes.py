"""The plain HTTP side of the dashboard: who is asking, how their job is going, uploads and downloads.

Every answer tells shell.js the visitor's status in a header, which is how the page learns to draw itself again.
"""

import io
import json
import secrets
from pathlib import PureWindowsPath
from typing import Any

import flask
from flask import g, request
from werkzeug.exceptions import HTTPException

from somlab.errors import InputError

from .base import is_dark
from .jobs import Job, explain
from .states import State
from .visitor import current
from .visitors import Visitors

MOST_UPLOAD_BYTES = 500 * 1000**2
TOO_LARGE = (
    f"An upload can be {MOST_UPLOAD_BYTES // 1000**2} MB at most. "
    "Open a larger file from the terminal: somlab explore FILE"
)
_BROWSER_COOKIE = "somlab-browser"


def add_routes(server: flask.Flask, visitors: Visitors) -> None:
    @server.before_request
    def identify() -> flask.Response | None:
        if request.path != "/_dash-update-component" and not request.path.startswith("/api/"):
            return None
        drawn = request.headers.get("X-Somlab-Drawn")
        browser, tab = request.cookies.get(_BROWSER_COOKIE, ""), request.headers.get("X-Somlab-Tab", "")
        g.visitor = visitors.get(browser[:64], tab[:64], returning=drawn is not None)
        if drawn not in (None, str(g.visitor.revision)) and _comes_from_a_page():
            return flask.Response(status=204)  # about a study that is gone; the page is drawn again next
        return None

    server.after_request(_tell_status)
    server.add_url_rule("/api/status", view_func=_status)
    server.add_url_rule("/api/stop", view_func=_stop, methods=["POST"])
    server.add_url_rule("/api/upload", view_func=_upload, methods=["POST"])
    server.add_url_rule("/api/download", view_func=_download)
    server.register_error_handler(Exception, _refuse)


def _comes_from_a_page() -> bool:
    call = request.get_json(silent=True) if request.path == "/_dash-update-component" else None
    return isinstance(call, dict) and "shell-" not in str([call.get("output"), call.get("changedPropIds")])


def _tell_status(response: flask.Response) -> flask.Response:
    if "visitor" in g:
        visitor = current()
        notice, visitor.notice = visitor.notice, None
        status = {"revision": visitor.revision, "busy": bool(visitor.job), "drawn": g.get("drawn"), "notice": notice}
        response.headers["X-Somlab-Status"] = json.dumps(status)
        response.headers["Cache-Control"] = "no-store"
    elif response.mimetype == "text/html" and _BROWSER_COOKIE not in request.cookies:
        response.set_cookie(_BROWSER_COOKIE, secrets.token_urlsafe(16), httponly=True, samesite="Lax")
    return response


def _status() -> dict[str, Any]:
    """How the job is going. The answer waits a moment, so that the end of a job is heard of at once."""
    visitor = current()
    if job := visitor.job:
        job.finished.wait(0.2)
        visitor.settle()
    if not (job := visitor.job):
        return {}
    stage, done, total, _ = job.progress
    return {
        "title": job.title,
        "stage": stage,
        "share": done / total if total else None,
        "picture": _map_in_training(job),
        "compiling": job.compiling,
    }


def _map_in_training(job: Job[State]) -> str | None:
    if job.som is None:
        return None
    from somlab.plots.training import training_picture

    return training_picture(job.som, is_dark())


def _stop() -> dict[str, Any]:
    current().stop()
    return {}


def _upload() -> dict[str, Any]:
    if (request.content_length or 0) > MOST_UPLOAD_BYTES:
        raise InputError(TOO_LARGE)
    # The name is a label and a hint of the format. It is never used as a path.
    current().upload(request.get_data(), PureWindowsPath(request.args.get("name", "")).name[-120:] or "upload")
    return {}


def _download() -> flask.Response:
    make = current().offers.get(f"file:{request.args.get('key')}")
    if make is None:
        raise InputError("The page has changed since. Please try again.")
    content = make()
    data = content.encode() if isinstance(content, str) else content
    return flask.send_file(io.BytesIO(data), "application/octet-stream")


def _refuse(error: Exception) -> Any:
    if isinstance(error, HTTPException):
        return error
    if "visitor" not in g:
        return flask.Response(explain(error), 500, mimetype="text/plain")
    current().say(explain(error), "error")
    return flask.Response(status=204)
