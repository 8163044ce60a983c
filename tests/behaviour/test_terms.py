"""Terms are found from the home page, quoted word for word, and never pass unread."""

import msgspec
import pytest

from siterecon.auditor.analyzers import terms
from siterecon.auditor.probe import Probe
from siterecon.model.finding import Citation
from siterecon.model.identity import Visitor
from siterecon.model.purpose import Purpose
from siterecon.model.terms import Clause, Terms
from siterecon.net.client import Client, Limits
from siterecon.net.pacing import Pace
from tests.support.site import Reply

HOME = '<p>Welcome to the shop.</p><a href="/terms">Terms of Use</a>'
BAN = "You may not scrape the site."
CLEAN = "<h1>Terms</h1><p>Your plan renews automatically.</p>"


@pytest.fixture
def analyze(site, network):
    def run(home=HOME, purpose="general"):
        site.serve("/", home)
        probe = Probe(
            Client(network.transport(site.url), network.pacers, Visitor(purpose=Purpose(purpose)), Limits(Pace(0))),
            site.url,
        )
        probe.enter()
        section, findings = terms.analyze(probe)
        assert msgspec.json.decode(msgspec.json.encode(section), type=Terms) == section
        return section, {finding.id: finding for finding in findings}

    return run


def test_an_item_is_quoted_with_its_lead_in_url_and_heading(site, analyze):
    page = '<meta charset="gbk"><h2>使用规则</h2><p>用户不得：<p>（1）发布广告；<p>（2）<b>批量</b>下载文章。'
    site.serve("/doc/7", page.encode("gbk"), content_type="text/html")
    section, findings = analyze('<a href="/doc/7">法律声明</a>')
    assert (section.state, findings["terms.no-restriction"].outcome) == ("read", "failed")
    assert findings["terms.no-restriction"].citations == [
        Citation(site.url + "doc/7", quote=quote, heading="使用规则") for quote in ("用户不得：", "（2）批量下载文章。")
    ]


def test_clean_terms_pass(site, analyze):
    site.serve("/terms", CLEAN)
    section, findings = analyze()
    assert section.state == "read"
    assert [finding.outcome for finding in findings.values()] == ["passed", "passed"]


def test_no_link_costs_no_request_and_no_caution(site, analyze):
    section, findings = analyze('<p>Hello.</p><a href="/glossary">Glossary of terms</a>')
    assert section.state == "not found"
    assert [(finding.severity, finding.outcome) for finding in findings.values()] == [("info", "failed")]
    assert site.requested_paths == ["/robots.txt", "/"]


def test_a_home_page_that_is_a_shell_may_hide_the_link(analyze):
    section, findings = analyze('<div id="root"></div><script src="/app.js"></script>')
    assert (section.state, findings["terms.found"].outcome) == ("not read", "unknown")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("Gone", 404), "404"),
        (Reply(b"%PDF-1.7", content_type="application/octet-stream"), "PDF"),
        (Reply(b"PK", content_type="application/msword"), "application/msword"),
        (Reply('<div id="root"></div><script src="/app.js"></script>'), "JavaScript"),
        (Reply('<h1>Terms</h1><iframe src="/real"></iframe>'), "embedded"),
        (Reply('<h1>Legal</h1><a href="/real">Terms of Service</a>'), "lists other documents"),
        (Reply('<html lang="it"><p>È vietato estrarre i dati.'), "language"),
        (Reply(""), "no text"),
        (Reply(HOME), "home page"),
        (Reply("", 302, {"Location": "/"}), "home page"),
        (Reply("<p>" + "Be kind. " * 300_000), "limit"),
    ],
)
def test_terms_that_cannot_be_read_are_unknown(site, analyze, reply, reason):
    site.routes["/terms"] = reply
    section, findings = analyze()
    assert (section.state, findings["terms.no-restriction"].outcome) == ("not read", "unknown")
    assert reason in section.reason


def test_terms_that_robots_txt_closes_are_not_fetched(site, analyze):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /terms\n")
    assert analyze()[1]["terms.no-restriction"].outcome == "unknown"
    assert "/terms" not in site.requested_paths


def test_plain_text_terms_on_another_origin_are_read(new_site, analyze):
    other = new_site()
    other.serve("/terms.txt", f"\ufeffTerms\r\n\r\n{BAN}\r\n")
    section, _ = analyze(f'<a href="{other.url}terms.txt">Terms</a>')
    assert [(clause.url, clause.quote) for clause in section.clauses] == [(other.url + "terms.txt", BAN)]


@pytest.mark.parametrize(("dialog", "outcome"), [(BAN, "failed"), ("", "unknown")])
def test_a_link_that_opens_a_dialog(analyze, dialog, outcome):
    _, findings = analyze(f'<a href="javascript:show()">Terms</a><div hidden>{dialog}</div>')
    assert findings["terms.no-restriction"].outcome == outcome


def test_three_documents_are_read_and_a_fourth_does_not_pass(site, analyze):
    for number in range(4):
        site.serve(f"/{number}", CLEAN)
    _, findings = analyze("".join(f'<a href="/{number}">Terms</a>' for number in range(4)))
    assert site.requested_paths[2:] == ["/0", "/1", "/2"]
    assert findings["terms.no-restriction"].outcome == "unknown"


@pytest.mark.parametrize(
    ("clause", "held"),
    [
        (BAN, set(Purpose)),
        ("Do not download our pages in bulk.", set(Purpose)),
        ("Text and data mining is prohibited.", set(Purpose) - {"search"}),
        ("You may not train AI models on our pages.", {"general", "ai-training", "ai-input"}),
    ],
)
def test_a_clause_fails_only_the_purposes_that_it_bears_on_and_is_always_quoted(site, analyze, clause, held):
    site.serve("/terms", f"{CLEAN}<p>{clause}")
    for purpose in Purpose:
        finding = analyze(purpose=purpose)[1]["terms.no-restriction"]
        assert finding.outcome == ("failed" if purpose in held else "passed")
        assert [citation.quote for citation in finding.citations] == [clause]


def test_an_unsure_sentence_is_quoted_beside_a_clause_for_another_purpose(site, analyze):
    site.serve("/terms", f"{CLEAN}<p>You may not train AI models on our pages.<p>We frown upon scraping.")
    finding = analyze(purpose="search")[1]["terms.no-restriction"]
    assert (finding.severity, finding.outcome) == ("caution", "unknown")
    assert [citation.quote for citation in finding.citations] == ["We frown upon scraping."]


def test_a_ban_in_a_robots_comment_needs_no_terms_page(site, analyze):
    site.serve("/robots.txt", f"# {BAN}\nUser-agent: *\nDisallow: /cart\n")
    finding = analyze("<p>Welcome to the shop.")[1]["terms.no-restriction"]
    assert (finding.outcome, finding.citations) == ("failed", [Citation(site.url + "robots.txt", quote=BAN)])


def test_a_clause_stored_with_topics_has_kinds():
    clause = msgspec.json.decode(b'{"quote": "No training.", "topics": ["AI training"]}', type=Clause)
    assert (clause.kinds, clause.topics) == (["ai-training"], ["AI training"])
    assert not clause.bears_on("search")


def test_a_legal_notice_that_was_not_read_does_not_pass(site, analyze):
    for number in range(3):
        site.serve(f"/{number}", CLEAN)
    site.serve("/notice", BAN)
    links = "".join(f'<a href="/{number}">Terms</a>' for number in range(3))
    finding = analyze(f'{links}<a href="/notice">Legal notice</a>')[1]["terms.no-restriction"]
    assert (finding.outcome, finding.citations) == ("unknown", [Citation(site.url + "notice")])


def test_redirects_to_the_terms_leave_room_for_a_legal_notice(site, analyze):
    site.routes["/terms"] = Reply("", 302, {"Location": "/en/terms"})
    site.routes["/en/terms"] = Reply("", 302, {"Location": "/en/terms/"})
    site.serve("/en/terms/", CLEAN)
    site.serve("/notice", BAN)
    section, _ = analyze(f'{HOME}<a href="/notice">Legal notice</a>')
    assert [clause.quote for clause in section.clauses] == [BAN]


ITALIAN = (
    "È vietato estrarre i dati del sito con sistemi automatici senza il consenso scritto del titolare. L'utente si "
    "impegna a rispettare le presenti condizioni e a non danneggiare il servizio in alcun modo, né a copiarne i testi."
)
RUSSIAN = "Пользователю запрещается использовать автоматические программы для сбора информации на сайте. " * 3


@pytest.mark.parametrize(
    ("body", "media_type", "language"),
    [
        (f"<p>{RUSSIAN}", "text/html", "rus"),
        (f'<html lang="en"><p>{ITALIAN}', "text/html", "ita"),
        (ITALIAN, "text/plain", "ita"),
    ],
)
def test_terms_in_a_language_that_they_do_not_declare_are_unknown(site, analyze, body, media_type, language):
    site.serve("/terms", body, content_type=f"{media_type}; charset=utf-8")
    section, findings = analyze()
    assert findings["terms.no-restriction"].outcome == "unknown"
    assert f'"{language}"' in section.reason


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-16-le"])
def test_a_ban_in_the_comments_of_robots_txt_is_read_in_any_encoding(site, analyze, encoding):
    ban = "未经书面许可，禁止使用爬虫抓取本站内容。"
    site.serve("/robots.txt", f"# {ban}\n\nUser-agent: *\nAllow: /\n".encode(encoding), content_type="text/plain")
    section, _ = analyze("<p>Hello.</p>")
    assert [clause.quote for clause in section.clauses] == [ban]


def test_a_ban_in_gbk_is_read_beside_comments_in_utf8(site, analyze):
    ban = "未经书面许可，禁止使用爬虫或其他自动化程序抓取本网站的任何内容。"
    robots = "# 欢迎访问我们的网站，这里是说明文件。\n\n".encode() + f"# {ban}\n".encode("gbk")
    site.serve("/robots.txt", robots, content_type="text/plain")
    section, _ = analyze("<p>Hello.</p>")
    assert [clause.quote for clause in section.clauses] == [ban]


def test_long_redirects_to_terms_do_not_use_up_the_audit(site, analyze):
    for name in "abc":
        for hop in range(10):
            site.redirect(f"/{name}{hop}", f"/{name}{hop + 1}")
        site.serve(f"/{name}10", CLEAN)
    _, findings = analyze("".join(f'<a href="/{name}0">Terms</a>' for name in "abc"))
    assert site.requested_paths[2:] == [f"/a{hop}" for hop in range(11)]
    assert findings["terms.no-restriction"].outcome == "unknown"
