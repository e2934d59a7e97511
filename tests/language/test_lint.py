"""Valid text that is probably a slip gets a warning at its place, marked `^` here. Sound text gets none."""

from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.language.typos import Speller, nearness

SLIPS = Path(__file__).parent / "slips"
EXAMPLES = Path(__file__).parents[2] / "examples"
FIRST = "positive a p { left, top: brick }; "


def scenes(*texts):
    return "; ".join(f"positive a {{ {text} }}" for text in texts)


WARNINGS = [
    (scenes("x, y: ^bricks", "x: brick"), "'brick'"),
    (scenes("x: box", "x: ^boxes"), "'box'"),
    (scenes("x, y: wedge", "x, y: ^wedeg"), "'wedge'"),
    (scenes("x: brick", "x: brick", "x: ^brock"), "'brick'"),
    (scenes("x: ^Brick", "x: Brick", *["x: brick"] * 3), "'brick'"),
    (scenes("^suports(x, y)", "suports(x, y)", *["supports(x, y)"] * 6), "'supports'"),
    (scenes("left_of(x, y)", "^lfet_of(x, y)"), "'left_of'"),
    (scenes("on_top(x, y)", "^on-top(x, y)"), "'on_top'"),
    (scenes("x [colour = red]", "x [^color = red]"), "'colour'"),
    (scenes("x [c = grey]", "x [c = ^gray]"), "'grey'"),
    (scenes("x [c = red]", "x [c = ^Red]"), "'red'"),
    (scenes("x [due = ^2024-02-30]", "x [due = 2024-02-03]"), "no such day"),
    (scenes("x [due = 2024-02-03]", "x [due = ^2024-2-4]"), "write 2024-02-04"),
    (scenes("x [c = green]", "x [c = ^gren]"), "'green'"),
    (scenes("x [c = green]", "x [c = green]") + "; rule r(?x) if ?x [c = ^geren]", "'green'"),
    ("positive arch p { x: wedge }; negative ^arches q { x: brick }", "'arch'"),
    (scenes("left, top: brick; on(^Left, top)"), "'left'"),
    (scenes("left, top: brick; on(left, ^tob)"), "'top'"),
    (scenes("left: brick; top: wedge; ^lfet [h = 3]"), "'left'"),
    (scenes("on(left, top); on(right, ^tpo)"), "'top'"),
    (scenes("x, y: brick; on(^X, y)"), "'x'"),
    (scenes("b1, b2: brick; on(b1, ^b3)"), "has no kind, unlike 'b2'"),
    (scenes("block1, block2: brick; on(^blok1, block2)"), "'block1'"),
    (FIRST + "negative a like p { ^tp: wedge }", "'top'"),
    (FIRST + "negative a like p { on(left, ^tpo) }", "'top'"),
    (FIRST + "negative a m like p { on(left, top) }; negative a like m { ^tops [h = 2] }", "'top'"),
    ("parent(alice, bob); parent(^alcie, carol); parent(alice, dan)", "'alice'"),
    ("parent(alice, bob); parent(bob, carol); positive g(^alise, carol)", "'alice'"),
    (scenes("x [h = ^75cm]", "x [h = 80]"), "write 75"),
    (scenes("x [h = ^2m]"), "write 2"),
    (scenes("x [t = ^30s]", "x [t = 45s]"), "write 30"),
    (scenes('x [p = ^"50%"]'), "write 50"),
    (scenes('x [h = ^"75"]', "x [h = 80]"), "in quotes"),
    (scenes("x [h = ^unknown]", "x [h = 80]"), "written '?'"),
    ("^brick: block; " + scenes("x: brick"), "'kind block: brick'"),
    (scenes("x: brick", "x: brick", "^brick: x"), "'x: brick'"),
    ("rule g(^Old, Young) if parent(Old, Mid), parent(Mid, Young)", "'?old', '?young', '?mid'"),
    ("rule p(?x) if q(^x)", "'?x'"),
    ("rule p(?x) if q(?x, ^Y)", "'?y'"),
    ("rule p(?x) if q(^?X)", "'?x'"),
    ("concept a { must on(^left, top) }", "'?left', '?top'"),
    ("concept a { must on(?top, ?b); must ?top: brick; must ^?tpo: red }", "'?top'"),
    ("concept ^a { must sum ?p > 3 }", "nothing in the braces of 'sum' gives '?p' a value"),
    ("rule ^r if not { greatest ?q { ?x [h = ?p] } > 2 }", "'greatest ?q { ?item [price = ?q] }'"),
    ("p(X) :^-", "Prolog"),
    ("rule p(?x) if q(?x), ^not(r(?x))", "'not p(?x)'"),
    ("positive a ^#1 { x: brick }", "starts a comment"),
    ("^positive a p; x: brick", "put them in braces"),
    ("positive ^first { x: brick }; negative second { x: wedge }", "write the concept before it"),
]

SOUND = [
    scenes("l1, l2, o3, c1: leg; on(l1, table); on(l2, o3)"),
    scenes("cat: animal; hat: toy; mat: rug; on(cat, mat); on(hat, cat)"),
    scenes("a: cat", "a: car", "a: cart", "a: horse", "a: house", "a: mouse", "a: black", "a: block", "a: clock"),
    scenes("leg_a, leg_b: leg; on(top, leg_a); on(top, leg_c)"),
    scenes("x [pos_x = 1, pos_y = 2, x_min = 1, y_min = 2, weight = 1]", "x [height = 1]", "x [height = 2]"),
    scenes("a, b: brick; on(a, floor)"),
    scenes("a: element_s; is_on(a, b)", "a: element_s; is_on(a, b)", "a: element_as; b: element_se; is_in(a, b)"),
    scenes("a [card = 10h]; b [card = 2s]; c [place = 1st]; d [place = 2nd]; e [net = 5g]; f [net = 4g]"),
    scenes("a [rank = 2]; b [rank = jack]; c [size = xs]; d [size = xl]; e [size = xxl]; f [g = Aa]; g [g = aa]"),
    scenes("a [name = anna]; b [name = anne]; c [name = maria]; d [name = marie]"),
    scenes("a [part = 2024-02-30]; b [part = 1000-20-30]"),
    "attribute paper: 80g, 120g; " + scenes("x [paper = 80g]", "x [paper = 120g]"),
    "parent(john, joan); parent(john, maria); parent(maria, mario); parent(ann, anna); parent(ann, daniela)",
    "mother(a, b); father(a, b); male(a); female(b); employer(a, b); employee(b, a); lives(a, b); loves(a, b)",
    "rule french(?x) if lives(?x, Paris); rule grade(?s, A) if score(?s, 90); rule sunny if sky(today, clear)",
    "on(x, y); rule p(x) if on(x, y)",
    "positive a p { cup: mug }; negative a like p { cap: hat }",
    "positive table p { x: slab }; positive stool p { x: disc }",
    "concept a { must inside+(?a, ?b); must inside(?b, ?c); must inside(?c, ?a) }",
    "concept a { must count ?x > 2; must sum ?n { ?x: box; ?n = count ?y { in(?y, ?x) } } > 3 }",
    "format 1; " + scenes("x: brick", "x: Brick"),
]


@pytest.mark.parametrize(("marked", "said"), WARNINGS)
def test_a_slip(marked, said):
    [warning] = cl.parse(marked.replace("^", "")).warnings
    assert said in warning.message
    assert warning.place.column == marked.index("^") + 1


@pytest.mark.parametrize("text", SOUND)
def test_sound_text(text):
    assert cl.parse(text).warnings == ()


def test_the_shipped_examples_are_sound():
    files = sorted(EXAMPLES.glob("*.concept"))
    assert files and [problem for file in files for problem in cl.check(file)] == []


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("andk", ["rule p(?x) if q(?x), r(?x)"]),
        ("case", ["brick"]),
        ("infix", ["supports(x, y)"]),
        ("isa", ["kind block: brick"]),
        ("ork", ["rule p(?x) if one of { q(?x); r(?x) }"]),
        ("pos", ["positive", "negative", "positive"]),
        ("prolog", ["?x"]),
        ("typo_like", ["top"]),
        ("typo_link", ["supports"]),
        ("typo_obj", ["left"]),
    ],
)
def test_a_file_with_a_slip(name, meant):
    problems = cl.check(SLIPS / f"{name}.concept")
    assert [problem.message.rpartition("did you mean ")[2] for problem in problems] == [f"'{it}'?" for it in meant]


def test_a_slip_is_found_in_a_long_lesson():
    lines = [f"positive a {{ left, top: brick [h = {n}]; supports(left, top) }}" for n in range(2000)]
    lines[700], lines[1500] = lines[700].replace("(left", "(lfet"), lines[1500].replace("supports", "suports")
    assert [warning.place.line for warning in cl.parse("\n".join(lines)).warnings] == [701, 1501]


def test_the_warnings_are_among_the_notes_of_the_model():
    data = cl.read(SLIPS / "units.concept")
    assert "write 75" in cl.learn(data).notes[0]


def test_the_warnings_go_with_a_failure():
    with pytest.raises(cl.NoAnswer) as raised:
        cl.learn(cl.read(SLIPS / "prolog.concept"))
    assert "did you mean '?x'?" in raised.value.__notes__[0]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.sets(st.text("abeisyA_1", min_size=1, max_size=6), max_size=12))
def test_the_speller_finds_what_comparing_every_pair_does(names):
    speller = Speller(names)
    for one, other in combinations(names, 2):
        assert speller.near(one).get(other, 0) == nearness(one, other) == nearness(other, one)
