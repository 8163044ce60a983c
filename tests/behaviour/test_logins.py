"""A crawl behind the user's own login. Secrets go to their origin, and nowhere else."""

from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import siterecon
from tests.support.crawls import everything_written, records, skip_reasons
from tests.support.site import Reply, html

PASSWORD, SESSION = "correct horse", "0123456789abcdef0123"
FORM = """<form action=/search><input name=q></form>
<form method=post action="{action}"><input type=hidden name=csrf value=t0k><input name=mail type=email>
<input type=password name=pw><input type=checkbox name=spam><button name=go value=1>In</button></form>"""


@pytest.fixture(autouse=True)
def _secrets(monkeypatch):
    monkeypatch.setenv("SITERECON_USER", "me@example.com")
    monkeypatch.setenv("SITERECON_PASSWORD", PASSWORD)
    monkeypatch.setenv("TOKEN", SESSION)


def members_only(site, admits):
    site.serve_pages(3, "/account/logout?next=/")
    site.routes["/"].body += '<a href="/u?do=7">退出登录</a>'
    site.routes["/page/1"].body += f"<p>Your key is {SESSION}"
    public = ("/robots.txt", "/login")
    site.intercept = lambda request: None if request.path in public or admits(request) else Reply(status=401)


def assert_crawled_discreetly(site, summary):
    assert summary.pages == 4
    assert not {"/account/logout?next=/", "/u?do=7"} & set(site.requested_paths)
    assert PASSWORD.encode() not in everything_written()


@pytest.mark.parametrize(
    ("options", "field", "value"),
    [
        ({"headers": {"Authorization": "Bearer ${TOKEN}"}}, "Authorization", f"Bearer {SESSION}"),
        ({"headers": {"Cookie": f"sid={SESSION}"}}, "Cookie", f"sid={SESSION}"),
        ({"cookies": "cookies.txt"}, "Cookie", f"sid={SESSION}"),
        ({"basic_auth": True}, "Authorization", "Basic bWVAZXhhbXBsZS5jb206Y29ycmVjdCBob3JzZQ=="),
    ],
)
def test_credentials_go_only_to_their_origin(new_site, network, options, field, value):
    site, same_host = new_site(), new_site()
    Path("cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{SESSION}\n")
    members_only(site, lambda request: request.headers[field] == value)
    site.redirect("/robots.txt", to=same_host.url + "robots.txt")
    assert_crawled_discreetly(site, siterecon.crawl(site.url, out="out", network=network, **options).run())
    assert [request.headers[field] for request in same_host.requests] == [None]
    assert value.split()[-1].removeprefix("sid=").encode() not in everything_written()


def serve_form(site, action="/login"):
    def login(request):
        expected = {"csrf": "t0k", "mail": "me@example.com", "pw": PASSWORD, "go": "1"}
        if dict(parse_qsl(request.body.decode())) == expected:
            return Reply(status=303, headers={"Location": "/", "Set-Cookie": f"sid={SESSION}; Path=/"})
        return Reply(html("Log in", text=FORM.format(action=action)))

    members_only(site, lambda request: request.headers["Cookie"] == f"sid={SESSION}")
    site.routes["/login"] = login


def test_a_form_login_carries_hidden_fields(site, network):
    serve_form(site)
    assert_crawled_discreetly(site, siterecon.crawl(site.url, out="out", login="/login", network=network).run())
    assert SESSION.encode() not in everything_written()
    assert "/login" not in records()


def test_a_wrong_password_is_tried_once(site, cli, monkeypatch):
    serve_form(site)
    monkeypatch.setenv("SITERECON_PASSWORD", "mistyped")
    result = cli("crawl", site.url, "--login", "/login", "--delay", 0)
    assert (result.returncode, "login failed" in result.stderr, "mistyped" in result.stderr) == (1, True, False)
    assert [request.method for request in site.requests] == ["GET", "GET", "POST"]


def test_a_redirect_back_to_the_form_does_not_post_the_password_again(site, cli):
    back, form = Reply(status=302, headers={"Location": "/login"}), Reply(FORM.format(action="/login"))
    site.routes["/login"] = lambda request: back if request.method == "POST" else form
    assert "shows its form again" in cli("crawl", site.url, "--login", "/login", "--delay", 0).stderr
    assert [request.method for request in site.requests].count("POST") == 1


def test_a_lapsed_login_ends_the_crawl_and_a_new_one_loses_no_page(site, network):
    def crawl(session):
        return siterecon.crawl(site.url, out="out", headers={"Cookie": session}, network=network).run()

    site.serve_pages(150)
    away = Reply(status=302, headers={"Location": "/member.php?action=login"})
    site.intercept = lambda request: away if len(site.requests) > 60 and request.headers["Cookie"] == "s=1" else None
    lapsed = crawl("s=1")
    assert (lapsed.ending, "the login may have lapsed" in lapsed.reason, len(site.requests)) == ("refused", True, 70)
    assert crawl("s=2").pages == 151


def test_a_renewed_cookie_replaces_the_one_in_the_header(site, network):
    site.serve_pages(1)
    site.routes["/"].headers = {"Set-Cookie": "sid=renewed"}
    siterecon.crawl(site.url, out="out", headers={"Cookie": "sid=first; lang=zh"}, network=network).run()
    assert site.requests[-1].headers["Cookie"] == "lang=zh; sid=renewed"


def test_a_key_in_links_is_masked_whatever_its_header_and_doubles_no_page(site, network):
    site.serve_pages(1, f"/page/1?k={SESSION}")
    siterecon.crawl(site.url, out="out", headers={"X-Member": SESSION}, network=network).run()
    assert set(records()) == {"/", "/page/1"}
    assert SESSION.encode() not in everything_written()


def test_a_secret_is_masked_where_a_page_escapes_it(site, network, monkeypatch):
    monkeypatch.setenv("TOKEN", "tea&cake/4two")
    site.serve("/", '<title>tea&amp;cake/4two</title><script>key = "tea&cake\\/4two"</script>')
    siterecon.crawl(site.url, out="out", headers={"X-Key": "${TOKEN}"}, network=network).run()
    assert b"4two" not in everything_written()


@pytest.mark.parametrize(
    ("label", "followed"),
    [
        ("安全退出", False),
        ("退出 [张三]", False),
        ("注销当前账号", False),
        ("英国退出欧盟", True),
        ("注销公司的流程", True),
    ],
)
def test_a_headline_is_no_log_out_link(site, network, label, followed):
    site.serve("/", f"<a href=/7>{label}</a>")
    siterecon.crawl(site.url, out="out", basic_auth=True, network=network).run()
    assert ("/7" in site.requested_paths) == followed


def test_a_form_that_posts_elsewhere_gets_no_password(new_site, cli):
    site, other = new_site(), new_site("127.0.0.2")
    serve_form(site, action=other.url)
    assert cli("crawl", site.url, "--login", "/login", "--delay", 0).returncode == 2
    assert not other.requests


def test_a_proxy_that_wants_a_login_leaves_the_rules_unknown(new_site, network):
    site, proxy = new_site(), new_site("127.0.0.2")
    proxy.intercept = lambda request: Reply(status=407)
    assert siterecon.audit(site.url, proxy=proxy.origin, network=network).plan.decision == "unknown"
    assert proxy.requested_paths == [site.url + "robots.txt"]


@pytest.mark.parametrize("by_option", [True, False])
def test_requests_go_through_a_proxy(new_site, network, monkeypatch, by_option):
    site, proxy = new_site(), new_site("127.0.0.2")
    proxy.serve(site.url, html("Through"))
    monkeypatch.setenv("http_proxy", "" if by_option else proxy.origin)
    siterecon.crawl(site.url, out="out", proxy=proxy.origin if by_option else None, network=network).run()
    assert records()["/"]["title"] == "Through"
    assert proxy.requests[0].headers["Host"] == site.origin.removeprefix("http://")
    assert not site.requests


def test_only_real_secrets_are_masked(site, network):
    Path("cookies.txt").write_text(f".other.example\tTRUE\t/\tTRUE\t0\tsession\t{SESSION}\n")
    title = f"google shop42 {SESSION}"
    site.serve("/", html(title))
    headers = {"X-Tenant": "shop42", "Cookie": "auth_provider=google"}
    siterecon.crawl(site.url, out="out", cookies="cookies.txt", headers=headers, network=network).run()
    assert records()["/"]["title"] == title


def test_a_secret_erases_no_rule(site, network):
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /{SESSION}/\n")
    site.serve_pages(1, f"/{SESSION}/closed")
    siterecon.crawl(site.url, out="out", headers={"X-Key": SESSION}, network=network).run()
    assert skip_reasons() == {"/[secret]/closed": "robots"}
    assert SESSION.encode() not in everything_written()


@pytest.mark.parametrize("renewed", ["n3wS3ss10nV4lu3abcdef0123456789", "k7x2q"])
def test_a_renewed_session_is_followed_and_not_stored(site, network, renewed):
    site.serve_pages(1, f"/mine/{renewed}/list")
    site.serve(f"/mine/{renewed}/list", html(f"Session {renewed}"))
    site.routes["/"].headers = {"Set-Cookie": f"sid={renewed}; Path=/"}
    siterecon.crawl(site.url, out="out", headers={"Cookie": "sid=z9y8x"}, mirror=True, network=network).run()
    assert records()["/mine/[secret]/list"]["title"] == "Session [secret]"
    assert renewed.encode() not in everything_written()


def test_a_resumed_crawl_puts_its_own_secret_into_the_queued_urls(site, network):
    def crawl(token, **options):
        return siterecon.crawl(site.url, out="out", headers={"X-Key": token}, network=network, **options).run()

    newer = SESSION[::-1]
    site.serve("/", f"<a href=/t/{SESSION}/a>One</a> <a href=/b?k={SESSION}>Two</a>")
    site.serve(f"/t/{newer}/a", html("One"))
    site.serve(f"/b?k={newer}", html("Two"))
    crawl(SESSION, max_pages=1)
    assert crawl(newer, max_pages=10).pages == 3
    assert SESSION.encode() not in everything_written()
    assert newer.encode() not in everything_written()


def test_a_url_whose_secret_is_gone_is_skipped(site, network):
    site.serve("/", f"<a href=/t/{SESSION}/a>One</a>")
    siterecon.crawl(site.url, out="out", headers={"X-Key": SESSION}, max_pages=1, network=network).run()
    siterecon.crawl(site.url, out="out", max_pages=10, network=network).run()
    assert skip_reasons() == {"/t/[secret]/a": "secret"}


def test_a_start_page_that_moves_to_a_secret_folder_resumes(site, network):
    def crawl(pages):
        return siterecon.crawl(site.url, out="out", headers={"X-Key": SESSION}, max_pages=pages, network=network).run()

    site.redirect("/", to=f"/{SESSION}/")
    site.serve(f"/{SESSION}/", "<a href=a>One</a>")
    site.serve(f"/{SESSION}/a", html("One"))
    crawl(1)
    crawl(10)
    assert records()["/[secret]/a"]["title"] == "One"
    assert SESSION.encode() not in everything_written()


def test_a_form_whose_action_is_a_fragment_posts_to_its_page(site, network):
    serve_form(site, action="#")
    assert siterecon.crawl(site.url, out="out", login="/login", network=network).run().pages == 4


@pytest.mark.parametrize("password", ["tea", "1234", "Admin"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_short_password_is_masked_where_it_is_shown_as_one_and_nowhere_else(
    site, network, monkeypatch, password, encoding
):
    monkeypatch.setenv("SITERECON_PASSWORD", password)
    site.serve("/login", FORM.format(action="/session"))
    site.serve("/session", "Welcome")
    echoes = (
        '<a href="/next?pw={0}">On</a><input value="{0}" type=password><input name=pw value={0}>'
        '<script>user = {{"userPassword": "{0}", login: "me@example.com:{0}"}}</script>'
        "<p>Your password is <b>{0}</b>.<table><tr><th>密码：</th><td class=shown>{0}</td></table>"
    )
    unrelated = f'<p>We sell {password}. Secret: {password}.<input name=q value="{password}"><i>pin={password}5</i>'
    page = echoes.format(password) + unrelated
    site.serve("/", page.encode(encoding), content_type=f"text/html; charset={encoding}")
    site.serve(f"/next?pw={password}", html("Next"))
    siterecon.crawl(site.url, out="out", login="/login", network=network).run()
    stored = echoes.format("[secret]") + unrelated
    assert stored.encode(encoding) in everything_written()
    assert f"pw={password}".encode() not in everything_written()
    assert records()["/next?pw=[secret]"]["title"] == "Next"
