"""The proxy in this process, judged by what the site and the program each see."""

import asyncio
import gzip
import http.client
import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, closing

import aiohttp
import psutil
import pytest
import requests
from aiohttp import web
from msgspec.structs import replace

from siterecon.config.settings import Settings, SiteSettings
from siterecon.model.exchange import Exchange, Refusal
from siterecon.model.purpose import Purpose
from siterecon.net.network import Network
from siterecon.proxy.attempts import Hooks
from siterecon.proxy.clients import open_clients
from siterecon.proxy.listening import listen_for_children
from siterecon.proxy.options import RunOptions
from siterecon.proxy.server import Proxy
from tests.support.runs import RULES, trusted_tls
from tests.support.site import Reply, html

NO_AI = html("Art", head='<meta name="robots" content="noai">', text="not for training").encode()


class Served:
    """A running proxy, with the decisions that it has reported."""

    def __init__(self, stack, site_url, hooks, network, family_of, options):
        chosen = RunOptions(**{"agent": "acmebot", "delay": 0} | options)
        clients = stack.enter_context(open_clients(chosen, network, [site_url]))
        listener = stack.enter_context(listen_for_children())
        self.decisions = []
        self.proxy = Proxy(clients.for_url, Hooks(on_decision=self.decisions.append, **hooks))
        stack.enter_context(self.proxy.serving(replace(listener, family_of=family_of or listener.family_of)))
        self.url = listener.url
        self.address = listener.socket.getsockname()

    def ask(self, url, method="GET", timeout=20, **how):
        return requests.request(method, url, proxies={"http": self.url}, timeout=timeout, **how)

    def send(self, request):
        """Bytes that no client would write. Returns the status."""
        with socket.create_connection(self.address, 20) as connection:
            connection.sendall(request.encode())
            return int(connection.recv(4096).split()[1])


@pytest.fixture
def serve(site):
    site.serve("/robots.txt", RULES)
    site.serve("/tea", "green")
    with ExitStack() as stack:

        def start(url=site.url, hooks=None, network=None, family_of=None, **options):
            return Served(stack, url, hooks or {}, network, family_of, options)

        yield start


@pytest.mark.parametrize("target", ["/tea/../private", "/tea/%2e%2e/private", "/%70rivate", "/private#x"])
def test_another_spelling_of_a_closed_path_is_closed(target, site, serve):
    assert serve().send(f"GET {site.origin}{target} HTTP/1.1\r\nHost: x\r\n\r\n") == 403
    assert site.requested_paths == ["/robots.txt"]


def test_the_target_goes_as_written_and_the_host_field_does_not(site, serve):
    serve().send(f"GET {site.origin}/a?q='{{茶}}' HTTP/1.1\r\nHost: other.example\r\nUpgrade: h2c\r\n\r\n")
    seen = site.requests[-1]
    assert seen.path == "/a?q='{%E8%8C%B6}'"
    assert seen.headers.get_all("Host") == [site.origin.removeprefix("http://")]
    assert "Upgrade" not in seen.headers


@pytest.mark.parametrize("line", ["nonsense", "GET /tea HTTP/1.1", "GET ftp://x/ HTTP/1.1", "CONNECT x HTTP/1.1"])
def test_what_is_no_request_for_a_proxy_gets_400(line, serve):
    assert serve().send(f"{line}\r\nHost: x\r\n\r\n") == 400


def test_a_name_that_leads_to_a_private_address_is_refused(site, serve):
    served = serve("http://named.example/", network=Network(resolver=lambda host: ["127.0.0.1"]))
    assert served.ask(f"http://other.example:{site.server_port}/tea").headers["Siterecon-Refused"] == "scope"
    assert not site.requests
    assert served.ask(f"http://named.example:{site.server_port}/tea").text == "green"


def test_connections_to_many_sites_do_not_pile_up(site, serve, monkeypatch):
    monkeypatch.setattr("siterecon.net.connections._MAX_IDLE_CONNECTIONS", 3)
    urls = [f"http://shop{number}.example:{site.server_port}/tea" for number in range(20)]
    settings = Settings(sites=tuple(map(SiteSettings, urls)))
    served = serve(network=Network(resolver=lambda host: ["127.0.0.1"]), settings=settings)
    assert {served.ask(url).text for url in urls} == {"green"}
    peers = [each.raddr for each in psutil.Process().net_connections("tcp")]
    assert peers.count(site.server_address) <= 6


def test_requests_go_through_the_users_own_proxy(site, serve):
    site.serve("http://shop.example/tea", "relayed")
    served = serve("http://shop.example/", network=Network(resolver=lambda host: ["127.0.0.1"]), proxy=site.origin)
    assert served.ask("http://shop.example/tea").text == "relayed"


def test_other_processes_are_not_served(site, serve):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as command, pytest.raises(requests.ConnectionError):
        serve(family_of=command.pid).ask(site.origin + "/tea")
    assert not site.requests


def test_one_connection_carries_refusals_uploads_and_bodiless_replies(site, serve):
    site.serve("/same", status=304)
    with closing(http.client.HTTPConnection(*serve().address)) as connection:
        statuses = []
        for method, path, body in [("POST", "/private", b"x" * 3_000_000), ("HEAD", "/private", None)] * 2 + [
            ("GET", "/same", None),
            ("POST", "/tea", b"query"),
        ]:
            connection.request(method, site.origin + path, body)
            reply = connection.getresponse()
            reply.read()
            statuses.append(reply.status)
            assert not reply.will_close
    assert statuses == [403, 403, 403, 403, 304, 200]
    assert site.requests[-1].body == b"query"


def test_a_body_arrives_while_the_site_is_still_sending(site, serve):
    first_arrived = threading.Event()

    def pieces():
        yield b"first"
        yield b"second" if first_arrived.wait(10) else b"late"

    site.serve("/slow", pieces())
    body = serve().ask(site.origin + "/slow", stream=True).iter_content(None)
    assert next(body) == b"first"
    first_arrived.set()
    assert b"".join(body) == b"second"


def test_a_download_that_is_left_unread_does_not_hold_up_the_host(site, serve):
    site.serve("/atlas", bytes(40 << 20), content_type="application/zip")
    served = serve()
    download = served.ask(site.origin + "/atlas", stream=True)
    assert served.ask(site.origin + "/tea").text == "green"
    assert len(download.content) == 40 << 20


def test_a_reply_that_nobody_waits_for_does_not_hold_up_the_host(site, serve):
    def silence():
        time.sleep(30)
        yield b""

    site.serve("/hang", silence())
    served = serve()
    with pytest.raises(requests.ConnectionError):
        served.ask(site.origin + "/hang", timeout=0.5)
    assert served.ask(site.origin + "/tea", timeout=10).text == "green"


def test_a_request_that_was_given_up_is_never_sent(site, serve):
    served = serve(delay=30)
    with pytest.raises(requests.Timeout):
        served.ask(site.origin + "/tea", timeout=0.5)
    served.proxy.hang_up()
    assert [decision.refusal.reason for decision in served.decisions] == ["stopped"]
    assert site.requested_paths == ["/robots.txt"]


def test_a_failure_never_looks_like_a_whole_reply(site, serve):
    site.serve("/none", status=0)
    site.serve("/cut", iter([b"half"]), headers={"Content-Length": "8"}, content_type="application/zip")
    served = serve()
    failed = served.ask(site.origin + "/none")
    assert (failed.status_code, failed.headers["Siterecon-Failed"]) == (502, "connection")
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        served.ask(site.origin + "/cut")


def test_a_challenge_is_withheld_and_ends_the_visit(site, serve):
    site.serve("/wall", html("Just a moment..."), 403, {"cf-mitigated": "challenge"})
    served = serve()
    assert [served.ask(site.origin + path).headers["Siterecon-Refused"] for path in ("/wall", "/tea")] == ["wall"] * 2
    assert "/tea" not in site.requested_paths


@pytest.mark.parametrize(
    "reply",
    [
        Reply(gzip.compress(NO_AI), headers={"Content-Encoding": "gzip"}),
        Reply([NO_AI[:20], NO_AI[20:]]),
        Reply(NO_AI + b" " * (21 << 20)),
        Reply(b"not for training", headers={"X-Robots-Tag": "noai"}, content_type="image/png"),
    ],
    ids=["compressed", "in pieces", "large", "by header"],
)
def test_a_reserved_reply_is_withheld(reply, site, serve):
    site.routes["/art"] = reply
    served = serve(purpose=Purpose.AI_TRAINING)
    withheld = served.ask(site.origin + "/art", headers={"Accept-Encoding": "zstd, gzip"})
    assert withheld.headers["Siterecon-Refused"] == "reserved"
    assert "not for training" not in withheld.text
    assert site.requests[-1].headers["Accept-Encoding"] == "gzip"
    assert served.ask(site.origin + "/tea").text == "green"


def test_the_owner_may_answer_refuse_and_see_bodies(site, serve):
    def screen(attempt):
        if attempt.url.endswith("/known"):
            return Exchange(url=attempt.url, status=200, body=b"remembered", headers=[("Content-Encoding", "br")])
        if attempt.url.endswith("/logout"):
            return Refusal(attempt.url, "unwanted", "it would act")
        return None

    served = serve(hooks={"screen": screen, "uses_credentials": True})
    assert served.ask(site.origin + "/known").text == "remembered"
    assert served.ask(site.origin + "/logout").status_code == 403
    served.ask(site.origin + "/tea", cookies={"solved": "1"})
    served.proxy.hang_up()
    assert site.requested_paths == ["/robots.txt", "/tea"]
    assert "Cookie" not in site.requests[-1].headers
    assert [decision.exchange.body for decision in served.decisions if decision.exchange] == [b"green"]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_websockets_and_chunked_uploads(scheme, serve, monkeypatch):
    tls = trusted_tls(monkeypatch) if scheme == "https" else None

    async def echo(request):
        websocket = web.WebSocketResponse()
        await websocket.prepare(request)
        await websocket.send_str("welcome")
        async for message in websocket:
            await websocket.send_str(message.data)
        return websocket

    async def upload(request):
        return web.Response(body=await request.read())

    async def pieces():
        yield b"one "
        yield b"two"

    async def talk():
        app = web.Application()
        app.add_routes([web.get("/echo", echo), web.post("/upload", upload)])
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
        origin = f"{scheme}://127.0.0.1:{runner.addresses[0][1]}"
        served = serve(origin + "/")
        trust = ssl.create_default_context(cadata=served.proxy.authority.certificate_pem.decode())
        trust.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
        session = aiohttp.ClientSession(origin, proxy=served.url)
        async with session, session.ws_connect("/echo", ssl=trust) as websocket:
            assert await websocket.receive_str() == "welcome"
            reply = await session.post("/upload", data=pieces(), expect100=True, ssl=trust)
            assert await reply.read() == b"one two"
            await websocket.send_str("茶" * 200_000)
            assert await websocket.receive_str() == "茶" * 200_000
        await runner.cleanup()

    asyncio.run(asyncio.wait_for(talk(), 30))
