"""Look for inputs that break a parser. Any exception but InputError is a fault.

    pip install atheris
    python -m scripts.fuzz TARGET [-max_total_time=20 and other libFuzzer options]
    python -m scripts.fuzz TARGET --growth     # repeats parts of the seeds; shows where time grows faster than size

Without a target it lists them. Keep each find as a test.
"""

import http.client
import io
import re
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path

FUZZING = len(sys.argv) > 1 and "--growth" not in sys.argv
if FUZZING:
    import atheris

with atheris.instrument_imports(include=["siterecon"]) if FUZZING else nullcontext():
    import h11
    import msgspec
    from urllib3.exceptions import DecodeError

    from siterecon import classify_page, detect_technologies, find_restrictions, parse_rdap, parse_sitemap, parse_whois
    from siterecon.auditor.analyzers.terms.clauses import clauses_in
    from siterecon.browser import kinds
    from siterecon.config.file import read_settings
    from siterecon.content.pages import read_page
    from siterecon.datasets.reading import copy_records, open_dataset
    from siterecon.extraction import dates, linked_data, numbers, paths, source
    from siterecon.extraction.grids import Grid
    from siterecon.extraction.microdata import microdata_items
    from siterecon.extraction.rules import read_rules
    from siterecon.extraction.values import DoesNotFit, Setting
    from siterecon.formats import (
        actions,
        blocks,
        directives,
        js_modules,
        json_replies,
        logins,
        pacing,
        rdap,
        shapes,
        site_list,
        urls,
    )
    from siterecon.formats.cookies import parse_cookies_txt
    from siterecon.formats.exclusions import Exclusions, pattern_expression
    from siterecon.formats.file_names import Names
    from siterecon.formats.html import Page
    from siterecon.formats.own_content import own_content
    from siterecon.formats.robots import parse_robots
    from siterecon.formats.routes import RenderedPage
    from siterecon.formats.saved_reply import parse_saved_reply
    from siterecon.formats.security_txt import parse_security_txt
    from siterecon.formats.signals import ai_txt, content_signal, content_usage, licence_links, rsl, tdmrep
    from siterecon.formats.signals.page_directives import read_directives
    from siterecon.formats.traffic import access_log, har, json_log, warc
    from siterecon.formats.traits import traits_of
    from siterecon.formats.url_keys import url_key
    from siterecon.formats.user_agent import claimed_names
    from siterecon.mirror import markup
    from siterecon.model.errors import InputError
    from siterecon.model.exchange import Exchange
    from siterecon.model.finding import Citation
    from siterecon.model.plan import Exclusion
    from siterecon.net import compression
    from siterecon.net.deadline import sending
    from siterecon.net.responses import Response
    from siterecon.proxy import heads, replies
    from siterecon.proxy.attempts import Attempt, Decision
    from siterecon.proxy.chromium import is_browsers_own
    from siterecon.proxy.downstream import Downstream
    from siterecon.proxy.log import DecisionLog
    from siterecon.signing.files import claimed_key_id, read_manifest
    from siterecon.signing.keys import public_keys

ORIGIN = "https://example.com"
URL = ORIGIN + "/a/b"
HTML = [("Content-Type", "text/html")]


def text(data):
    return data.decode("utf-8", "replace")


def robots(data):
    file = parse_robots(data)
    answers = [file.verdict("/a/b?c", "a"), file.stated_delay("a"), file.visit_times("a"), file.openings("a")]
    return answers, file.sitemaps, file.agents, [reading.faults for reading in ai_txt.parse_ai_txt(data, URL, "a")]


def page(data):
    page = Page(URL, data)
    read = [page.title, page.links, page.anchors, page.meta, page.text_runs, logins.find_login_form(page)]
    return read, clauses_in(blocks.page_blocks(page)), directives.robots_directives([], page, "a")[:1]


def reply(data):
    exchange = parse_saved_reply(data, URL).hops[-1]
    remarks = read_directives(directives.robots_directives(exchange.headers, None, "a"), exchange).faults[:1]
    pace = pacing.quotas(exchange)[:1], pacing.retry_after_seconds(exchange)
    found = detect_technologies(URL, exchange.headers, exchange.body)
    return remarks, pace, found, licence_links.licence_links(exchange, None), Page.of(exchange) is None


def signals(data):
    statements = [(text(data), Citation(URL))]
    parsers = content_signal.parse_content_signal, content_usage.parse_content_usage, tdmrep.parse_tdmrep_values
    return [parse(statements).faults for parse in parsers], tdmrep.parse_tdmrep_file(text(data), URL).faults


def address(data):
    if url := urls.resolve(URL, text(data), "gb18030"):
        Names(ORIGIN).file(url, "text/html", "0" * 64)
        parse_robots(b"user-agent: *\ndisallow: /*a$").verdict(url, "a")
    return urls.resolve_header(URL, data.decode("latin-1")), urls.site_of(urls.site_url(text(data)))


def values(data):
    formats = {numbers.parse_number: [None, numbers.POINT], dates.parse_datetime: [None, "dmy", "unix"]}
    for parse, choices in formats.items():
        for choice in choices:
            with suppress(DoesNotFit):
                parse(text(data), choice)
    for language in ("zh", "de"):
        with suppress(DoesNotFit):
            dates.parse_datetime(text(data), None, Setting(language, datetime(2027, 1, 2, tzinfo=UTC)))
        with suppress(DoesNotFit):
            numbers.parse_number(text(data), None, language)


def json_ld(data):
    page = Page(URL, b'<script type="application/ld+json">' + data)
    found = source.HtmlSource(page).json_ld.find(paths.parse_path("Product.offers.price"))
    return list(map(linked_data.plain_value, found))


class Connection:
    """Stands for a socket that has received `data`. What is sent to it is dropped."""

    def __init__(self, data=b""):
        self._received = io.BytesIO(data)
        self.recv = self._received.read
        self.recv_into = self._received.readinto
        self.send = len

    def makefile(self, mode, buffering=None):
        return io.BytesIO()

    def gettimeout(self):
        return None

    def settimeout(self, seconds):
        pass


def attempts_in(data):
    """The requests that a program sends on one connection, read as the proxy reads them."""
    program = Downstream(Connection(data))
    with suppress(h11.RemoteProtocolError):
        for request in iter(program.next_request, None):
            target = request.target.decode()
            url = heads.requested_url(target, heads.tunnel_origin("https", target) or ORIGIN)
            headers = [(name.decode(), value.decode("latin-1")) for name, value in request.headers.raw_items()]
            if url:
                yield Attempt(request.method.decode(), url, headers, 0)
            program.answer(HTTPStatus.FORBIDDEN, target)


def proxy_request(data):
    for attempt in attempts_in(data):
        is_browsers_own(attempt)
        DecisionLog(io.BytesIO()).write(Decision(attempt))
        parse_robots(b"user-agent: *\ndisallow: /*a$").verdict(attempt.url, "a")
        headers = heads.headers_for_site(attempt, {"User-Agent": "a"})
        assert attempt.has_body in (True, False)
        assert not re.search("[\r\n]", attempt.url + "".join(name + value for name, value in headers))


def browser_request(data):
    for attempt in attempts_in(data):
        for question in (kinds.is_navigation, kinds.adds_nothing, kinds.is_stream, kinds.question_of):
            question(attempt)
        kinds.is_tracker(attempt.url, URL)


def rendered_page(data):
    page = RenderedPage(Exchange(url=URL + "#/c", status=200, headers=HTML, body=data))
    return page.links, page.anchors, page.resolve(text(data))


def proxy_reply(data):
    sending.deadline = time.monotonic() + 60
    response = Response(Connection(data))
    try:
        response.begin()
        body = response.read(1 << 20)
    except http.client.HTTPException:
        return
    exchange = Exchange(url=URL, status=response.status, reason=response.reason, headers=sending.fields)
    with suppress(DecodeError):
        exchange.body = compression.decode(body, exchange.header("content-encoding") or "", 1 << 20).body
    program = Downstream(Connection(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"))
    program.next_request()
    if response.status not in (204, 304):
        replies.replay(program, exchange)


def links(data):
    page = Page(URL, data)
    actions.mark_links(page, page.links, logged_in=True)
    traits_of(page)
    return own_content(page).digest()


def url_shapes(data):
    url = urls.resolve(URL, text(data))
    if not url:
        return None
    shapes.variations_of(url)
    Exclusions([Exclusion(text(data)[:40])]).excluding(url)
    re.compile(pattern_expression(text(data)[:20]))
    return shapes.shape_of(url), shapes.can_multiply(url), url_key(url), actions.action_in_url(url, logged_in=True)


def tables(data):
    tree = Page(URL, data).tree
    for table in tree.select("table"):
        for row in Grid(table, 100_000).rows(by_heading=True):
            row.cells_in("a > b")
    microdata_items(tree)


def json_reply(data):
    exchange = Exchange(url=URL, status=200, headers=[("Content-Type", "application/json")], body=data)
    return json_replies.next_pages(exchange), json_replies.holds_items(exchange)


def signature(data):
    return claimed_key_id(data), read_manifest(data, public_keys(KEY.encode(), "key")) is None


def dataset(path):
    with open_dataset(path, None) as opened:
        list(opened.records)
    copy_records(path, None, bool, io.BytesIO(), is_packed=False)


def from_file(read):
    """For a reader that takes a path."""

    def target(data):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "input")
            path.write_bytes(data)
            read(path)

    return target


KEY = '{"keys":[{"kty":"OKP","crv":"Ed25519","x":"' + "A" * 42 + 'E"}]}'
REQUESTS = [
    "POST http://a.cn:80/茶?api_key=1#b HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\nCookie: a=b1c2d3e4f5\r\n"
    "Accept-Encoding: br;q=1, zstd\r\nConnection: a, upgrade\r\n\r\n1\r\na\r\n0\r\n\r\n"
    "PUT /a.png HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nExpect: 100-continue\r\nUpgrade: websocket\r\n\r\na",
    "CONNECT [::1]:443 HTTP/1.1\r\nHost: a\r\n\r\n",
]
PAGE = """<!doctype html><html lang=zh><meta charset="gbk"><base href="/x/"><title>Just a moment</title>
<meta name="robots" content="noai, none"><meta http-equiv="refresh" content="0; url='/n'">
<meta name="generator" content="WordPress 6.1"><link rel="stylesheet" href="a.css?v=1&amp;b"><!-- c -->
<script src="/jquery-3.6.0.min.js">window.a = 1</script><style>a{b:url(c)}</style><div id="app"><h2>Terms</h2>
<p style="a:url('b')">You must not:<ul><li>use robots;<li><a href="../a#b">scrape</a></ul><table><tr><td><b>1</table>
<img src=a srcset="a 1x, b 2x"><form action=l><input name=u><input name=p type=password></form></div>"""
ARTICLE = """<meta name=author content=A><article itemscope itemtype=a itemref=b><h1 itemprop=name>Tea</h1>
<time datetime=2027-01-02>2027年1月2日</time><p id=b>Tea is grown on <a href=/a><b>hills</b></a>, and picked by hand.
<ol start=3><li><pre><code class=language-c>a`b</code></pre></ol><blockquote><img src=a alt=b></blockquote>
<table><thead><tr><th colspan=2>a<tr><th>b<th>c<tbody><tr><td rowspan=2>1<td>2|<tr><td>3</table></article>"""
RECORD = "WARC/1.1\r\nWARC-Type: {}\r\nWARC-Date: 2027-01-02T10:00:00.5Z\r\nWARC-Target-URI: http://a.cn/\r\n"

# name: (what to call, seeds)
TARGETS = {
    "robots": (robots, ["User-agent: a\nAllow: /a*b$\nDisallow: /%7e茶 # c\nCrawl-delay: 1.5s\nRequest-rate: 1/5m\n"
                        "Visit-time: 01:00-0500\nSitemap: /s\nAgent: a\n Training: conditional\nTraining-allow: /x"]),
    "sitemap": (lambda data: [(entry.url, entry.lastmod) for entry in parse_sitemap(data, URL).entries], [
        '<?xml version="1.0" encoding="gbk"?><!-- c --><urlset xmlns="x"><url><loc><![CDATA[http://a.cn/]]>?a&b&#38;'
        "</loc><lastmod>2027-01-02T10:00+08:00</lastmod></url></urlset>", "http://a.cn/1\nhttp://a.cn/2 \n",
        '<!DOCTYPE feed [<!ENTITY a "b">]><feed><entry><link rel="alternate" href="/a"/></entry></feed>',
        "<rss><item><link>/a</link><pubDate>Sat, 02 Jan 2027 10:00:00 GMT</pubDate></item></rss>"]),
    "page": (page, [PAGE]),
    "technology": (lambda data: (detect_technologies(URL, HTML, data), classify_page(200, HTML, data)), [PAGE]),
    "mirror": (lambda data: markup.rewrite_html(text(data), lambda url, _: url + " '", markup.Place(URL)), [PAGE]),
    "css": (lambda data: markup.rewrite_styles(text(data), lambda url, _: url + " '"), [
        r"""@import "a"; /* b */ @namespace c; d{e:url( f\29 ) image-set("g" 1x, url('h') type("i"))}"""]),
    "reply": (reply, ["HTTP/1.1 301 M\r\nLocation: /a\r\n\r\nHTTP/2 200\r\nServer: nginx/1.2\r\nSet-Cookie: a=b\r\n"
                      'Retry-After: Sat, 02 Jan 2027 10:00:00 +0800\r\nRateLimit: "a";r=1;t=2, b;q=3\r\n'
                      'X-RateLimit-Limit: 5;w=1\r\nLink: </l>; rel="license"\r\nContent-Type: text/html; charset=gbk'
                      "\r\nX-Robots-Tag: a: noai, unavailable_after: 2027-01-02\r\n\r\n<p>"]),
    "signals": (signals, ["/a search=yes, ai-train=no", 'train-ai=n;a=:YQ==:, b=(1 "c"), d=@1, e=%"f"',
                          '[{"location": "/a*", "tdm-reservation": 1, "tdm-policy": "/p"}]']),
    "rsl": (lambda data: rsl.parse_rsl(text(data), URL, ORIGIN).faults, [
        '<?xml version="1.0" encoding="utf-8"?><rsl xmlns="https://rslstandard.org/rsl"><content url="/"><license>'
        '<permits type="usage">search all</permits><payment type="crawl"/></license></content></rsl>']),
    "whois": (lambda data: parse_whois(text(data), "a.cn"), [
        "% c\nDomain Name: a.cn\nRegistrar: A\nRegistrant:\n  Name: B\nCreated......: 02-Jan-2027 10:00:00\n"
        "[有効期限] 2027/01/02\nName Server: ns.a.cn 1.2.3.4\nStatus: ok (a), b\n\n", "No match for a.cn"]),
    "rdap": (lambda data: (parse_rdap(data), rdap.read_bootstrap(data)), [
        '{"objectClassName":"domain","ldhName":"a.cn","status":["active"],"nameservers":[{"ldhName":"n.a.cn"}],'
        '"events":[{"eventAction":"expiration","eventDate":"2027-01-02T00:00:00Z"}],"entities":[{"roles":["registrar"]'
        ',"vcardArray":["vcard",[["fn",{},"text","A"]]]}],"services":[[["cn"],["https://a.cn/"]]]}']),
    "security": (lambda data: parse_security_txt(data, URL), ["Contact: a\nExpires: 2027-01-02T00:00:00z\n"]),
    "clauses": (lambda data: find_restrictions(text(data)), [
        "1. You may not, without consent:\n(a) use any robot or spider to access the site; e.g. scrape data.\n\n"
        "未经许可，不得使用爬虫抓取本网站内容。"]),
    "address": (address, ["https://例子.cn:8/a/../%7e茶;b?c=茶&d#e", "[::1]:80/a"]),
    "sites": (lambda data: list(site_list.address_cells(text(data), "list", paths=True)), [
        'Sites\n#,域名,note\n1,a.cn,"b\nc"\n2,https://b.cn/a,\n', "# c\na.cn # d\n/a b\n"]),
    "cookies": (lambda data: len(parse_cookies_txt(text(data), "jar")), [".a.cn\tTRUE\t/\tTRUE\t1.5\ta\tb\n"]),
    "agent": (lambda data: claimed_names(text(data)), ["Mozilla/5.0 (compatible; Abot/2.1; +http://a.cn/bot.html)"]),
    "log": (lambda data: list(access_log.read_access_log(io.StringIO(text(data)))), [
        'a.cn:443 1.2.3.4 - u [02/Jan/2027:10:00:53 +0800] "GET /a\\x22\\" HTTP/1.1" 429 5 "-" "A/1" retry_after=1\n',
        '::1 - - [2027-01-02T10:00:53.5+08:00] "GET http://a.cn/ HTTP/1.1" 200 -\n']),
    "har": (lambda data: list(har.read_har(io.BytesIO(data), "utf-8", bool)), [
        '{"log":{"entries":[{"startedDateTime":"2027-01-02T10:00:00.5Z","time":1,"request":{"url":"http://a.cn/"},'
        '"response":{"status":200,"content":{"text":"YQ==","encoding":"base64"}},"timings":{"blocked":1}}]}}']),
    "warc": (lambda data: list(warc.read_warc(io.BytesIO(data), bool, 1 << 20)), [
        RECORD.format("request") + "Content-Length: 18\r\n\r\nGET / HTTP/1.1\r\n\r\n\r\n\r\n"
        + RECORD.format("response") + "Content-Length: 58\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        "1\r\na\r\n0\r\n\r\n\r\n\r\n"]),
    "values": (values, ["-¥1,234.5万", "2027年1月2日 下午3:04", "2 Jan 2027 10:00 PM +08:00", "1/2/27", "1800000000",
                        "3小时前", "vor 2 Tagen", "1,5 Mio. €"]),
    "json-ld": (json_ld, ['{"@graph":[{"@type":["Product"],"offers":[{"@id":"a"}]},{"@id":"a","price":"&lt;1"}]}']),
    "proxy-request": (proxy_request, REQUESTS),
    "browser-request": (browser_request, REQUESTS),
    "rendered-page": (rendered_page, [PAGE, '<base href="/x#/y"><a href="#!/茶?a=1#b">a</a>', "../a#/b/%7e?c"]),
    "proxy-reply": (proxy_reply, [
        "HTTP/1.1 103 E\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nA: b\r\n c\r\nConnection: a\r\n\r\n"
        "1\r\na\r\n0\r\n\r\n", "HTTP/1.0 404\r\nContent-Length: 1\r\nContent-Encoding: gzip, br\r\n\r\na"]),
    "content": (lambda data: read_page(Page(URL, data))[0], [PAGE, ARTICLE]),
    "links": (links, [PAGE, '<main><a href="/a?do=delete&id=1" data-method=post onclick="confirm(1)">删除</a></main>']),
    "shapes": (url_shapes, ["/a*/1/1/2027-01-02/b.php;s=1?page=2&sort=a|b&do=edit&q=%E8%8C%B6"]),
    "tables": (tables, [ARTICLE]),
    "json": (json_reply, ['{"data":[1],"meta":{"next_url":"?p=2"},"links":[{"rel":"next","href":"/a"}]}']),
    "modules": (lambda data: js_modules.rewrite_imports(text(data), str.upper), [
        "// a\n/* b */ import a, {b as c} from './d.js';export * from \"/e\"; import('../f')"]),
    "json-log": (lambda data: list(json_log.read_json_log(io.StringIO(text(data)))), [
        '{"msec":1800000000.5,"request_uri":"/a","status":200,"host":"a.cn","scheme":"http","request_time":"0.1"}\n',
        '{"url":"http://a.cn/","method":"GET","allowed":true,"arrived_at":1,"sent_at":1,"ended_at":2,"status":200}\n']),
    "dataset": (from_file(dataset), [
        'id,url,text\n1,http://a.cn/,"b\nc"\n', '{"meta":{"url":"http://a.cn/"},"text":"b"}\n', "http://a.cn/\n# b\n",
        RECORD.format("conversion") + "Content-Length: 1\r\n\r\na\r\n\r\n"]),
    "keys": (lambda data: len(public_keys(data, "key")), [KEY]),
    "signature": (signature, [
        f"# siterecon signature 1\n# key: a\n# signed: 2027-01-02\n# covers: files\n# signature: {'A' * 86}==\n"]),
    "settings": (from_file(read_settings), [
        'agent = "a"\nkey = "~/k"\nnever_contact = ["*.a.cn", "::1"]\n[[site]]\nurl = "b.cn"\npurpose = "search"\n']),
    "rules": (from_file(read_rules), [
        '[[table]]\nname = "a"\nurls = "/a"\nitem = "li.a"\noutput = "a.csv"\n[table.fields]\nb = "a:not(b)"\n'
        'c = { xpath = ".//a[1]/@href", type = "date", format = "%Y-%m-%d", pattern = "(a+)" }\n']),
}  # fmt: skip


def attempt(target, data):
    with suppress(InputError):
        msgspec.json.encode(target(data))  # as a report would; it refuses stray surrogates


def seconds(target, data):
    start = time.process_time()
    attempt(target, data)
    return time.process_time() - start


def show_growth(target, seed):
    cuts = [found.start() for found in re.finditer(rb"\w+|.|$", seed, re.DOTALL)]
    parts = {seed[start:end]: (start, end) for at, start in enumerate(cuts) for end in cuts[at + 1 : at + 4]}
    parts |= {found[0]: found.span() for found in re.finditer(rb"[^\n]*\n|<[^<>]*>", seed)}
    for part, (start, end) in parts.items():
        for tail in (seed[end:], b"\x01"):
            small, large = (seed[:start] + part * (size // len(part)) + tail for size in (10_000, 80_000))
            if (brief := seconds(target, small)) > 0.004 and (long := seconds(target, large)) > 20 * brief:
                print(f"{part!r} after {seed[:start][-20:]!r}: {brief:.3f} s, and {long:.3f} s at 8 times the size")


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\n{' '.join(TARGETS)}")
    target, seeds = TARGETS[sys.argv[1]]
    corpus = Path(tempfile.gettempdir(), "siterecon-fuzz", sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(map(str.encode, seeds)):
        target(seed)  # a seed that is refused would reach nothing
        (corpus / f"seed-{number}").write_bytes(seed)
        if not FUZZING:
            show_growth(target, seed)
    if FUZZING:
        options = ["-max_total_time=20", "-timeout=5", "-rss_limit_mb=1024", f"-artifact_prefix={corpus}-"]
        atheris.Setup([sys.argv[0], str(corpus), *options, *sys.argv[2:]], lambda data: attempt(target, data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
