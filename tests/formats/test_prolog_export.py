"""SWI-Prolog gives the model's answers from an export, and its own from rules that were read."""

import random
import shutil
import subprocess
from dataclasses import replace
from itertools import product

import pytest

import conceptlearn as cl
from conceptlearn.cli import run
from conceptlearn.core.prolog_syntax import spell_term
from conceptlearn.core.terms import Compound
from tests.logic.strategies import CONSTANTS, DERIVED, random_scene

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog (swipl) is not installed")

WORLD = """
parent(ann, bob). parent(bob, cy). parent(cy, ann). parent(ann, 'Zoë'). parent(bob, bob).
age(ann, 60). age(bob, 30.0). age(cy, 7.5). age('Zoë', young).
doctor(bob). nurse('Zoë'). eyes(ann, red). eyes(cy, blue). 'is a'(cy, "text"). succ(ann, cy). table(cy, (dynamic)).
"""
PEOPLE = ["ann", "bob", "cy", "Zoë"]


def called(name, args):
    return spell_term(Compound(name, args) if args else name)


def swipl(folder, texts, goals):
    """Whether each goal holds, with the texts loaded in order. Any warning fails the test."""
    asking = "".join(f":- ({goal} -> write(1) ; write(0)).\n" for goal in goals)
    names = []
    for number, text in enumerate([*texts, asking]):
        (folder / f"{number}.pl").write_text(f":- encoding(utf8).\n{text}", encoding="utf-8")
        names.append(f"{number}.pl")
    command = ["swipl", "-q", "-f", "none", "-g", "halt", *names]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60, stdin=subprocess.DEVNULL)
    assert done.stderr == "", "\n".join(texts)
    return [digit == "1" for digit in done.stdout]


def predictions(model, background, questions):
    return model.predict([cl.Example(name, args=args, background=background) for name, args in questions]).tolist()


@needs_swipl
@pytest.mark.parametrize(
    "text",
    [
        "rule f(?x, ?y) if f(?x, ?z), parent(?z, ?y)\nrule f(?x, ?y) if parent(?x, ?y), ?x != ?y",
        "rule f(?x, ?y) if ?a < ?b, age(?x, ?a), age(?y, ?b)",
        "rule f(?x, ?y) if age(?x, 30), ?y [age in 7..30]",
        "rule f(?x, ?y) if age(?x, ?a), ?x [age > 0], ?b = ?a / 2, age(?y, ?b)",
        "rule f(?x, ?y) if age(?x, ?a), ?x [age > 0], ?a % 2 = 1.5, not parent(?y, ?x), not missing(?y)",
        "rule f(?x, ?y) if at least 2 ?c { parent(?x, ?c) }, at most 1 ?x { parent(?x, ?y) }",
        "rule f(?x, ?y) if not { parent(?x, ?c); not ?c: doctor }, not { parent(?y, ?d); ?d: nurse }",
        "kind medic: doctor, nurse; kind warm: red, pink\nrule f(?x, ?y) if ?x: medic, ?y [eyes = warm]",
        "link parent: symmetric\nrule f(?x, ?y) if parent(?x, ?y)",
        "link parent: transitive\nrule f(?x, ?y) if not parent(?x, ?y)",
        'rule f(?x, ?y) if "is a"(?x, ?é), succ(?y, ?x), table(?x, ?t), ?t = dynamic, ?y != "Zoë"',
        "rule doctor(?x) if nurse(?x)\ndoctor(ann)\nrule f(?x, ?y) if doctor(?x), not doctor(?y)",
        "format 1\nlearned f by rules\nlearned rule f(?x, ?y) if f_1(?x, ?z), f_1(?z, ?y)\n"
        "learned rule f_1(?x, ?y) if parent(?x, ?y), not doctor(?y)",
        "concept f(?x, ?y) { must parent(?x, ?z); must parent(?z, ?y); usually ?z: doctor }",
        "concept f(?x, ?y) { must parent(?x, ?z); must one of { ?z: doctor; parent(?z, ?y) }; must not ?y: nurse }",
        "concept f(?x, ?y) { must parent(?x, ?y); usually ?y: doctor else guess no }\n"
        "concept f(?x, ?y) { must ?x: nurse }",
    ],
)
def test_an_export_answers_as_its_model(text, tmp_path):
    (tmp_path / "bk.pl").write_text(WORLD, encoding="utf-8")
    model = cl.load(cl.parse(text))
    questions = [("f", pair) for pair in product(PEOPLE, repeat=2)]
    expected = predictions(model, cl.read(tmp_path / "bk.pl").background, questions)
    assert any(expected) and not all(expected)
    program, goals = cl.export(model, to="prolog"), [called(*question) for question in questions]
    assert swipl(tmp_path, [WORLD, program], goals) == expected
    assert swipl(tmp_path, [program, WORLD], goals) == expected


def compare_random_theory(seed, folder):
    """Whether the theory could be exported."""
    background = random_scene(random.Random(seed), unknowns=False).background
    if not background.rules:
        return False
    model = cl.load(cl.Dataset(background=replace(background, world=())))
    try:
        program = cl.export(model, to="prolog")
    except cl.InputError:
        return False
    sorts = {name: [CONSTANTS[sort] for sort in DERIVED[name]] for name in model.concepts}
    questions = [(name, args) for name in sorts for args in product(*sorts[name])]
    facts = "".join(sorted(f"{called(*fact)}.\n" for fact in background.world))
    answers = swipl(folder, [facts, program][:: (-1) ** seed], [called(*question) for question in questions])
    expected = predictions(model, background, questions)
    assert [q for q, a, b in zip(questions, answers, expected, strict=True) if a != b] == [], f"{background}\n{program}"
    return True


@needs_swipl
def test_random_theories(tmp_path):
    assert sum(compare_random_theory(seed, tmp_path) for seed in range(30)) >= 10


@needs_swipl
@pytest.mark.parametrize(
    "rules",
    [
        r"f(X, Y) :- \+ eyes(X, Z), \+ parent(Y, Z). f(X, X) :- \+ nurse(Z), doctor(Z).",
        r"f(X, Y) :- parent(X, _), parent(_, Y), X \= Y, !.",
        r"f(X, Y) :- age(X, A), age(Y, B), number(A), number(B), C is abs(A - B) * 2, C >= max(50, -A).",
        r"f(X, Y) :- (doctor(X) ; nurse(X) ; eyes(X, blue)), member(Y, [ann, cy]).",
        r"f(X, Y) :- (parent(X, Y) -> doctor(X) ; nurse(Y) -> true ; X == Y).",
        r"kin([ann, bob]). kin([cy]). f(X, Y) :- kin(L), member(X, L), \+ memberchk(Y, L), length(L, 2).",
        r"first([H|_], H). f(X, Y) :- first([X, a], Y).",
        r"le(X, Y) :- var(Y), !, X = Y. le(X, X). f(X, Y) :- le(X, Y).",
        r"n(ann, 0). n(bob, 1). n(cy, 2). f(X, Y) :- n(X, A), succ(B, A), succ(B, C), succ(C, D), n(Y, D).",
        r"f(X, _) :- doctor(X), !, fail. f(X, Y) :- parent(X, Y), !. f(cy, cy). f(bob, cy).",
        r"size(A, low) :- A < 10, !. size(A, mid) :- A < 40, !. size(_, top). n(ann, 60). n(bob, 30). n(cy, 7)."
        r" f(X, Y) :- n(X, A), n(Y, B), size(A, S), size(B, T), S \== T.",
        r"fact(0, 1) :- !. fact(N, F) :- M is N - 1, fact(M, G), F is N * G. n(ann, 3). n(bob, 0)."
        r" f(X, Y) :- n(X, A), fact(A, F), F > 5, once(eyes(Y, C)), C \= red.",
        r"n(ann, '2020-01-01'). n(bob, 1). f(X, Y) :- n(X, A), number(A), Z \== Y, \+ Y == Z.",
        r"f(X, Y) :- forall(parent(X, Z), parent(Z, Y)).",
        r"n(ann, -7). n(bob, 7). f(X, Y) :- n(X, A), n(Y, B), A // 2 + B div 2 + A mod 3 =:= 2.",
        r"f(X, Y) :- not(var(X)), nonvar(Y), age(X, A), integer(A), A > 40, g(Y) \= g(ann), Y \= h(_).",
    ],
)
def test_rules_are_read_as_prolog_runs_them(rules, tmp_path):
    text = f":- style_check(-singleton), style_check(-no_effect).\n{WORLD}{rules}"
    text = text.replace("succ(ann, cy).", "")
    (tmp_path / "bk.pl").write_text(text, encoding="utf-8")
    data = cl.read(tmp_path / "bk.pl")
    questions = [("f", pair) for pair in product(PEOPLE, repeat=2)]
    expected = swipl(tmp_path, [text], [called(*question) for question in questions])
    assert any(expected) and not all(expected)
    assert predictions(cl.load(data), data.background, questions) == expected


@needs_swipl
def test_prolog_rules_stay_in_their_own_file(tmp_path, capsys):
    text = f"{WORLD}team([bob, cy]).\nin_team(X) :- team(L), member(X, L).\n"
    (tmp_path / "bk.pl").write_text(text, encoding="utf-8")
    (tmp_path / "f.concept").write_text("rule f(?x) if parent(?x, ?y), in_team(?y)")
    model = cl.load(cl.read(tmp_path / "bk.pl", tmp_path / "f.concept"))
    assert "member" not in cl.export(model, to="prolog")
    model.save(tmp_path / "model.concept")
    assert run(["export", str(tmp_path / "model.concept"), "--to", "prolog"]) == 0
    goals = [called("f", (person,)) for person in PEOPLE]
    assert swipl(tmp_path, [text, capsys.readouterr().out], goals) == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("concept arch { must on(?a, ?b) }", "whole scene"),
        ("concept f(?x) { must on(?a, ?b) }", "no link ties"),
        ("rule f() if [sky = sunny]", "the example itself"),
        ("rule f(?x) if p(?x), not q(?x, ?y), not r(?y)", r"no link gives \?y a value"),
        ("rule f(?x) if p(?x), every ?y { q(?x, ?y) }", r"no link gives \?y a value"),
        ("rule f(?x) if length(?x, 2)", "length/2 .* reserves"),
        ("rule f(?x) if at least 2 ?y { p(?x, ?y); f(?y) }", "counts its own results"),
        ("rule f(?x) if p(?x, ?y)\na [p = ?]", "no unknown value"),
    ],
)
def test_what_cannot_be_said_is_refused(text, reason):
    model = cl.load(cl.parse(text))
    with pytest.raises(cl.InputError, match=reason):
        cl.export(model, to="prolog")


def test_an_unknown_language_is_refused():
    with pytest.raises(cl.InputError, match="did you mean 'prolog'"):
        cl.export(cl.Model(), to="prolg")


@needs_swipl
@pytest.mark.parametrize(
    "body",
    [
        "at(?x, ?a), at(?y, ?b), ?a < ?b",
        "at(?x, ?a), at(?y, ?b), ?a >= ?b",
        "at(?x, ?a), at(?y, ?b), ?a < 2020-01-05, not { 2020-01-05 <= ?b }",
        "?x [at in 1950-01-01..2020-01-05], ?y [at > 3]",
    ],
)
def test_an_export_orders_dates_as_its_model(body, tmp_path):
    days = ["2020-01-05", "1931-12-31", "0800-03-01", "2020-02-30", "2020-13-01", "2020-1-5", "20200105", "2020-W02"]
    times = [f"2020-01-05T{time}" for time in ("00:00", "10:30", "10:30:00", "10:30:00.25", "10:30:00Z", "25:00")]
    values = [*(f"'{text}'" for text in (*days, *times)), '"2021-01-01"', "3", "4.5", "soon", "f(1)"]
    world = "".join(f"at(o{n}, {value}).\n" for n, value in enumerate(values))
    (tmp_path / "bk.pl").write_text(world)
    model = cl.load(cl.parse(f"rule f(?x, ?y) if {body}"))
    questions = [("f", pair) for pair in product([f"o{n}" for n in range(len(values))], repeat=2)]
    expected = predictions(model, cl.read(tmp_path / "bk.pl").background, questions)
    assert any(expected)
    assert swipl(tmp_path, [world, model.export("prolog")], [called(*one) for one in questions]) == expected
