import io
import os
from itertools import chain, pairwise, repeat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.background import Background
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming import arriving, batches, rows_of, scenes, table_from

STATEMENTS = [
    "positive p { a: brick [size = 2]; on(a, b) }",
    'negative p "é { #" {\n  a: wedge # } (\n\n  on(a,\n b)\n}',
    "ask p like first {\n not on(a, b)\n}",
    "ask p [colour = red,\n size = 3]; ask p(1, 2)",
    "rule above(?a, ?b) if\n # so\n on(?a, ?b),\n\n brick(?a)",
    "kind block: brick,\n wedge",
    "near(x, y)",
    "# ask p {",
    "",
]
TABLES = [
    ("csv", 'a,b,c\n1,"x\n\ny ""q""",yes\n\n2,é,no\na,b,c\n3,5" nail,?\n'),
    ("csv", "Survey\nof things\n\na;b;c\n1,5;x;yes\n2,5;y;no\n"),
    ("csv", "sep=|\na|b\nx|yes\ny|no"),
    ("csv", "Report,,\nMade,today,\na,b,c\n1,x,yes\n2,y,no\n3,y,no\n"),
    ("csv", ",a,b,\n0,x,yes,\n1,y,no\n"),
    ("tsv", "when\tsize\n2020-01-02\t1.234\n2021-03-04T10:00\t1e20\n\t7\n"),
    ("jsonl", '{"a": 1, "b": true}\n\n{"b": false, "c": "é"}\n{"a": null}\n{"a": 2.5, "c": "x"}\n'),
]
saving = st.tuples(st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
cutting = st.one_of(st.just(range(2000)), st.lists(st.integers(0, 300)))


def cut(data, cuts):
    return [data[a:b] for a, b in pairwise(sorted({0, len(data), *(at for at in cuts if at < len(data))}))]


def flat(chunks, format="concept"):
    return [one for batch in batches(chunks, Conventions(format=format)) for one in batch]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(STATEMENTS), max_size=8), saving, cutting)
def test_scenes_are_those_of_the_whole_text(said, saved, cuts):
    text = "\n".join(["positive p first { on(a, b) }", *said])
    whole = cl.parse(text)
    parts = list(batches(cut(text.replace("\n", saved[0]).encode(saved[1]), cuts), Conventions(), name="<text>"))
    assert [(e, e.place) for part in parts for e in part] == [(e, e.place) for e in whole]
    assert parts[-1].background == whole.background
    assert all(e.background is part.background for part in parts for e in part)


@pytest.mark.parametrize(("format", "text"), TABLES)
@settings(max_examples=15, deadline=None, derandomize=True)
@given(saving, cutting)
def test_rows_are_those_of_the_whole_file(tmp_path_factory, format, text, saved, cuts):
    file = Path(tmp_path_factory.getbasetemp(), f"streamed.{format}")
    file.write_bytes(text.replace("\n", saved[0]).encode(saved[1]))
    whole, rows = cl.read(file), flat(cut(file.read_bytes(), cuts), format)
    data = table_from(rows, Background(), None, Conventions())
    if saved[0] != "\r" or '"x' not in text:
        assert data == whole
    assert [row.line for row in rows] == whole.examples.places.lines.tolist()
    assert table_from(rows_of(data.examples), Background(), None, Conventions(decimal="comma")) == data


@pytest.mark.parametrize(
    ("format", "text"),
    [("concept", "ask p {\n a: b\n}\n"), ("csv", "a,b\n1,2\n"), ("csv", "T\na,b\r1,2\r"), ("jsonl", '{"a": 1}\n')],
)
def test_nothing_whole_is_held_back(format, text):
    def chunks():
        yield text.encode()
        raise AssertionError("waited for more")

    assert len(next(batches(chunks(), Conventions(format=format)))) == 1


@pytest.mark.parametrize("cuts", [(), range(100)])
@pytest.mark.parametrize(
    ("format", "data", "complaint"),
    [
        ("concept", b"ask p a\nask p b\nask p { on(a b) }\nask p c\n", "3:14"),
        ("concept", b"ask p a\nask p b\nask p {\nask p c\n", "3:7: this '{' is never closed"),
        ("concept", b"ask p a\nask p b\nask p \x81\n", "3:1: this is not text"),
        ("concept", b"kind a: b\nask p a\nask p b\nkind b: a\n", "4:9: the kinds form a cycle"),
        ("csv", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n", "4:1: this row has 3 cells"),
        ("csv", b'a,b\n1,2\n3,4\n5,"6\n8,9\n', "4:1: a quote"),
        ("jsonl", b'{"a": 1}\n{"a": 2}\n{"a": [3]}\n', "3:1: 'a' holds a list"),
    ],
)
def test_what_is_good_comes_before_the_error(format, data, complaint, cuts):
    good = []
    with pytest.raises(cl.InputError, match=f"<stdin>:{complaint}"):
        good.extend(one for batch in batches(cut(data, cuts), Conventions(format=format)) for one in batch)
    assert len(good) == 2


@pytest.mark.parametrize(
    ("format", "start", "more"),
    [("concept", b"", b"a"), ("concept", b"concept p {\n", b"x" * 999 + b"\n"), ("csv", b'a,b\n1,2\n"', b"x\n")],
)
def test_what_never_ends_is_refused(format, start, more):
    with pytest.raises(cl.InputError, match="long"):
        flat(chain([start], repeat(more * (2**18 // len(more)))), format)


def test_the_background_stays_one_object_while_nothing_is_new():
    beside = cl.parse("kind block: brick\nnear(a, b)\nask p old [size = 1]")
    parts = list(batches([b"ask p [size = 2]\n", b"near(a, b)\nask p like old\n"], Conventions(), beside))
    assert [part.background is beside.background for part in parts] == [True, True]


def test_like_remembers_only_the_latest(monkeypatch):
    monkeypatch.setattr(scenes, "MAX_NAMES", 2)
    assert len(flat([b"ask p a\nask p b\nask p c\nask p like b\n"])) == 4
    with pytest.raises(cl.InputError, match="only the latest 2"):
        flat([b"ask p a\nask p b\nask p c\nask p like a\n"])


def test_waiting_may_stop_a_quiet_pipe():
    def waiting():
        raise TimeoutError

    reading, writing = os.pipe()
    with open(reading, "rb") as source, open(writing, "wb", buffering=0) as sink:
        sink.write(b"ask p a\n")
        parts = batches(arriving(source, waiting), Conventions())
        assert next(parts).names == ["a"]
        with pytest.raises(TimeoutError):
            next(parts)
    assert list(arriving(io.BytesIO(b"abc"), waiting)) == [b"abc"]


@pytest.mark.parametrize("cuts", [(), range(100)])
def test_a_stream_is_decoded_as_its_file_is(tmp_path, cuts):
    # By itself, the last line would pass for UTF-8.
    (file := tmp_path / "t.csv").write_bytes("brand,cups\nLavazza,1\nCafé,2\nNESCAFÉ®,3\n".encode("cp1252"))
    warnings = []
    parts = batches(cut(file.read_bytes(), cuts), Conventions(format="csv"), name=str(file), warn=warnings.append)
    assert [row.cells[0] for part in parts for row in part] == ["Lavazza", "Café", "NESCAFÉ®"]
    assert [(it.message, it.place.line) for it in warnings] == [(cl.read(file).warnings[0].message, 3)]


@pytest.mark.parametrize("cuts", [(), range(100)])
@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ("ask p é\nask p b\nask p ".encode() + b"\xff\n", "utf-8"),
        ("ask p é\nask p b\nask p é".encode()[:-1], "utf-8"),
        ("ask p é\nask p b\nask p \ud800 c\n".encode("utf-16", "surrogatepass"), None),
        ("ask p é\nask p b\nask p c".encode("utf-16-le")[:-1], "utf-16"),
    ],
)
def test_the_lines_before_a_bad_byte_are_read(data, encoding, cuts):
    good = []
    with pytest.raises(cl.InputError, match="<stdin>:3:1: this is not text"):
        good.extend(one.name for batch in batches(cut(data, cuts), Conventions(encoding)) for one in batch)
    assert good == ["é", "b"]
