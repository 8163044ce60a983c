import json
from pathlib import Path

import pytest

from siterecon.extraction import prepare, reader
from siterecon.extraction.rules import read_rules
from siterecon.extraction.source import HtmlSource, JsonSource
from siterecon.formats.html import Page
from siterecon.model.errors import InputError

GRAPH = [
    {"@type": "Person", "@id": "#li", "name": "李雷"},
    {
        "@type": ["Thing", "https://schema.org/Product"],
        "name": "Tea &amp; cups \ud83d",
        "author": {"@id": "#li"},
        "offers": [{"price": 1.234}, {"price": "20.50"}],
        "related": {"@type": "Product", "name": "Other"},
    },
    {"@type": "ItemList", "itemListElement": [{"item": {"name": "a"}}, {"item": {"name": "b"}}]},
]
PAGE = f"""<base href="/shop/"><title>店</title><script>var id = 77;</script>
<script type="application/ld+json">{{broken</script><script type="application/ld+json">{"[" * 5000}</script>
<script type="application/ld+json">//<![CDATA[
{json.dumps({"@graph": GRAPH})} //]]></script>
<h1>绿<b>茶</b>\n 新品</h1><div id=d>one<br>two<script>no()</script><p>three</p></div>
<i></i><i>x</i><i class=y>y</i><a href="p?q=1#top" DATA-Id=" 7 ">价格：3.2万</a><a id=j href="javascript:go()">j</a>"""


def rules_file(fields, table=""):
    Path("rules.toml").write_text(f'[[table]]\nname = "t"\n{table}\n[table.fields]\n{fields}\n')
    return "rules.toml"


def read(fields, table="", html=PAGE):
    [rules] = read_rules(rules_file(fields, table))
    return reader.TableReader(rules).read(HtmlSource(Page("https://example.com/item/12.html", html.encode())))


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ('"h1"', "绿茶 新品"),
        ('"#d"', "one two three"),
        ('"title"', "店"),
        ('"i"', "x"),
        ('{ css = "i, .y", join = "|" }', "x|y"),
        ('{ css = "b", read = "html" }', "<b>茶</b>"),
        ('{ css = "a", attribute = "DATA-Id", type = "Number" }', 7),
        ('{ css = "a", attribute = "href", type = "url" }', "https://example.com/shop/p?q=1#top"),
        ("{ css = 'a', pattern = '：(.+)', type = 'number' }", 32000),
        (r"{ css = 'script', pattern = 'id = (\d+)' }", "77"),
        (r"{ read = 'url', pattern = '\d+', type = 'number' }", 12),
        (r"{ pattern = 'one \w+' }", "one two"),
        ('{ xpath = "//i[@class]/preceding-sibling::i[1]" }', "x"),
        ('{ xpath = "//a/@href", type = "url" }', "https://example.com/shop/p?q=1#top"),
        ('{ xpath = "//div/text()", join = "|" }', "one|two"),
        ('{ xpath = "count(//i) div 8", type = "number", format = "1.234,5" }', 0.375),
        ('{ json_ld = "Product.name" }', "Tea & cups \ufffd"),
        ('{ json_ld = "Product.author.name" }', "李雷"),
        ('{ json_ld = "Product.offers.price", type = "number", format = "1.234,5" }', 1.234),
        ('{ json_ld = "Product.offers[-1].price", type = "number" }', 20.5),
    ],
)
def test_a_field(rule, value):
    assert read(f"f = {rule}")[0] == [[value]]


def test_items_in_json_ld():
    assert read('f = { json_ld = "item.name" }', 'json_ld_item = "ItemList.itemListElement"')[0] == [["a"], ["b"]]


def test_empty_fields_and_misfits_are_counted_apart():
    rows, tally = read(
        'a = "h1"\nb = "h9"\nc = { css = "#j", attribute = "href", type = "url" }\nd = { json_ld = "Product.offers" }'
    )
    assert rows == [["绿茶 新品", None, None, None]]
    assert (tally.empty, tally.misfits) == ([0, 1, 0, 0], [0, 0, 1, 1])
    assert tally.examples[2] == ("javascript:go()", "it is not an http or https URL")


def test_deeply_nested_matches_are_not_read_again_and_again():
    rows, tally = read("f = {}", 'item = "div"', "<div>x" * 3000)
    assert (tally.is_cut, 0 < len(rows) < 50) == (True, True)
    assert read('f = "div"', html="<div>" * 3000)[1].misfits == [1]


def test_a_page_past_a_limit_is_marked(monkeypatch):
    monkeypatch.setattr(reader, "MAX_ITEMS", 2)
    rows, tally = read("f = {}", 'item = "p"', "<p>1<p>2<p>3")
    assert (rows, tally.is_cut) == ([["1"], ["2"]], True)


@pytest.mark.parametrize(
    ("fields", "table", "message"),
    [
        ('f = "a >"', "", "table t, field f: 'a >' is not a CSS selector"),
        ('f = "a::attr(href)"', "", 'write attribute = "href"'),
        ('f = "a"', 'item = "//li"', "XPath"),
        ("f = { pattern = '(' }", "", "the pattern is wrong"),
        ("f = { pattern = '(?<=a)b' }", "", "look-around"),
        ("f = { pattern = '(a)(b)' }", "", "2 groups"),
        ('f = { atribute = "href" }', "", "Did you mean `attribute`"),
        ('f = { type = "int" }', "", "Use text, number"),
        ('f = { type = "date", format = "YYYY-MM-DD" }', "", "no whole date"),
        ('f = { type = "number", format = "de" }', "", "not a format of numbers"),
        ('f = { json_ld = "price" }', "", "not a JSON-LD path"),
        ('f = { json_ld = "A.b", css = "a" }', "", "two places"),
        ('f = { xpath = "//a[" }', "", "not XPath 1.0"),
        ('f = { xpath = "//a[b[containz(., 1)]]" }', "", "unknown function"),
        ('f = { json = "a..b" }', "", "not a JSON path"),
        ('f = { json = "a" }\ng = "h1"', "", "nothing for css to read"),
        ('f = { json = "a" }', 'item = "li"', "item does not go with json"),
        ('f = { column = "Price" }', "", "Add table_item"),
        ('f = { type = "date", timezone = "Peking" }', "", "not a time zone"),
        ('f = { type = "file" }', 'key = "f"', "cannot be the key"),
        ('f = "a"', 'key = "g"', "the key g is not a field"),
        ('f = "a"\nkey = "f"', "", "Move it above"),
        ('f = "a"\noutput = "rows.csv"', "", "Move it above"),
        ('f = "a"\nF = "b"', "", "is taken"),
        ('source_url = "a"', "", "is taken"),
        ('"a; DROP" = "a"', "", "cannot be a name"),
        ("", "", "has 0 fields"),
        ('f = "a"', 'output = "rows.xlsx"', "must end in"),
        ('f = "a"', 'output = "./pages.jsonl"', "the crawl's own files"),
        ('f = "a"', 'output = "runs.jsonl"', "the crawl's own files"),
        ('f = "a"', 'output = "sqlite://"', "names no file"),
        ('f = "a"', 'output = "nosuch://127.0.0.1/db"', "nosuch"),
        ('f = "a"', 'output = "${NOT_SET_ANYWHERE}"', "NOT_SET_ANYWHERE is not set"),
        ('f = "a"\n[[table]]\nname = "u"\noutput = "a.csv"\nfields.f = "a"', 'output = "a.csv"', "the same file"),
    ],
)
def test_wrong_rules_are_refused_with_the_cause(fields, table, message):
    with pytest.raises(InputError) as refusal:
        prepare(rules_file(fields, table))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["mysql://u:s3cret/db", "mysql:/u:s3cret@127.0.0.1/db", "mysql://u:a@s3cret@127.0.0.1/db"]
)
def test_a_malformed_url_is_not_quoted(url):
    with pytest.raises(InputError) as refusal:
        prepare(rules_file('f = "a"', f'output = "{url}"'))
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("markup", "number"),
    [("<b>$</b>17<sup>49</sup>", 17.49), ("17.<sup>49</sup> €", 17.49), ("<sup>$</sup>17<sup>.49</sup>", 17.49),
     ("<b>17</b>.<b>49</b>", 17.49), ("1,234.5<sup>[1]</sup>", 1234.5), ("80 m<sup>2</sup>", 80), ("1<!-- -->2", 12),
     ("<b>17</b><small>49</small>", None), ("10<sup>12</sup>", None), ("12 <sup>100</sup>", None)],
)  # fmt: skip
def test_digits_that_markup_sets_apart_are_not_joined(markup, number):
    assert read('n = { css = "p", type = "number" }\nh = "h1"', html=f"<h1>x</h1><p>{markup}")[0] == [[number, "x"]]


def test_json_ld_may_have_trailing_commas():
    html = """<script type="application/ld+json">{"@type": "A", "b": ["x,]", "\\",}",\n],\n}</script>"""
    assert read('f = { json_ld = "A.b", join = " " }', html=html)[0] == [['x,] ",}']]


def test_microdata():
    html = """<div itemscope itemtype="https://schema.org/Product" itemref="far"><h1 itemprop="name">Tea<br>pot</h1>
    <p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="name">Sale</b>
    <span itemprop="price" content="1.250">about one</span><a itemprop="url" href="/buy">Buy</a></div>
    <div id="far"><time itemprop="releaseDate" datetime="2024-01-02">Tuesday</time></div>"""
    fields = """name = { microdata = "Product.name", join = "|" }
    price = { microdata = "Product.offers.price", type = "number" }
    day = { microdata = "Product.releaseDate", type = "date" }"""
    assert read(fields, html=html)[0] == [["Tea pot", 1.25, "2024-01-02"]]
    rows, _ = read('f = { microdata = "url", type = "url" }', 'microdata_item = "Offer"', html)
    assert rows == [["https://example.com/buy"]]


GRID = """<table><tr><td colspan=4>Harvests<tr><th rowspan=2>产 地<th rowspan=2>Tea<th colspan=2>Tonnes
<tr><th>2023<th>2024[a]<tr><td rowspan=2>杭州<td><a href=/l>Longjing</a><td>1<td>2<tr><td>Jiuqu<br>red<td colspan=2>3
<tr><th>产地<th>Tea<th>2023<th>2024<tr><th>安溪<td><table><tr><td>Tieguanyin</table><td>4<tfoot><tr><td>All<td><td>8<td>5</table>"""


def test_a_table_is_read_as_a_grid():
    fields = """place = { column = "产地" }
    tea = { column = 2 }
    link = { column = "tea", css = "a", attribute = "href" }
    tonnes = { column = "Tonnes > 2024", type = "number" }
    either = { column = "Tonnes" }"""
    rows, tally = read(fields, 'table_item = "body > table"', GRID)
    assert [row[:4] for row in rows] == [
        ["杭州", "Longjing", "/l", 2], ["杭州", "Jiuqu red", None, 3], ["安溪", "Tieguanyin", None, None]
    ]  # fmt: skip
    assert "several columns" in tally.examples[4][1]


def test_a_grids_first_row_holds_the_headings_if_a_field_names_one():
    html = "<table><tr><td>Name<td>Age<tr><td>Li<td>7</table>"
    assert read('f = { column = "Age" }', 'table_item = "table"', html)[0] == [["7"]]
    assert read("f = { column = 2 }", 'table_item = "table"', html)[0] == [["Age"], ["7"]]


def test_a_grid_of_huge_spans_is_cut():
    html = "<table><tr><td>a<td rowspan=0 colspan=99999>b" + "<tr><td>c" * 2000
    assert read("f = { column = 1 }", 'table_item = "table"', html)[1].is_cut


@pytest.mark.parametrize(
    ("table", "rule", "reply", "values"),
    [
        ("", 'json = "id", type = "number"', '[{"id": 1.250}, {"id": 2}]', [1.25, 2]),
        ("", 'json = "$.a[-1].b"', '{"a": [{"b": 1}, {"b": "x &amp;\\ny"}]}', ["x &amp;\ny"]),
        ("", 'json = "t.rendered", css = "body"', '{"t": {"rendered": "<p>It&#8217;s<p>tea"}}', ["It’s tea"]),
        ("", """json = '"a.b".wp:c[*]', join = ","\t""", '{"a.b": {"wp:c": [true, 2]}}', ["true,2"]),
        (
            'json_item = "query.pages.*"',
            'json = "id"',
            '{"query": {"pages": {"7": {"id": 7}, "8": {"id": 8}}}}',
            ["7", "8"],
        ),
        ('json_item = "rows"', 'json = "[1]"', '{"rows": [[1, "a"], [2, "b"]]}', ["a", "b"]),
        ('json_item = "$"', 'json = "id"', '[{"id": 12345678901234567890}, 3]', ["12345678901234567890"]),
        ("", 'json = "id"', '{"id": ', []),
    ],
)
def test_json_replies(table, rule, reply, values):
    [rules] = read_rules(rules_file(f"f = {{ {rule} }}", table))
    rows, _ = reader.TableReader(rules).read(JsonSource("https://example.com/api", reply))
    assert rows == [[value] for value in values]


def test_a_grid_on_a_page_that_is_read_only_in_part_is_marked():
    bold = "".join(f"<b id={number}>" for number in range(2000))
    html = f"<table><tr><td>1</table><p>{bold}{'<p>x' * 400_000}<table><tr><td>2</table>"
    rows, tally = read("f = { column = 1 }", 'table_item = "table"', html)
    assert (rows, tally.is_cut) == ([["1"]], True)
