import socket
from contextlib import closing

import pytest

from siterecon.net.connections import IdleConnections
from siterecon.net.network import Network
from siterecon.net.transport import Request


@pytest.fixture
def connect():
    """Gives our end of a new connection, and the site's."""
    ends = []

    def pair():
        ends.extend(socket.socketpair())
        return ends[-2:]

    yield pair
    for end in ends:
        end.close()


def test_an_idle_connection_serves_only_its_own_route_and_only_once(connect):
    idle, route = IdleConnections(), object()
    ours, _ = connect()
    idle.keep(route, ours)
    assert idle.take(object()) is None
    assert idle.take(route) is ours
    assert idle.take(route) is None


@pytest.mark.parametrize("spoil", [socket.socket.close, lambda theirs: theirs.sendall(b"HTTP/1.1 408 Timeout\r\n\r\n")])
def test_an_idle_connection_that_the_site_has_closed_or_written_to_is_passed_over(connect, spoil):
    idle, route = IdleConnections(), object()
    sound, _ = connect()
    spoilt, theirs = connect()
    idle.keep(route, sound)
    idle.keep(route, spoilt)
    spoil(theirs)
    assert idle.take(route) is sound
    assert spoilt.fileno() == -1


@pytest.mark.parametrize("value", ["a\r\nX-Other: b", "a\nX-Other: b", "a\rb"])
def test_a_header_cannot_add_lines_to_a_request(site, value):
    site.serve("/", "tea")
    with closing(Network().transport(site.url)) as transport:
        refused = transport.send(Request(url=site.url, headers={"Referer": value}))
        sent = transport.send(Request(url=site.url, headers={"Referer": "a"}))
    assert (refused.status, refused.error) == (None, "a header of the request holds a line break")
    assert sent.body == b"tea"
    assert [request.headers["Referer"] for request in site.requests] == ["a"]
