"""A `PoliteSession` cannot overstep, as the server's log shows."""

import pickle
import ssl
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests
import trustme
from requests.adapters import HTTPAdapter

from siterecon import PoliteSession, RequestRefused
from siterecon.model.errors import InputError
from siterecon.net.network import Network
from tests.support.site import Reply

RULES = "User-agent: *\nDisallow: /\n\nUser-agent: acmebot\nDisallow: /private\nDisallow: /*?sort=\nCrawl-delay: 7\n"


@pytest.fixture
def session(site, network):
    site.serve("/robots.txt", RULES)
    with PoliteSession("acmebot", network=network) as session:
        yield session


def refusal_of(call, *arguments, **how):
    with pytest.raises(RequestRefused) as raised:
        call(*arguments, **how)
    return raised.value.refusal


@pytest.mark.parametrize(
    ("path", "params"),
    [("private", None), ("%70rivate", None), ("a/../private", None), ("a/%2e%2e/private", None), ("a", {"sort": 1})],
)
def test_a_closed_url_is_never_sent(site, session, path, params):
    assert refusal_of(session.get, site.url + path, params=params).reason == "robots"
    assert site.requested_paths == ["/robots.txt"]


def test_each_redirect_hop_is_checked_and_paced(site, session):
    site.redirect("/a", to="/b")
    site.redirect("/b", to="/private")
    with pytest.raises(requests.RequestException, match=r"/private was not requested: robots\.txt line 5") as raised:
        session.get(site.url + "a")
    assert site.requested_paths == ["/robots.txt", "/a", "/b"]
    assert min(site.seconds_between_requests) >= 7
    assert pickle.loads(pickle.dumps(raised.value)).refusal == raised.value.refusal


def test_a_redirect_to_another_origin_meets_that_origins_rules(site, new_site, session):
    other = new_site()
    other.serve("/robots.txt", "User-agent: *\nDisallow: /")
    site.redirect("/a", to=other.url)
    refusal_of(session.get, site.url + "a", auth=("user", "password"))
    assert [(seen.path, seen.headers["Authorization"]) for seen in other.requests] == [("/robots.txt", None)]


def test_it_is_still_a_session(site, session):
    site.serve("/login", "in", headers={"Set-Cookie": "id=1"})
    site.serve("/data", "text")
    session.mount("http://", HTTPAdapter(pool_maxsize=2))
    assert session.post(site.url + "login", data={"a": "1"}).text == "in"
    assert session.get(site.url + "data", stream=True, headers={"User-Agent": "other"}).raw.read() == b"text"
    assert site.requests[1].body == b"a=1"
    assert site.requests[2].headers["Cookie"] == "id=1"
    assert site.requests[2].headers["User-Agent"].startswith("other acmebot siterecon/")


def test_the_second_request_of_a_digest_login_waits_too(site, session):
    challenge = Reply("", 401, {"WWW-Authenticate": 'Digest realm="r", nonce="n"'})
    site.routes["/a"] = lambda seen: Reply("in") if seen.headers["Authorization"] else challenge
    assert session.get(site.url + "a", auth=requests.auth.HTTPDigestAuth("user", "password")).text == "in"
    assert min(site.seconds_between_requests) >= 7


def test_retry_after_is_waited_out_or_refused_when_too_long(site, session, clock):
    site.serve("/soon", status=429, headers={"Retry-After": "120"})
    site.serve("/tomorrow", status=503, headers={"Retry-After": "86400"})
    assert session.get(site.url + "soon").status_code == 429
    session.get(site.url + "tomorrow")
    assert site.seconds_between_requests[-1] >= 120
    assert refusal_of(session.get, site.url).until == pytest.approx(clock.now() + 86_400)


def test_visit_time_refuses_or_with_endless_patience_waits(site, session, network):
    site.serve("/robots.txt", "User-agent: *\nVisit-time: 1300-1400")
    assert refusal_of(session.get, site.url).reason == "visit-time"
    PoliteSession(patience=float("inf"), network=network).get(site.url)
    assert 3600 <= site.requests[-1].at - site.requests[0].at < 7200


@pytest.mark.parametrize("status", [500, 429, 0])
def test_unreadable_rules_permit_nothing(site, session, status):
    site.serve("/robots.txt", status=status)
    assert refusal_of(session.get, site.url).reason == "robots-unknown"
    assert set(site.requested_paths) == {"/robots.txt"}


def test_half_a_robots_txt_is_not_taken_for_the_whole(site, session):
    site.serve("/robots.txt", "User-agent: *\n", headers={"Content-Length": "99"})
    assert refusal_of(session.get, site.url).reason == "robots-unknown"


def test_a_challenge_ends_the_visit(site, session):
    site.serve("/a", status=403, headers={"cf-mitigated": "challenge"})
    session.get(site.url + "a")
    assert refusal_of(session.get, site.url + "b").reason == "wall"


def test_a_failed_request_gives_back_its_turn(site, session):
    site.serve("/a", status=0)
    with pytest.raises(requests.ConnectionError):
        session.get(site.url + "a")
    assert session.get(site.url + "b").status_code == 404


def test_threads_share_one_reading_and_one_pace(site):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.05")
    with PoliteSession(delay=0, concurrency=4) as session, ThreadPoolExecutor(4) as pool:
        list(pool.map(session.get, [f"{site.url}{number}" for number in range(8)]))
    assert len(site.requests) == 9
    assert min(site.seconds_between_requests) >= 0.05


def test_robots_txt_is_fetched_with_the_sessions_own_certificates_and_proxy(new_site, site, session):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    secure, proxy = new_site(tls=tls), new_site()
    session.get(secure.url, verify="ca.pem")
    session.get(site.url, proxies={"http": proxy.url})
    assert secure.requested_paths == ["/robots.txt", "/"]
    assert (proxy.requested_paths, site.requests) == ([site.url + "robots.txt", site.url], [])


def test_what_would_get_round_the_rules_is_an_error(site, session):
    session.mount("http://", HTTPAdapter(max_retries=3))
    with pytest.raises(InputError, match="max_retries"):
        session.get(site.url)
    with pytest.raises(InputError, match="well-known"):
        PoliteSession("Googlebot")


@pytest.mark.parametrize("inside", ["http://127.0.0.2/rules.xml", "http://inside.example/rules.xml"])
def test_a_public_site_does_not_send_our_own_requests_to_a_private_address(site, clock, inside):
    """`site` is the scraper's proxy, and so sees each request."""
    addresses = {"moved.example": ["198.18.0.1"], "licensed.example": ["198.18.0.2"], "inside.example": ["127.0.0.2"]}
    site.redirect("http://moved.example/robots.txt", inside)
    site.serve("http://licensed.example/robots.txt", f"License: {inside}\nUser-agent: *\nAllow: /\n")
    with PoliteSession("acmebot", purpose="search", network=Network(clock, resolver=addresses.get)) as session:
        for url in ("http://moved.example/", "http://licensed.example/"):
            with pytest.raises(RequestRefused, match="private address"):
                session.get(url, proxies={"http": site.origin})
    assert {urlsplit(url).hostname for url in site.requested_paths} == {"moved.example", "licensed.example"}


@pytest.mark.parametrize("finish", [lambda response: response.content, requests.Response.close])
def test_the_delay_counts_from_the_end_of_a_streamed_reply(site, session, clock, finish):
    site.serve("/large", "tea " * 100_000)
    response = session.get(site.url + "large", stream=True)
    clock.seconds += 5  # the caller takes this long over the body
    finish(response)
    session.get(site.url)
    assert site.seconds_between_requests[-1] == pytest.approx(5 + 7, abs=0.01)


def test_it_can_be_mixed_with_another_kind_of_session():
    class Counting(requests.Session):
        def __init__(self):
            super().__init__()
            self.count = 0

    class Both(PoliteSession, Counting):
        pass

    assert Both("acmebot").count == 0
