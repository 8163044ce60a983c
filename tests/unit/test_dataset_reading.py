import gzip
import io
from pathlib import Path

import pytest
from arro3.core import Array, DataType, Table, struct_array
from arro3.io import read_parquet, write_parquet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

from siterecon.datasets.reading import copy_records, open_dataset
from siterecon.datasets.reading.records import url_in
from siterecon.formats.urls import canonical
from siterecon.model.errors import InputError

A, B = "https://a.example/1", "https://b.example/x,y;z"


def read(name, content=None, column=None):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    with open_dataset(Path(name), column) as dataset:
        return [(record.line, None if record.problem else record.text) for record in dataset.records]


def without_a(name, kept="kept", column=None):
    with Path(kept).open("wb") as out:
        copy_records(Path(name), column, lambda record: record.text != A, out, kept.endswith(".gz"))
    return Path(kept).read_bytes()


FILES = {
    "commas in a list": ("u.txt", f"{A}\n{B}", [(1, A), (2, B)]),
    "a comma in every URL": ("u.txt", f"{B}\n{B}\n", [(1, B), (2, B)]),
    "one column": ("u.csv", f"URL\r\n{A}\r\n\r\n{B}\r\n", [(2, A), (4, B)]),
    "one quoted column": ("u.csv", f'url\n{A}\n"{B}"\n', [(2, A), (3, B)]),
    "comments": ("u.txt", f"# ours\n{A} # first\nb.example/2\n", [(2, A), (3, "b.example/2")]),
    "two on a line": ("u.txt", f"{A}\n{A} {A}\n", [(1, A), (2, None)]),
    "a bad first line": ("u.txt", f"oops\n{A}\n", [(1, "oops"), (2, A)]),
    "documents in cells": ("u.csv", f'text,link\n"One\n{B}",{A}\nTwo,"{B}"\n', [(2, A), (4, B)]),
    "a title": ("u.csv", f"Our links;\n\nid;网址\n1;{A}\n2;\n", [(4, A), (5, None)]),
    "no header": ("u.txt", f"{A}\ttea\n{B}\ttea\n", [(1, A), (2, B)]),
    "a domain first": ("u.csv", f"example.org,1\n{A},2\n", [(1, "example.org"), (2, A)]),
    "a private host first": ("u.csv", f"url,n\nwiki.corp,1\n{A},2\n", [(2, "wiki.corp"), (3, A)]),
    "no schemes": ("u.csv", "link,Avg.Time/Visit\na.example/x,2\n", [(2, "a.example/x")]),
    "url before others": ("u.csv", f"image_url,url\n{A}.jpg,{A}\n", [(2, A)]),
    "a URL cut at a comma": ("u.csv", f"id,url\n1,{A}\n2,{B}\n", [(2, A), (3, None)]),
    "UTF-16": ("u.txt", f"id\turl\n1\t{A}\n".encode("utf-16"), [(2, A)]),
    "GBK": ("u.csv", f"名称,网址\n茶,{A}\n茶,{A}茶\n".encode("gbk"), [(2, A), (3, None)]),
    "nested": ("u.jsonl", f'{{"x": NaN, "meta": {{"URL": "{A}"}}}}\n\n{{"x": 1\n{{}}', [(1, A), (3, None), (4, None)]),
    "gzip": ("u.gz", gzip.compress(f'\ufeff{{"url": "{A}"}}\n'.encode()), [(1, A)]),
}


@pytest.mark.parametrize(("name", "content", "records"), FILES.values(), ids=FILES)
def test_files_as_people_save_them(name, content, records):
    assert read(name, content) == records


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("u.csv", "id,file\n1,cat.jpg\n", "no column of URLs"),
        ("u.txt", "", "no column of URLs"),
        ("u.csv", f"dc.identifier,dc.title\n{A},Tea\n", "line 1: 'dc.identifier' could be a heading or a site"),
        ("u.csv", f"dc.source\n{A}\n", "'dc.source' could be a heading"),
        ("u.csv", f"Items;\ndc.title;DC.Source\nTea;{A}\n", "line 2: 'DC.Source' could be a heading"),
        ("u.jsonl", '{"text": "tea"}\n', "no column of URLs"),
        ("u.csv", f"from,to\n{A},{A}\n", "several columns of URLs: from, to"),
        ("u.csv", f'id,url\n1,{A}\n"2,{A}\n3,{A}\n', "line 3: a quotation mark"),
        ("u.json", f'[\n{{"url":\n"{A}"}}]', "not JSON Lines"),
        ("u.gz", gzip.compress(f"{A}\n".encode() * 9, mtime=0)[:-9], "damaged"),
        ("u.parquet", b"PAR1 and no more", "damaged Parquet"),
        ("u.warc", b"WARC/1.0\r\nContent-Length: 9\r\n\r\nshort", "not as long as it says"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("url,Avg.Time/Visit\n", None),
        ("url,Avg.Time/Visit\n", "url"),
        ("page,app.kubernetes.io/name\n", None),
        ("page,app.kubernetes.io/name\n", "1"),
        ("page.url,user.name\n", None),
        ("dc.identifier,dc.title\n", "dc.identifier"),
        ("example.com/report\nurl,n\n", None),
        ("Report,\nexample.com/report,\npage,n\n", "page"),
    ],
)
def test_a_heading_or_title_that_looks_like_an_address_is_kept(header, column):
    second = "https://b.example/2,2\n"
    assert [text for _, text in read("u.csv", f"{header}{A},1\n{second}", column)] == [A, "https://b.example/2"]
    assert without_a("u.csv", column=column).decode() == header + second


def test_a_column_is_chosen_by_name_or_number():
    Path("u.csv").write_text(f"from,to\n{A},{A}0\n")
    assert read("u.csv", column="TO") == read("u.csv", column="2") == [(2, A + "0")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_kept_rows_are_copied_as_they_stand(encoding):
    header, first, second = "名称;url\r\n", f"茶;{A}\r\n", f'"绿茶\r\n""好""";"{B}"\r\n'
    Path("u.csv").write_bytes((header + first + second).encode(encoding))
    assert without_a("u.csv") == gzip.decompress(without_a("u.csv", "kept.gz")) == (header + second).encode(encoding)


def test_parquet_keeps_its_columns():
    urls = Array([A, B, None] * 1000, DataType.string())
    numbers = Array(list(range(3000)), DataType.int64())
    meta = struct_array([urls], fields=[urls.field.with_name("url")])
    write_parquet(Table.from_pydict({"id": numbers, "meta": meta}), "u.parquet")
    assert read("u.parquet")[-3:] == [(2998, A), (2999, B), (3000, None)]
    without_a("u.parquet", "kept.parquet")
    kept = read_parquet("kept.parquet").read_all()
    assert kept.schema == read_parquet("u.parquet").schema
    assert kept["id"].to_pylist() == [number for number in range(3000) if number % 3]


def test_damage_inside_a_parquet_file_is_a_message():
    """arro3 aborts the process on these bytes."""
    write_parquet(Table.from_pydict({"url": Array([A, B, None] * 9000, DataType.string())}), "u.parquet")
    whole = Path("u.parquet").read_bytes()
    with pytest.raises(InputError, match="damaged Parquet"):
        read("u.parquet", whole[:4000] + b"\xff" * 500 + whole[4500:])


def test_a_warc_keeps_whole_exchanges():
    with Path("u.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        writer.write_record(writer.create_warcinfo_record("u.warc.gz", {"software": "test"}))
        for url in (A, B, "dns:a.example"):
            for kind in ("resource", "metadata"):
                writer.write_record(writer.create_warc_record(url, kind, io.BytesIO(b"WARC/1.0\r\n\r\n"), 12))
    assert read("u.warc.gz") == [(2, A), (4, B)]
    records = ArchiveIterator(io.BytesIO(without_a("u.warc.gz", "kept.gz")), check_digests="raise")
    assert [(record.rec_type, record.rec_headers["WARC-Target-URI"]) for record in records] == [
        ("warcinfo", None),
        ("resource", B),
        ("metadata", B),
    ]


PARTS = [A, B, "url", ",", ";", "\t", '"', "\n", "\r", "{", '{"url":', "}", "# ", "1", "\x00", "WARC/1.0\r\n", " "]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["u.txt", "u.csv"]), st.lists(st.sampled_from(PARTS), max_size=20).map("".join))
def test_any_text_is_read_in_order_or_refused(name, content):
    try:
        lines = [line for line, _ in read(name, content)]
    except InputError:
        return
    assert lines == sorted(set(lines))


@settings(max_examples=500)
@given(
    st.sampled_from(["http://A.example:80/", "https://0x7f.1/", "https://a.example:99999/", "https://a.example/"]),
    st.lists(st.sampled_from([*"a/.?:@!&()+,;=~_-%'^|#", "..", "%2e", "%2E", "%41"]), max_size=8).map("".join),
)
def test_the_short_way_to_a_url_agrees_with_the_parser(root, target):
    assert url_in(root + target) == canonical(root + target)
