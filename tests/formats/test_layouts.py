"""How a file's rows and columns are found: headers, quotes, annotations and containers, from a file or a stream."""

import csv
import gzip
import io
import json
import random
import tracemalloc
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.background import Background
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming import batches, table_from
from conceptlearn.formats.tables import delimited
from conceptlearn.formats.tables.records import Splitter

FAULTS = Path(__file__).parents[1] / "faults" / "tables"
BODY = "".join(f"{n * 7 % 23}.5,{['red', 'blue'][n % 2]},{['no', 'yes'][n * 7 % 23 > 10]}\n" for n in range(30))
CLEAN = "size,colour,ripe\n" + BODY


def cells(data):
    return {name: column.terms() for name, column in data.examples.cells.items()}


@pytest.fixture
def read(tmp_path):
    """Reads a file, and checks that a stream of its lines gives the same table."""

    def read(content, name="t.csv", known=None, **options):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(content)
        data = cl.read(tmp_path / name, known=known, **options)
        if (format := name.split(".")[1]) in ("csv", "tsv", "jsonl"):
            how = Conventions(format=format, **options)
            rows = [row for batch in batches(content.splitlines(keepends=True), how, known=known) for row in batch]
            streamed = table_from(rows, Background(), known, how)
            assert list(cells(streamed).items()) == list(cells(data).items())
            assert streamed.vocabulary.attributes == data.vocabulary.attributes
            assert [row.line for row in rows] == data.examples.places.lines.tolist()
        return data

    return read


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("sms.tsv", 100, ["length", "text", "spam"]),
        ("nohead.csv", 60, ["column1", "column2", "column3"]),
        ("late.jsonl", 40, ["x", "note", "label"]),
        ("sensors.jsonl", 900, ["temp", "site", "note", "vibration", "fault"]),
        ("cr.csv", 3, ["a", "b"]),
        ("rwrite.tsv", 3, ["x", "y"]),
        ("spaces.data", 2, ["a", "b", "c"]),
        ("merged_header.xlsx", 3, ["Firm", "column2", "polls", "good"]),
    ],
)
def test_files_as_people_have_them(read, name, rows, columns):
    data = read((FAULTS / name).read_bytes(), name)
    assert (len(data), list(cells(data)), data.concepts) == (rows, columns, columns[-1:])


@pytest.mark.parametrize(
    "header",
    [
        "a,b,c,d",
        "2019,2020,2021,2022",
        "0,1,2,3",
        "1,2,3,4",
        "id,2020,2019,total",
        "2020-01,2020-02,2020-03,2020-04",
        "40000,41500,47000,n",
        "0-14,15-64,65+,all",
    ],
)
def test_a_header_may_look_like_numbers(read, header):
    chance = random.Random(0)
    body = "".join(",".join(str(chance.randrange(3000)) for _ in range(4)) + "\n" for _ in range(40))
    assert list(cells(read(f"{header}\n{body}"))) == header.split(",")


@pytest.mark.parametrize(
    "body",
    [
        BODY,
        "?,red,no\n" + BODY,
        "NA,,no\n" + BODY,
        "0,1,2\n1,1,0\n0,1,2\n",
        "a,x,yes\nb,y,no\na,y,no\nb,x,yes\n",
        "".join(f"{1990 + n},{1995 + 2 * n},{n % 2}\n" for n in range(30)),
        "".join(f"name{n},2020-01-{n + 1:02},{n % 2}\n" for n in range(30)),
        "".join(f"{n};{n},5;{n + 2}\n" for n in range(30)),
    ],
)
def test_a_first_row_like_the_others_is_an_example(read, body):
    data = read(body)
    assert (len(data), data.concepts) == (body.count("\n"), ["column3"])
    assert "--header yes" in data.warnings[0].message


@pytest.mark.parametrize(
    "text",
    [
        "text,spam\n" + "".join(f"hello {n} times,{['ham', 'spam'][n % 2]}\n" for n in range(30)),
        "3.5,green,yes\n" + BODY,
        "pending,red,yes\n" + BODY,
        "1,2,yes\n5,9,no\n",
        "New York,open\nNew Delhi,shut\n" * 9,
        "0,1,2\n1,1,0\n0,2,2\n",
    ],
)
def test_a_first_row_in_doubt_is_refused_until_it_is_settled(read, text):
    with pytest.raises(cl.InputError, match=r":1:1: .*--header yes or --header no"):
        read(text)
    assert len(read(text, header="no")) == text.count("\n")
    assert list(cells(read(text, header="yes"))) == text.partition("\n")[0].split(",")


@pytest.mark.parametrize("asked", ["20.5,red,yes\n", "20.5,red\n", "20.5,red,\n", "20.5,green\n1.5,red\n"])
def test_a_model_learned_without_a_header_needs_none(read, asked):
    model = cl.learn(read(BODY))
    data = read(asked, known=model.vocabulary)
    assert model.predict(data).tolist() == ["yes", "no"][: asked.count("\n")]


def test_a_first_row_with_blanks_is_no_title(read):
    assert len(read("20.5,,\n" + BODY, known=cl.learn(read(BODY)).vocabulary)) == 31


def test_a_model_learned_with_a_header_asks_for_one(read):
    model = cl.learn(read(CLEAN))
    for asked in "20.5,red\n", BODY:
        with pytest.raises(cl.InputError, match="--header no"):
            read(asked, known=model.vocabulary)
    assert model.predict(read("20.5,red\n1.5,red\n", known=model.vocabulary, header="no")).tolist() == ["yes", "no"]
    with pytest.raises(cl.InputError, match="4 cells, but the model learned from 3"):
        read("7,20.5,red,yes\n", known=model.vocabulary, header="no")


@pytest.mark.parametrize("asked", ["yes,x1,20.5\nno,x2,1.5\n", "x1,20.5\nx2,1.5\n", "20.5\n1.5\n"])
def test_rows_without_a_header_may_lack_the_target_and_the_ids(read, tmp_path, asked):
    rows = "".join(f"{['no', 'yes'][n > 10]},id{n},{n}.5\n" for n in range(30))
    cl.learn(read(rows), target="column1").save(tmp_path / "model.concept")
    model = cl.load(tmp_path / "model.concept")
    assert model.predict(read(asked, known=model.vocabulary)).tolist() == ["yes", "no"]


@pytest.mark.parametrize("closing", ["fine", 'he said "hi" and left', 'a nail of 5"', '"Also open'])
@pytest.mark.parametrize(("padding", "gap"), [(3, 0), (3, 5), (300, 1)])
def test_a_stray_quote_never_takes_in_rows(monkeypatch, read, closing, gap, padding):
    monkeypatch.setattr(delimited, "_SAMPLE_BYTES", 1000)
    texts = [*["ok"] * padding, '"Keep smiling', *["ok"] * gap, closing, "ok"]
    text = "n\ttext\tspam\n" + "".join(f"{n % 7}\t{it}\tno\n" for n, it in enumerate(texts))
    assert cells(read(text, "t.tsv"))["text"] == texts
    with pytest.raises(cl.InputError, match=f":{padding + 2}:1: a quote"):
        read(text.replace("\t", ","))


def test_quotes_that_are_meant_and_quotes_that_are_text(read):
    text = 'n,note,ok\n1,"12 Elm St, Flat 4\nBern, CH",yes\n2,"Hi" he said,no\n3,"a \\"b\\", c",no\n4,5" nail,no\n'
    assert cells(read(text))["note"] == ["12 Elm St, Flat 4\nBern, CH", '"Hi" he said', 'a "b", c', '5" nail']
    assert cells(read('n,note\n1,one\n2,"Step 1\nStep 2: f(a,b)"\n'))["note"] == ["one", "Step 1\nStep 2: f(a,b)"]
    assert cells(read('n\tnote\n1\t"two\nlines"\n2\tone\n', "t.tsv"))["note"] == ["two\nlines", "one"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.lists(st.sampled_from(["a", '"', ", ", "\n", "\\", ";"])), min_size=3, max_size=3)))
def test_what_the_csv_module_writes_is_read_back(pieces):
    rows = [["x" + "".join(cell) for cell in row] for row in [[[]] * 3, *pieces]]
    csv.writer(written := io.StringIO(), lineterminator="\n").writerows(rows)
    splitter = Splitter("t.csv", ",")
    assert [record.cells for record in (*splitter.records(written.getvalue()), *splitter.rest())] == rows


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(",\t"), st.lists(st.sampled_from(["a", "1", '"', '"a"', ",", ",", " ", "\n", "\r\n", "\n1,a,b\n"]))
)
def test_polars_finds_the_rows_that_the_splitter_does(separator, pieces):
    data = (CLEAN + "".join(pieces)).replace(",", separator).encode()

    def outcome(small):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "_SAMPLE_BYTES", small)
            try:
                sheet = delimited.read_delimited("t", data, Conventions(format="csv"), None)
            except cl.InputError as error:
                return str(error)
        columns = [it.cast(pl.String).fill_null("").str.strip_chars().to_list() for it in sheet.columns.values()]
        return columns, sheet.lines.tolist()

    assert outcome(100) == outcome(10**6)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", " "),
        "# made today, by hand\n" + CLEAN.replace(",", "    ").replace("\n", " \n  "),
        CLEAN.replace(",", " ").replace(".", ","),
        '"size" "colour" "ripe"\n' + "".join(f'"{n}",{it}\n' for n, it in enumerate(BODY.split())).replace(",", " "),
        "size,colour,ripe\n" + "".join(f"{n},{it}\n" for n, it in enumerate(BODY.split(), 1)),
        "size,colour,ripe\ncm,-,\n" + BODY,
        "size,colour,ripe\n-,-,\n" + BODY,
        "Fruit,,ripe\nsize,colour,\n" + BODY,
        "size,colour,ripe\nfloat,str,bool\n" + BODY,
        "size,colour,ripe\nREAL,VARCHAR(9),enum\ninput,input,output\n" + BODY,
        "size,colour,ripe,,\n" + BODY.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\r", 9),
    ],
)
def test_other_layouts_give_the_clean_table(read, text):
    assert cells(read(text)) == cells(read(CLEAN))


def test_spaces_are_separators_only_where_nothing_else_is(read):
    assert list(cells(read("# x y\n1.5e+00 1\n2.5e+00 0\n"))) == ["x", "y"]
    assert list(cells(read("My table\nfull name,ok\nAnn 1,0\nBo 2,1\nCy 3,1\n"))) == ["full name", "ok"]
    model = cl.learn(read("New York,yes\nNew Delhi,no\n" * 9, header="no"))
    assert model.predict(read("New York\n", known=model.vocabulary)).tolist() == ["yes"]


def test_a_header_that_lacks_a_name_does_not_shift_the_columns(read):
    with pytest.raises(cl.InputError, match="3 cells, but the header has 2"):
        read("size,colour\n" + "".join(f"{n * 3},red,yes\n" for n in range(9)))


def test_blank_and_repeated_names(read):
    assert list(cells(read("a,,a\n" + BODY))) == ["a", "column2", "a_2"]
    assert list(cells(read(",name,town\nr1,Ann,Bern\nr2,Bo,Graz\nr3,Cy,Linz\n"))) == ["name", "town"]
    assert read("size,colour,ripe,\n" + BODY.replace("\n", ",\n").replace(",\n", ",see me\n", 1)).concepts == ["ripe"]


@pytest.mark.parametrize(
    "header",
    [
        "ripe\tname\tsize\tgrade\tcopy\nyes no\tstring\tcontinuous\tdiscrete\td\nclass\tmeta\tunit=cm\t\tignore\n",
        "ripe\tname\tsize\tgrade\tcopy\nd\ts\tc\td\td\nc\t\t\t\ti\n",
        "ripe\tname\tsize\tgrade\tcopy\n\t\t\td\t\nclass\tmeta\t\t\tmeta\n",
        "cD#ripe\tmS#name\tC#size\tD#grade\ti#copy\n",
    ],
)
def test_types_and_roles_are_declarations(read, header):
    body = "".join(f"{ripe}\tn{n % 5}\t{n}.5\t{n % 3}\t{ripe}\n" for n, ripe in enumerate(["no"] * 6 + ["yes"] * 6))
    data = read(header + body, "t.tsv")
    assert (len(data), list(cells(data)), data.concepts) == (12, ["size", "grade", "ripe"], ["ripe"])
    assert [str(it) for it in cells(data)["grade"][:3]] == ["0", "1", "2"]
    assert data.vocabulary.attributes["grade"].type != "number"
    model = cl.learn(data)
    assert model.score(read(header + body, "t.tsv", known=model.vocabulary)) == (12, 0)


@pytest.mark.parametrize(
    "rows", ["d,n\nc,m\nd,n\nc,m\n", "t,s\nf,s\n", "New York,San Diego\nLe Mans,El Paso\n", "text,long\nimage,short\n"]
)
def test_values_that_resemble_types_stay(read, rows):
    assert len(read("x,y\n" + rows)) == rows.count("\n")


def test_a_row_may_equal_the_row_of_types(read):
    assert len(read("x,y\nd,d\n,class\n" + "d,d\na,b\n" * 3)) == 6


def test_a_column_of_weights_is_refused(read):
    with pytest.raises(cl.InputError, match="'n' holds weights"):
        read("w#n,colour,ripe\n" + BODY)


def test_a_quoted_question_mark_is_a_value_in_arff(tmp_path):
    data = cl.read(FAULTS / "qmark.arff")
    assert cells(data)["a"] == ["?", UNKNOWN, "x"]
    cl.learn(data).save(tmp_path / "model.concept")
    assert cl.load(tmp_path / "model.concept").predict(data).tolist()[::2] == ["p", "n"]


def test_containers(read, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    records = frame.to_dict("records")
    pl.DataFrame(records).write_parquet(parquet := io.BytesIO())
    index = {"pandas": json.dumps({"index_columns": ["__index_level_0__"]})}
    pl.DataFrame(records).with_columns(__index_level_0__=7).write_parquet(indexed := io.BytesIO(), metadata=index)
    frame.to_excel(book := io.BytesIO(), index=False, engine="openpyxl")
    for name, content in [
        ("t.csv", CLEAN.encode()),
        ("t.json", json.dumps(records, indent=2).encode()),
        ("t.json", json.dumps({"count": 30, "data": records}).encode()),
        ("t.json", "\n".join(map(json.dumps, records)).encode()),
        ("t.parquet", parquet.getvalue()),
        ("t.parquet", indexed.getvalue()),
        ("t.xls", book.getvalue()),
    ]:
        halves = gzip.compress(content[:99]) + gzip.compress(content[99:])
        assert cells(read(content, name)) == cells(read(halves, f"{name}.gz")) == cells(read(CLEAN))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.concept", "positive p { a: brick }"),
        ("exs.pl", "pos(p(a)).\nneg(p(b)).\nq(a)."),
        ("a.nq", "<urn:a> <urn:b> <urn:c> <urn:g> ."),
        ("a.json", '[{"@id": "urn:a", "urn:b": {"@id": "urn:c"}}]'),
    ],
)
def test_any_format_may_be_compressed(read, name, text):
    assert read(gzip.compress(text.encode()), f"{name}.gz") == read(text, name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut short"),
        ("t.csv.gz", b"\x1f\x8bnonsense", "damaged"),
        ("t.parquet", b"PAR1", "not a Parquet file"),
        ("t.json", b'[{"a": 1},\n {"a" 2}]', ":2:7: this is not valid JSON"),
        ("t.json", b'{"a": {"0": 1}}', "orient='records'"),
        ("t.json", b"[[1, 2]]", "must be one JSON object"),
    ],
)
def test_broken_containers(read, name, content, message):
    with pytest.raises(cl.InputError, match=message):
        read(content, name)


@pytest.mark.parametrize("count", [40, 400])
@pytest.mark.parametrize("extra", [range(1), range(0, 400, 5), range(25, 400)])
def test_an_optional_key_is_not_the_target(read, extra, count):
    records = [{"x": n, "ok": n % 2} | ({"note": "seen"} if n in extra else {}) for n in range(count)]
    assert read("\n".join(map(json.dumps, records)), "t.jsonl").concepts == ["ok"]


def test_thousands_of_optional_keys_take_little_memory(read):
    records = [{"x": n % 50, f"key{n}": 1} | ({"often": 1} if n % 40 else {}) | {"ok": n % 2} for n in range(3000)]
    tracemalloc.start()
    data = read("\n".join(map(json.dumps, records)), "t.jsonl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(cells(data)) == ["x", "often", "ok"] and cells(data)["often"][0] is UNKNOWN
    assert "3,000 keys are too rare" in data.warnings[0].message
    assert peak < 30 * 2**20
