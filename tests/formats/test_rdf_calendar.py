"""Years are numbers. The other calendar types are text, and the reader and the SPARQL export say so."""

import pytest

import conceptlearn as cl
from tests.formats.graph_cases import PREFIXES, loaded
from tests.formats.test_sparql import agreed, check, learned

YEARS = """
:a :year "1969"^^xsd:gYear . :b :year "1975"^^xsd:gYear . :c :year "2001Z"^^xsd:gYear .
:d :year 1975 . :e :year "1975" . :f :year "0800"^^xsd:gYear .
"""
TEXT_MODEL = """format 1
attribute year
iri year = "http://e.org/year"
literal "1975" = "1975"
learned t by rules
learned rule t(?a) if ?a [year = "1975"]
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("?x [year > 1970]", "b c d"),
        ("?x [year < 1969.5]", "a f"),
        ("?x [year = 1975]", "b d"),
        ('?x [year = "1975"]', "e"),
        ("year(?x, ?y), year(b, ?y)", "b d"),
        ("year(?x, ?y), year(a, ?z), ?y > ?z + 10", "c"),
    ],
)
def test_sparql_takes_a_year_for_a_number(body, expected):
    assert check(YEARS, f"rule t(?x) if {body}") == expected.split()


def test_a_threshold_on_years_is_learned_saved_and_exported(tmp_path):
    years = range(1900, 2020, 4)
    graph = "".join(f':x{year} :year "{year}"^^xsd:gYear .\n' for year in years)
    examples = "\n".join(f"{'positive' if year > 1970 else 'negative'} t(x{year})" for year in years)
    learned(tmp_path, graph, examples).save(tmp_path / "model.concept")
    model = cl.load(tmp_path / "model.concept")
    (tmp_path / "graph.ttl").write_text(PREFIXES + YEARS)
    assert agreed(model, tmp_path, YEARS, "t") == ["b", "c", "d"]
    assert "owl:onDatatype xsd:gYear" in model.export("owl")


@pytest.mark.parametrize("together", [False, True])
def test_a_model_that_names_years_as_text_keeps_its_answers(tmp_path, together):
    model, graph, asked = (tmp_path / name for name in ("model.concept", "graph.ttl", "asked.concept"))
    model.write_text(TEXT_MODEL)
    graph.write_text("@prefix : <http://e.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> ." + YEARS)
    asked.write_text("negative t(a); positive t(b); negative t(c); positive t(e)")
    data = cl.read([*([model] if together else []), graph, asked])
    assert cl.load(data if together else model).predict(data).tolist() == [False, True, False, True]


@pytest.mark.parametrize(("text", "datatype"), [("PT119M", "duration"), ("10:30:00.50+00:00", "time")])
def test_a_literal_that_engines_respell_is_refused(text, datatype):
    data, model = loaded(f':a :len "{text}"^^xsd:{datatype} .', f'rule t(?x) if ?x [len = "{text}"]')
    assert f"the xsd:{datatype} values of len are read as text" in str(data.warnings[0])
    with pytest.raises(cl.InputError, match=f"an xsd:{datatype} value of len"):
        model.export("sparql")


@pytest.mark.parametrize(("text", "datatype"), [("10:30:00", "time"), ("2020-05", "gYearMonth"), ("--05", "gMonth")])
def test_a_plain_calendar_value_is_exported(text, datatype):
    assert check(f':a :at "{text}"^^xsd:{datatype} . :b :at 3 .', f'rule t(?x) if ?x [at = "{text}"]') == ["a"]
