"""Reading the files of Popper and Aleph."""

import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.bias import Bias
from conceptlearn.core.prolog_operators import OperatorTable
from conceptlearn.core.prolog_syntax import spell_term
from conceptlearn.core.terms import Compound, Fact
from conceptlearn.formats.prolog.fast_path import PrologFastPath
from conceptlearn.formats.prolog.reader import read_prolog
from conceptlearn.language import Source
from conceptlearn.language.prolog_parser import term_of

BK = "has_car(t1, c1). has_car(t2, c2).\nlong(c1). red(red).\ntype(c1, wagon). direction(t1, north).\n"
EXS = "% examples\npos(f(t1)).\n  neg(f(t2)).\n"
BIAS = """
max_vars(4). max_body(3). max_clauses(2). enable_recursion.
head_pred(f,1). body_pred(has_car,2). body_pred(long, 1).
type(f,(train,)). type(has_car, (train, car)). direction(has_car,(in,out)).
constant(red, colour).
body_pred(P,1):- constant(P,_).
type(P,(T,)):- constant(P,T).
:- clause(C),
   #count{V : var_type(C,V,train)} != 1.
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in ("bk.pl", BK), ("exs.pl", EXS), ("bias.pl", BIAS):
        Path(name).write_text(text)


def read(text, fast=True):
    return read_prolog([Source("x.pl", text)], fast=fast)


@pytest.mark.parametrize("paths", [*permutations(["bk.pl", "bias.pl", "exs.pl"]), ["."], [".", "bk.pl"]])
def test_poppers_files(paths):
    data = cl.read(paths)
    assert data.background.bias == Bias(
        heads=(("f", 1),),
        body=frozenset({("has_car", 2), ("long", 1), ("red", 1)}),
        types={("f", 1): ("train",), ("has_car", 2): ("train", "car"), ("red", 1): ("colour",)},
        inputs={("has_car", 2): frozenset({0})},
        constants={},
        single_types=frozenset({"train"}),
        max_vars=4,
        max_body=3,
        max_clauses=2,
        invention=False,
        can_declare_constants=False,
    )
    assert data.background == cl.read("bk.pl").background and len(data.background.world) == 6
    assert [(e.name, e.label, e.place.line, e.place.column) for e in data] == [
        ("f(t1)", True, 2, 1),
        ("f(t2)", False, 3, 3),
    ]
    assert not data.warnings


def test_one_file_may_hold_everything():
    data = read(BK + BIAS + EXS)
    assert data == cl.read(".") and data.background.bias == cl.read(".").background.bias


def test_other_constraints_get_one_note():
    more = ":- body_literal(C,long,_,(V,)), not head_var(C,V).\n:- body_size(_,1).\n#show size/1.\n{ extra(1..3) }.\n"
    (note,) = read(BIAS + more).warnings
    assert "and 3 more" in note.message and note.place.line == 10


def test_alephs_files():
    Path("t.b").write_text(
        ":- modeh(1, f(+train)). :- modeb(*, has_car(+train, -car)). :- modeb(1, unused(+car)).\n"
        ":- modeb(1, load(+car, #shape, -int)). :- modeb(1, load(+car, -shape, +int)).\n"
        ":- determination(f/1, has_car/2). :- determination(f/1, load/3). :- set(clauselength, 5). :- [bk].\n"
    )
    Path("t.f").write_text("f(t1).\n")
    Path("t.n").write_text("f(t2).\nf([a]).\n")
    data = cl.read("t.b", "t.f", "t.n")
    bias = data.background.bias
    assert (bias.body, bias.max_body, bias.recursion) == ({("has_car", 2), ("load", 3)}, 4, False)
    assert (bias.inputs["load", 3], bias.constants) == ({0}, {("load", 3): {1}})
    assert bias.types["load", 3] == ("car", "shape", "int")
    assert [example.label for example in data] == [True, False, False] and len(data.background.world) == 6


def test_alephs_sections():
    data = read(":- begin_in_pos. f(a). :- end_in_pos. g(a). :- begin_in_neg. f(b). :- end_in_neg.")
    assert data == cl.parse("g(a); positive f(a); negative f(b)")


def test_concept_files_stand_beside():
    Path("more.concept").write_text("kind car: long\nask f(t3)")
    data = cl.read("bk.pl", "more.concept", "exs.pl")
    assert len(data) == 3 and all(example.background is data.background for example in data)
    assert data.vocabulary.children == {"car": {"long"}}


TERMS = (
    r"""
1+2*3-4 ¦ 2^3^4 ¦ - 1 ¦ -1 ¦ -(1) ¦ - a ¦ 1 - -1 ¦ a-1 ¦ 3-(2) ¦ -(-(1)) ¦ 1.5e3 ¦ 2.5E-3 ¦ 0x1F ¦ 0b11 ¦ 0'a ¦ 0'\n
0''' ¦ 0'. ¦ 1_000 ¦ (a:-b,c;d->e) ¦ (a:-(b,c;d)) ¦ (\+a,b) ¦ \+ (a,b) ¦ \+ \+ a ¦ a=..b ¦ [a,b|c] ¦ [] ¦ [[1],[]] ¦ [-]
{a,b} ¦ f(+,-) ¦ f(a:-b) ¦ - = + ¦ 'it''s' ¦ 'a\x41\b' ¦ '\101\' ¦ '\u00e9' ¦ 'a. b' ¦ '%' ¦ "a""b" ¦ `ab` ¦ 'A'(b)
a/*c*/+b ¦ a:b:c ¦ 7 mod 2 ¦ (dynamic a/1, b/2) ¦ (a|b) ¦ - 2^2 ¦ -a^2 ¦ a:b/2 ¦ a likes b ¦ f(;) ¦ été ¦ a= \b
16'FF ¦ 2'101 ¦ 0'\u00e9
""".replace("\n", " ¦ ")
    .strip(" ¦")
    .split(" ¦ ")
)


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog (swipl) is not installed")
def test_terms_read_as_in_swi_prolog():
    opening = ":- encoding(utf8).\n:- op(700, xfx, likes).\n"
    text = opening + "".join(f"t({number}, {term}).\n" for number, term in enumerate(TERMS))
    ours = "".join(f"{spell_term(Compound('u', args))}.\n" for _, args in read(text).background.world)
    Path("t.pl").write_text(text + ours, encoding="utf-8")
    goal = "forall((t(N,A), \\+ (u(N,B), (A == B ; number(A), number(B), A =:= B))), (write(N), nl))"
    done = subprocess.run(["swipl", "-q", "-g", goal, "-t", "halt", "t.pl"], capture_output=True, text=True)
    assert ([TERMS[int(number)] for number in done.stdout.split()], done.stderr) == ([], "")


words = st.sampled_from(["a", "b_1", "aÉ", "7", "-2", "3.0", "0.5", "007", "1e3", "'A b'", "''", "' a'", "'.'", "')'"])
gaps = st.sampled_from(["", "", "", " ", "\n", " % c\n", " /* . */ "])


@st.composite
def clauses(draw):
    args = ",".join(draw(gaps) + word + draw(gaps) for word in draw(st.lists(words, min_size=1, max_size=3)))
    form = draw(
        st.sampled_from(["p({})", "q({})", "pos({})", "pos(f({}))", "neg(f({}))", "neg(g({}))", "type(p,({}))"])
    )
    return form.format(args) + draw(st.sampled_from([". ", ".\n", " .\r\n", ".%\n", ".\n\n\t"]))


@given(st.lists(clauses(), max_size=8).map("".join))
def test_plain_runs_read_as_the_grammar_does(text):
    fast, slow = read(text), read(text, fast=False)
    assert repr(fast.background.world) == repr(slow.background.world)
    assert [(e, e.place) for e in fast] == [(e, e.place) for e in slow]


@given(
    st.lists(st.sampled_from(["f(", "f(", "(", "[", "]", "[]", ")", ")", ",", ",)", ":-", " ", "a", "X", "_", "-1"]))
)
@example(["f(", "X", ",", "(a,)", ",", "[1, g([])]", ")", ":- ", "(a, b,)", ",", "c"])
def test_plain_clauses_read_as_the_grammar_does(pieces):
    text = "".join(pieces)
    for end in range(len(text) + 1):
        if found := PrologFastPath().clause(f"{text[:end]} .", 0):
            assert found == (term_of(text[:end], OperatorTable()), end + 2)


def test_long_runs():
    text = "".join(f"p({n}).\n" for n in range(2100)) + "".join(f"pos(f({n})).\n" for n in range(2100))
    data = read(text)
    assert data.background.world[-1] == Fact("p", (2099,))
    assert [example.place.line for example in data] == list(range(2101, 4201))


@given(st.lists(st.sampled_from([*"aX1()[]{},|'\"\\-;!%_", ". ", ":-", "\n", " ", "pos(", "0'", "/*", " is "])))
def test_any_text_is_read_or_refused(pieces):
    with suppress(cl.InputError):
        read("".join(pieces))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(a).\np(b)\np(c).", "3:1: expected an operator, a comma or a full stop"),
        ("p(a).\np(b)", "2:5: expected a full stop"),
        ("p(a, b.\n", "1:7: the clause ends here, but a bracket is still open"),
        ("p(a,,b).", "1:5: unexpected ','"),
        ("p('a).", "1:3: this quote is never closed"),
        ("p(a). /* b", "1:7: this comment is never closed"),
        (r"p('\q').", "1:3: unknown escape"),
        ("Parent(a).", "1:1: Parent is a variable"),
        ("p(a = b = c).", "1:9: '=' cannot follow"),
        ("p(1e999).", "1:3: this number is too large"),
        ("p(8'9).", "1:3: 9 is not a number in base 8"),
        (":- if(a).\np(b).\n:- endif.", "2:1: `:- if` is not run"),
        ("p(a), p(b).", "1:1: a comma joins"),
        ("pos(f(X)).", "1:1: this is no example"),
        ("head_pred(f,1).\nmax_vars(many).", "2:1: max_vars takes a whole number"),
        (f"p({'f(' * 2000}a{')' * 2000}).", "1:1: this clause is nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_give_their_place(text, message):
    with pytest.raises(cl.InputError) as caught:
        read(text)
    assert str(caught.value).startswith(f"x.pl:{message}")


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("odd(X), long(X) => red(X).", "written with `=>`"),
        (":- forall(long(X), assertz(odd(X))).", "a directive changes it"),
        (":- table odd(max). odd(X) :- long(X).", "its table has modes"),
        ("odd(X) :- findall(Y, short(Y), X).", "short/1, which no file defines"),
        ("odd(X) :- long(X), assertz(red(X)).", "assertz/1, a built-in of SWI-Prolog that conceptlearn does not run"),
        ("odd(X) :- random_member(X, [a]).", "random_member/2, a built-in"),
        ("odd(X) :- long(X), !. :- table odd/1.", "it is tabled, and its goals must run in order"),
        (r"odd(X) :- long(X), \+ even(X). :- table odd/1.", "negation through recursion"),
        (f"odd({'a-' * 201}a).", "more than 200"),
    ],
    ids=lambda text: text[:20],
)
def test_a_rule_that_cannot_run_is_an_error_only_if_needed(rule, why):
    Path("rules.pl").write_text(f"even(X) :- odd(X).\n{rule}\nfine(X) :- long(X).\n")
    data = cl.read(".", "rules.pl")
    assert [rule.name for rule in data.background.rules] == ["fine"]
    assert [why in warning.message for warning in data.warnings] == [True]
    with pytest.raises(cl.InputError, match="the model needs even/1"):
        cl.load(cl.parse("rule f(?t) if has_car(?t, ?c), even(?c)")).predict(data)
    Path("bias.pl").write_text(f"{BIAS}body_pred(even,1).")
    with pytest.raises(cl.InputError, match=f"rules.pl:2:1: the rule for odd/1 .*{why}.*the bias needs even/1"):
        cl.read(".", "rules.pl")


def test_directives_that_change_what_is_read():
    Path("more.pl").write_text("user:p(a). m:p(b) :- true.")
    text = ':- use_module(more). :- if(a). :- b. :- endif. :- set_prolog_flag(double_quotes, codes). p("a").'
    assert read("p('a\\\n  b').") == read("p(ab).")
    assert str(read(text)) == str(read("p(a). p(b) :- true. p([97])."))


def test_plain_files_build_no_grammar():
    Path("bk.pl").write_text(f":- style_check(-discontiguous).\n{BK}p(f(1), [a, []]).")
    check = "import sys, conceptlearn; conceptlearn.read('.'); sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Y = Y, \+ has_car(X, Y)", [False, False]),
        (r"dif(Y, c1), has_car(X, Y)", [False, True]),
        (r"Y = Z, has_car(X, Y), \+ long(Z)", [False, True]),
        (r"g(Y, c1) = g(Z, W), has_car(X, Z), Y \== W", [False, True]),
        (r"(has_car(X, Y) -> true ; fail), \+ long(Y)", [False, True]),
    ],
)
def test_a_variable_has_a_value_just_when_it_has_in_prolog(body, expected):
    data = read(f"{BK}{EXS}odd(X) :- {body}.")
    assert cl.load(cl.parse("rule f(?t) if odd(?t)")).predict(data).tolist() == expected
