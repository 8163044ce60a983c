import pytest

from siterecon.mirror.svg import rewrite_svg


def rewritten(source):
    def swap(reference, is_asset):
        return None if reference.startswith("data:") else f"new/{reference}"

    return rewrite_svg(source, swap, "https://a.example/a.svg")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<style>@import "f?a&amp;b";</style>', '<style>@import "new/f?a&amp;b";</style>'),
        ("<style>a{b:url(&quot;c&quot;)}</style>", '<style>a{b:url("new/c")}</style>'),
        ("<style><![CDATA[a>b{c:url(d?e&f)}]]></style>", "<style>a&gt;b{c:url(new/d?e&amp;f)}</style>"),
        (
            "<g>茶<title/><style/><s:image a='>' href='b'/></g>",
            "<g>茶<title/><style/><s:image a='>' href='new/b'/></g>",
        ),
        (
            '<!DOCTYPE a [<!ENTITY i "p.png">]><image xlink:href="&i;" id="&i;"/>',
            '<!DOCTYPE a [<!ENTITY i "p.png">]><image xlink:href="new/p.png" id="&i;"/>',
        ),
    ],
)
def test_references_are_read_as_xml(source, expected):
    assert rewritten(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "<style>a{fill:url(&quot;#g&quot;); b:url(&apos;data:,a&apos;)}</style>",
        '<text><![CDATA[<img src="example.png">]]><!-- <image href="a"/> --></text>',
        '<svg><image href="never-closed.png"></svg>',
        '<!DOCTYPE a [<!ENTITY i "p.png"><!ENTITY j "&i;">]><image href="&j;"/>',
    ],
)
def test_a_file_with_nothing_to_follow_stays(source):
    assert rewritten(source) is None
