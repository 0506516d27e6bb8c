import socket
from http.client import HTTPConnection

import pytest
from werkzeug.wrappers import Response

from somlab.dashboards.server import Server
from somlab.errors import InputError

HELLO = Response("hello")


@pytest.fixture(scope="module")
def server():
    with Server(HELLO, port=0) as running:
        yield running


def ask(server, path="/", method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


@pytest.mark.parametrize("path", ["/", "/assets/map.css", "/api/status", "/?token=", "/?token=wrong", "/?token=%C3%A9"])
def test_nothing_is_served_without_the_token(server, path):
    response = ask(server, path)
    assert response.status == 403
    assert "hello" not in response.text and server.token not in response.text


def test_the_link_sets_a_cookie_that_only_the_own_page_can_use(server):
    first = ask(server, server.url.removeprefix(server.origin))
    cookie = first.headers["Set-Cookie"]
    assert first.text == "hello" and "HttpOnly" in cookie
    assert "default-src 'self'" in first.headers["Content-Security-Policy"]
    cookie = cookie.partition(";")[0]
    assert ask(server, "/more", "POST", Cookie=cookie, Origin=server.origin).text == "hello"
    assert ask(server, "/more", "POST", Cookie=cookie, Origin="http://127.0.0.1:1").status == 403


def test_each_server_has_its_own_token_and_frees_its_port(server):
    with Server(HELLO, port=0) as other:
        assert ask(other, f"/?token={server.token}").status == 403
        assert other.origin == f"http://127.0.0.1:{other.port}"
    socket.create_server(("127.0.0.1", other.port)).close()


def test_a_port_in_use_is_refused_if_asked_for_and_avoided_if_not(server, monkeypatch):
    with pytest.raises(InputError, match=f"Port {server.port} is in use"):
        Server(HELLO, port=server.port)
    monkeypatch.setattr("somlab.dashboards.server.USUAL_PORT", server.port)
    with Server(HELLO) as other:
        assert other.port != server.port


def test_a_number_that_is_no_port_is_refused():
    with pytest.raises(InputError, match="not a port"):
        Server(HELLO, port=70_000)
