"""An unreadable statement gets the spelling that was probably meant, and that spelling can be read."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlearn.core.errors import InputError
from conceptlearn.language import Source, check_sources, parse_goal, parser, rewrites
from conceptlearn.language.repair import _MAX_TRIALS_IN_A_TEXT

TOP = [
    ("rule p(?x) if q(?x) and r(?x) AND not s(?x).", "rule p(?x) if q(?x), r(?x), not s(?x)"),
    ("rule p(?x) if q(?x) && r(?x)", "rule p(?x) if q(?x), r(?x)"),
    ("rule p(?x) if q(?x) r(?x)", "rule p(?x) if q(?x), r(?x)"),
    ("rule p if q(?x) and s(?x, ?y) or r(?x)", "rule p if one of { all of { q(?x); s(?x, ?y) }; r(?x) }"),
    ("rule p(?x) if q(?x), (r(?x) or s(?x))", "rule p(?x) if q(?x), one of { r(?x); s(?x) }"),
    ("rule p(?x) if ?x: brick or wedge", "rule p(?x) if ?x: brick | wedge"),
    ("rule p(?x) if ?x: brick and toy", "rule p(?x) if ?x: brick & toy"),
    ("rule p(?x) if ?x supports ?y and ?y is a brick", "rule p(?x) if supports(?x, ?y), ?y: brick"),
    ("rule p(?a) if 3 < ?a < 18", "rule p(?a) if ?a > 3, ?a < 18"),
    ("rule p(?a) if ?a => 18", "rule p(?a) if ?a >= 18"),
    ("rule p($x) if q($x)", "rule p(?x) if q(?x)"),
    ("rule p(x?) if q(x?)", "rule p(?x) if q(?x)"),
    ("rule p(?x) when q(?x)", "if"),
    ("p(?x) if q(?x)", "rule p(?x) if q(?x)"),
    ("if q(?x) then p(?x)", "rule p(?x) if q(?x)"),
    ("p(X) :- q(X, _), \\+ r(X), X \\= a.", "rule p(?x) if q(?x, ?any1), not r(?x), ?x != a"),
    ("p(X) :- q(X), (r(X) ; s(X)).", "rule p(?x) if q(?x), one of { r(?x); s(?x) }"),
    ("p(X) :-\n  q(X),\n  r(X).", "rule p(?x) if q(?x), r(?x)"),
    ('p(X) :- says(X, "A and B").', 'rule p(?x) if says(?x, "A and B")'),
    ("q(a). r(a).", "q(a); r(a)"),
    ("a brick is a kind of block", "kind block: brick"),
    ("kind block = brick | wedge", "kind block: brick, wedge"),
    ("kind block { brick, wedge }", "kind block: brick, wedge"),
    ("kind block brick, wedge", "kind block: brick, wedge"),
    ("class block: brick, wedge", "kind"),
    ("link touches is symmetric", "link touches: symmetric"),
    ("attribute h: 1 to 5", "attribute h: 1..5"),
    ("attribute size: large > medium > small", "attribute size: small < medium < large"),
    ("q(?x) -> p(?x)", "rule p(?x) if q(?x)"),
    ("rule p(?x, ?y) if ?y is ?x + 1", "rule p(?x, ?y) if ?y = ?x + 1"),
    ("ask p(a)?", "ask p(a)"),
    ("negative a n like p without x", "negative a n like p { without x }"),
    ("neg a n { x: brick }", "negative"),
    ("near miss a n { x: wedge }", "negative a n { ... }"),
    ("+ a p { x: brick }", "positive a p { ... }"),
    ("positive example a p { x: brick }", "positive a p { ... }"),
    ("positive: a { x: brick }", "positive a { ... }"),
    ("positive a p: { x: brick }", "positive a p { ... }"),
    ("positive a p x: brick", "positive a p { x: brick }"),
    ("positive a p:\n  x: brick", "positive a p { ... }"),
]

IN_A_SCENE = [
    ("supports x y", "supports(x, y)"),
    ("pot on stove", "on(pot, stove)"),
    ("x is left of y", "left_of(x, y)"),
    ("x.supports(y)", "supports(x, y)"),
    ("(on x y)", "on(x, y)"),
    ("on(x y)", "on(x, y)"),
    ("on[x, y]", "on(x, y)"),
    ("x is a brick", "x: brick"),
    ("x and y are red", "x, y: red"),
    ("the brick supports the wedge", "supports(brick, wedge)"),
    ("x: a brick", "x: brick"),
    ("x [c = red]: brick", "x: brick [c = red]"),
    ("x [c = red] [h = 1 000]", "x [c = red, h = 1000]"),
    ("x brick", "x: brick"),
    ("x = brick", "x: brick"),
    ("x y: brick", "x, y: brick"),
    ("x: red brick", "x: red & brick"),
    ("x: brick y: wedge", "x: brick; y: wedge"),
    ("x: brick,\n y: wedge,\n on(x, y)", "x: brick; y: wedge; on(x, y)"),
    ("on(x, y) and on(y, z)", "on(x, y); on(y, z)"),
    ("x.height = 3", "x [height = 3]"),
    ("height(x) = 3", "x [height = 3]"),
    ("x: brick, height = 3", "x: brick [height = 3]"),
    ("x: brick { height: 3 }", "x: brick [height = 3]"),
    ("x [h: 3, c: red]", "x [h = 3, c = red]"),
    ("x [h == 3]", "x [h = 3]"),
    ("x [h 3]", "x [h = 3]"),
    ("x [c = red h = 3]", "x [c = red, h = 3]"),
    ("x [h = 3,]", "x [h = 3]"),
    ("x [h = 1,5]", "x [h = 1.5]"),
    ("x [h = 1,500]", "x [h = 1500]"),
    ("x [h = .5]", "x [h = 0.5]"),
    ("x [h = 50%, p = $5, q = 5€, w = 2.5kg, l = 75 cm]", "x [h = 50, p = 5, q = 5, w = 2.5, l = 75]"),
    ("x [c = 'red']", 'x [c = "red"]'),
    ("x [c = dark red]", 'x [c = "dark red"]'),
    ("x [due = 25/12/2024]", "x [due = 2024-12-25]"),
    ("x [due = 2024/3/4, n = 1]", "x [due = 2024-03-04, n = 1]"),
    ("x [site = example.com]", 'x [site = "example.com"]'),
]

IN_A_CONCEPT = [
    ("on(?a, ?b)", "must on(?a, ?b)"),
    ("should on(?a, ?b)", "must"),
    ("must-not on(?a, ?b)", "must not on(?a, ?b)"),
    ("must !on(?a, ?b)", "must not on(?a, ?b)"),
    ("must on(?a, ?b) and on(?b, ?c)", "must on(?a, ?b); must on(?b, ?c)"),
    ("must on(?a, ?b) or on(?b, ?a)", "must one of { on(?a, ?b); on(?b, ?a) }"),
    ("must ?a [c = red or blue]", "must ?a [c in red | blue]"),
    ("must ?a [c in {red, blue}]", "must ?a [c in red | blue]"),
    ("must ?a [h between 1 and 3]", "must ?a [h in 1..3]"),
    ("must ?a [h <> 3]", "must ?a [h != 3]"),
    ("must max ?p { ?x [h = ?p] } > 2", "must greatest ?p { ?x [h = ?p] } > 2"),
    ("must 2 < average ?p { ?x [h = ?p] }", "must 2 < mean ?p { ?x [h = ?p] }"),
    ("must ?x has the biggest size", "must ?x has the greatest size"),
    ("must ?x has least size", "must ?x has the least size"),
    ("must for all ?x: cube { on(?x, ?y) }", "must every ?x: cube { on(?x, ?y) }"),
    ("must exists ?x: cube", "must some ?x: cube"),
    ("must all ?c: card have same suit", "must all ?c: card have the same suit"),
    ("must all ?c: card have distinct rank", "must all ?c: card have different rank"),
    ("must exactly two ?x: cube", "must exactly 2 ?x: cube"),
    ("must sum weight < 10", "must sum ?w { ?x [weight = ?w] } < 10"),
    ("must ?x [limit > the total of weight]", "must ?x [limit > sum ?w { ?y [weight = ?w] }]"),
    ("must max x > min x", "must greatest ?x { ?y [x = ?x] } > least ?z { ?x0 [x = ?z] }"),
    ("must count egg >= 3", "must count ?e: egg >= 3"),
    ("must on*(?a, ?b)", "must on+(?a, ?b)"),
]

REPAIRS = [
    *TOP,
    *((f"positive a p {{ {text} }}", meant) for text, meant in IN_A_SCENE),
    *((f"concept a {{ {text} }}", meant) for text, meant in IN_A_CONCEPT),
]

ADVICE = [
    ("% a note", "a comment starts with '#'"),
    ("q(a) // a note", "a comment starts with '#'"),
    ("rule p(?x) if q(?x)\n  and r(?x)", "only after ',' or 'if'"),
    ("positive { x: brick }", "the concept's name comes next"),
    ("must on(?a, ?b)", "in the braces of a concept"),
    ("concept a { must at least 2 bricks }", "as in 'at least 2 ?x { ?x: brick }'"),
    ("concept a { must all bricks are red }", "as in 'every ?x: brick { on(?x, ?y) }'"),
    ("link supports", "needs no declaration"),
    ("positive a { x: brick or wedge }", "cannot leave a choice"),
    ("positive a { x [h > 3] }", "gives each value with '='"),
    ("positive a { x [h = ] }", "written '?'"),
    ("positive a { 3 eggs }", "as in '[eggs = 3]'"),
    ("positive a { x [due = 03/04/2024] }", "could be 2024-03-04 or 2024-04-03"),
    ("positive a { x [due = 03/04/24] }", "four digits for the year"),
    ("positive a { x }", "as in 'x: thing'"),
]


def errors(text):
    return [problem.message for problem in check_sources([Source("f", text)]) if not problem.is_warning]


@pytest.mark.parametrize(("text", "meant"), REPAIRS)
def test_the_spelling_is_given(text, meant):
    [message] = errors(text)
    assert message.endswith(f"did you mean '{meant}'?")


@pytest.mark.parametrize(("text", "advice"), ADVICE)
def test_the_slip_is_named(text, advice):
    [message] = errors(text)
    assert advice in message


@pytest.mark.parametrize("advice", rewrites._QUANTIFIERS.values())
def test_the_quantifiers_that_are_advised_can_be_read(advice):
    assert parse_goal(advice.split("'")[1])


def test_a_goal_is_repaired_as_a_goal():
    with pytest.raises(InputError, match=re.escape("did you mean 'on(?a, ?b), brick(?a)'?")):
        parse_goal("on(?a, ?b) and brick(?a)")


WORDS = "x y ?x 3 , : ( ) [ ] = == . and or is a not :- % $ ' - | 1,5 on rule if kind"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join))
def test_whatever_is_offered_can_be_read(text):
    for message in errors(text)[:1]:
        if "unknown keyword" not in message and (offered := re.search(r"did you mean '(.*)'\?$", message)):
            assert parser._first_fault(offered[1]) is None


def test_a_text_in_another_language_gets_few_trials(monkeypatch):
    trials, first_fault = [], parser._first_fault
    monkeypatch.setattr(parser, "_first_fault", lambda text: trials.append(text) or first_fault(text))
    assert len(errors("a and b and c and d and e and f and g = 1 2 3 @\n" * 500)) == 100
    assert 0 < len(trials) < 2 * _MAX_TRIALS_IN_A_TEXT
