"""A local web server that answers only to those who hold its token."""

import errno
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress
from waitress import wasyncore
from werkzeug.http import dump_cookie
from werkzeug.wrappers import Request, Response

from somlab.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8050

# The browser itself refuses any request that would leave the server.
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]
_PROXIED_TOKEN = "somlab-token"  # Jupyter takes "token" for its own
_REFUSAL = "This page needs its token. Open the whole link that somlab printed when it started.\n"


def require_token(app: WSGIApplication, token: str, cookie: str, path: str = "/") -> WSGIApplication:
    """Pass on only requests that carry `token`: in the link the first time, and in a cookie after that."""

    def is_token(offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), token.encode())

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ, shallow=True)
        in_link = any(is_token(request.args.get(name, "")) for name in ("token", _PROXIED_TOKEN))
        # Browsers send the cookie along with requests made by pages on other ports of this host, too.
        # A proxy may rewrite the host, but passes on what the browser says of the page that asked.
        from_own_page = (
            request.origin is None
            or request.origin.partition("://")[2] == request.host
            or request.headers.get("Sec-Fetch-Site") == "same-origin"
        )
        if not (in_link or (from_own_page and is_token(request.cookies.get(cookie, "")))):
            return Response(_REFUSAL, 403, _HEADERS)(environ, start_response)
        added = (
            [("Set-Cookie", dump_cookie(cookie, token, path=path, httponly=True, samesite="Lax"))] if in_link else []
        )

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            return start_response(status, [*headers, *_HEADERS, *added], exc_info)

        return app(environ, start)

    return guarded


class Server:
    """Serves a WSGI app, such as a Dash app's `.server`, from a background thread. `url` is the link with its token.

    With no `port` it takes 8050, or any free one if that is in use. It also takes a socket from `listen`.
    `proxy` is the address, whole or from its first slash on, at which a proxy shows this server.
    """

    def __init__(
        self,
        app: WSGIApplication,
        port: int | socket.socket | None = None,
        host: str = LOOPBACK,
        proxy: str | None = None,
    ) -> None:
        listener = port if isinstance(port, socket.socket) else listen(host, port)
        self.port: int = listener.getsockname()[1]
        self.token = secrets.token_urlsafe(24)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.origin = f"http://{name}:{self.port}"
        self.url = f"{proxy}?{_PROXIED_TOKEN}={self.token}" if proxy else f"{self.origin}/?token={self.token}"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's first burst of requests is no news
        self._channels: dict[int, Any] = {}
        self._waitress = waitress.create_server(
            require_token(app, self.token, f"somlab-token-{self.port}", urlsplit(proxy or "/").path),
            map=self._channels,
            sockets=[listener],
            threads=8,
            ident="somlab",
        )
        self._thread = threading.Thread(target=self._waitress.run, name="somlab-server", daemon=True)
        self._thread.start()

    def open_browser(self) -> None:
        # On its own thread, as a browser that runs in the terminal returns only when it is closed.
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def wait(self) -> None:
        """Block until Ctrl+C, then close."""
        try:
            while self._thread.is_alive():
                self._thread.join(0.5)
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        if self._thread.is_alive():
            self._waitress.task_dispatcher.shutdown(timeout=2)
            # The sockets belong to the serving thread, so it closes them itself.
            self._waitress.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join(2)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<somlab at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{self.url}" target="_blank" rel="noopener">Open the somlab dashboard</a>'


def listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OverflowError:
        raise InputError(f"{port} is not a port. Choose one from 1024 to 65535.") from None
    except OSError as error:
        if port is None:
            return listen(host, 0)
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another, or leave it out to get a free one.") from None
        raise InputError(f"Cannot serve on {host}: {error.strerror}.") from None
