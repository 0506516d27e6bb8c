"""Answer keys are the teacher's. A secret in the teacher's own link marks that browser."""

import secrets
from urllib.parse import urlencode

import flask
from werkzeug.wrappers import Response

_SECRET = "TEACHER_SECRET"


def recognize_teacher(server: flask.Flask) -> None:
    server.config[_SECRET] = secrets.token_urlsafe(16)
    server.before_request(_remember_teacher)


def teacher_link(server: flask.Flask, class_link: str) -> str:
    """The class's link, which has a query already, with the secret that opens the answer keys."""
    return f"{class_link}&teacher={server.config[_SECRET]}"


def is_teacher() -> bool:
    """Whether this request comes from a browser that has opened the teacher's link."""
    return flask.has_request_context() and _is_secret(flask.request.cookies.get(_cookie(), ""))


def _remember_teacher() -> Response | None:
    """Move the secret from the address, which a projector shows to the class, into a cookie."""
    query = flask.request.args.to_dict()
    if not _is_secret(secret := query.pop("teacher", "")):
        return None
    response = flask.redirect(f"?{urlencode(query)}")
    response.set_cookie(_cookie(), secret, httponly=True, samesite="Lax")
    return response


def _is_secret(offered: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), flask.current_app.config[_SECRET].encode())


def _cookie() -> str:
    """Servers on different ports of one host share their cookies."""
    return f"somlab-teacher-{flask.request.environ['SERVER_PORT']}"
