"""A procedure is printed as Prolog text that reads back as the same clauses. Lists may be long."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.clauses import STRING, PrologClause, list_of
from conceptlearn.core.definitions import as_rule, clause_of
from conceptlearn.core.terms import Compound, Variable
from conceptlearn.formats.prolog.reader import read_prolog
from conceptlearn.language import Source

SIGNS = [",", ";", "|", "->", ":-", "\\+", "-", "=", "\\=", "is", "mod", "dynamic", "^", "**", "!", "[]", "{}", "."]
NAMES = st.sampled_from([*SIGNS, "f", "Big", "it's", "é\n"])
TERMS = st.recursive(
    NAMES | st.sampled_from([-1, 2, -2.5, 1e-20, Variable("X"), Variable("_Y"), Compound(STRING, ('a "b"',))]),
    lambda terms: (
        st.builds(Compound, NAMES, st.lists(terms, min_size=1, max_size=2).map(tuple))
        | st.builds(list_of, st.lists(terms, max_size=2), terms)
    ),
    max_leaves=8,
)


def read(text):
    return read_prolog([Source("x.pl", text)])


@given(st.sampled_from(["f", "is", "-", "Big"]), st.lists(TERMS, max_size=2), TERMS, st.booleans())
def test_a_printed_clause_reads_back(name, args, body, is_copy):
    clause = PrologClause(2, Compound(name, tuple(args)), body, None, is_copy)
    text = str(as_rule(clause))
    (rule,) = cl.parse(text).background.rules
    assert text.startswith("prolog ") and clause_of(rule)._replace(place=None) == clause


def test_a_procedure_is_printed_as_it_was_written():
    clauses = ["grade(S, a) :- score(S, [X|_]), X >= 90, !.", "grade(_, c)."]
    data = read("score(s1, [95]). " + " ".join(clauses))
    assert list(map(str, data.background.rules)) == [f'prolog clause {n} "{it}"' for n, it in enumerate(clauses, 1)]
    assert list(cl.query(cl.parse(str(data)), "grade(s1, ?g)")) == [{"g": "a"}]


def test_the_rule_that_holds_a_clause_can_be_written_too():
    data = cl.parse('p(a); p(b); rule first(?x) if "$prolog"(1, ","(p(?x), "!"))')
    assert list(cl.query(cl.parse(str(data)), "first(?x)")) == [{"x": "a"}]


@pytest.mark.parametrize("text", ['clause 1 "f(X) :- ("', 'clause "f."', 'clause 0 "f."', 'x 1 "f."', 'copy 1 ":- a."'])
def test_a_bad_statement_is_an_error(text):
    with pytest.raises(cl.InputError, match=r"not a Prolog clause|expected 'clause'"):
        cl.parse(f"prolog {text}")


def test_prolog_is_still_a_name():
    assert len(cl.parse("prolog: language; prolog(a, b); prolog [age = 50]").background.world) == 3


def test_a_fact_may_hold_a_long_list():
    data = read(f"""series(a, [1, 2]). series(b, {list(range(3000))}). series(c, [4]).
        size([], 0). size([_|T], N) :- size(T, M), N is M + 1.
        stats(S, N, T) :- series(S, L), size(L, N), sum_list(L, T).
        starts(S, X) :- series(S, [X|_]).""")
    for one in data, cl.parse(str(data)):
        assert not one.warnings
        found = [tuple(answer.values()) for answer in cl.query(one, "stats(?s, ?n, ?t), starts(?s, ?x)")]
        assert found == [("a", 2, 3, 1), ("b", 3000, 4498500, 0), ("c", 1, 4, 4)]
    with pytest.raises(cl.InputError, match="a list of over 200 items"):
        cl.query(data, "series(b, ?l)")
