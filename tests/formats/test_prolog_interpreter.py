"""A Prolog program answers as it does in SWI-Prolog, in every calling mode, and after saving."""

import random
import shutil
import subprocess
from functools import cache
from itertools import product
from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn.cli import run
from conceptlearn.core.prolog_operators import OperatorTable
from conceptlearn.core.prolog_syntax import spell_term
from conceptlearn.core.terms import Compound, Variable, spell
from conceptlearn.formats.prolog.reader import read_prolog
from conceptlearn.language import Source
from conceptlearn.language.prolog_parser import term_of
from conceptlearn.logic import prover
from conceptlearn.logic.prolog import interpreter

FAULTS = Path(__file__).parents[1] / "faults"
PROGRAMS = Path(__file__).with_name("prolog_programs.pl")
NODES, STUDENTS = ["a", "b", "c", "d"], ["s1", "s2", "s3", "s4"]

needs_swipl = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog (swipl) is not installed")


def read(text):
    return read_prolog([Source("x.pl", text)])


def swipl(paths, goals, folder):
    """The set of instances of each goal, in which `_` stands for any variable."""
    show = "numbervars(G, 0, _, [singletons(true)]), write_term(G, [quoted(true), ignore_ops(true), numbervars(true)])"
    asking = "".join(f":- forall((G = {spell_term(goal)}, G), ({show}, nl)), writeln('%').\n" for goal in goals)
    (folder / "ask.pl").write_text(f":- style_check(-singleton).\n{asking}")
    command = ["swipl", "-q", "-f", "none", "-g", "halt", *paths, folder / "ask.pl"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, stdin=subprocess.DEVNULL)
    assert done.stderr == ""
    blocks = done.stdout.split("%\n")[:-1]
    return [{blanked(term_of(line, OperatorTable())) for line in block.splitlines()} for block in blocks]


def blanked(term):
    if isinstance(term, Compound):
        return Compound(term.functor, tuple(map(blanked, term.args)))
    return "_" if isinstance(term, Variable) else term


def ours(data, goal):
    answers = cl.query(data, spell(goal))
    rows = (tuple(found[arg.name] if isinstance(arg, Variable) else arg for arg in goal.args) for found in answers)
    return {blanked(Compound(goal.functor, row)) for row in rows}


def in_every_mode(name, *sorts):
    return [Compound(name, args) for args in product(*([Variable(f"V{at}"), *its] for at, its in enumerate(sorts)))]


def differences(data, goals, expected):
    pairs = ((ours(data, goal), theirs) for goal, theirs in zip(goals, expected, strict=True))
    return [(sorted(map(spell_term, a - b)), sorted(map(spell_term, b - a))) for a, b in pairs if a != b]


@cache
def programs():
    return cl.read(PROGRAMS)


@needs_swipl
def test_the_built_ins(tmp_path):
    data = programs()
    assert not data.warnings
    names = {rule.head[0] for rule in data.background.rules if rule.name == "t"}
    goals = [Compound("t", (name, Variable("X"))) for name in sorted(names)]
    expected = swipl([PROGRAMS], goals, tmp_path)
    assert all(expected) and differences(data, goals, expected) == []

    cl.load(data).save(tmp_path / "saved.concept")
    saved = cl.read(tmp_path / "saved.concept", PROGRAMS)
    assert set(cl.read(tmp_path / "saved.concept").background.rules) == set(data.background.rules)
    assert differences(saved, goals[:5], expected[:5]) == [] and cl.check([tmp_path / "saved.concept"]) == []


@needs_swipl
def test_every_calling_mode(tmp_path):
    goals = [*in_every_mode("grade", STUDENTS, NODES[:3]), *in_every_mode("passes", STUDENTS, NODES[:3])]
    goals += in_every_mode("fails", STUDENTS)
    for name in "no_edge", "leaf", "local", "called", "wins":
        goals += in_every_mode(name, NODES)
    for name in "first_edge", "differ", "same", "soft", "bracketed", "twice", "before", "unbound", "path":
        goals += in_every_mode(name, NODES[:2], NODES[1:])
    goals += in_every_mode("kind", NODES, ["inner", "outer"])
    assert differences(programs(), goals, swipl([PROGRAMS], goals, tmp_path)) == []


def random_program(seed):
    """Predicates p0, p1, ... of two arguments, each of which calls only those before it."""
    rng = random.Random(seed)

    def term():
        return rng.choice("XXXYYYZZWab")

    def goal(level, depth):
        call = f"{rng.choice(['e', 'e', *(f'p{n}' for n in range(level))])}({term()}, {term()})"
        forms = [call] * 9 + [f"{term()} {rng.choice(['=', '=', '==', chr(92) + '='])} {term()}"] * 2
        forms += [rng.choice(["!", f"var({term()})", f"member({term()}, [a, c])"])]
        if not depth:
            return rng.choice(forms)
        a, b, c = (goal(level, depth - 1) for _ in range(3))
        rare = [f"once({a})", f"findall(x, {a}, [_, _|_])", f"forall({a}, {b})", f"({a} -> {b})"]
        return rng.choice([*forms, f"\\+ {a}", f"({a} ; {b})", f"({a} -> {b} ; {c})", rng.choice(rare)])

    lines = [f"e({rng.choice('abc')}, {rng.choice('abc')})." for _ in range(5)]
    for level in range(4):
        for _ in range(rng.randint(1, 3)):
            body = ", ".join(goal(level, 1) for _ in range(rng.randint(0, 3)))
            lines.append(f"p{level}({term()}, {term()}){body and ' :- '}{body}.")
    return "\n".join([":- style_check(-singleton), style_check(-no_effect), style_check(-var_branches).", *lines, ""])


def compare_random_program(seed, folder):
    (folder / "p.pl").write_text(text := random_program(seed))
    goals = [goal for level in range(4) for goal in in_every_mode(f"p{level}", "ab", "ac")]
    assert differences(read(text), goals, swipl([folder / "p.pl"], goals, folder)) == [], text


@needs_swipl
@pytest.mark.parametrize("seed", range(8))
def test_random_programs(seed, tmp_path):
    compare_random_program(seed, tmp_path)


def test_pure_clauses_stay_ordinary_rules():
    rules = {rule.name: str(rule) for rule in reversed(programs().background.rules)}
    assert rules["leaf"] == "rule leaf(?X) if edge(?_1, ?X), not edge(?X, ?_3)"


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("grade(s1, ?g)", "?g = a\n"),
        ("grade(s1, c)", "yes\n"),
        ("grade(s1, ?g), ?g = c", "no\n"),
        ("?g = c, grade(s1, ?g)", "?g = c\n"),
        ("grade(?s, a), score(?s, ?x)", "?s = s1, ?x = 95\n"),
        ("score(?s, ?x), grade(?s, a)", "?s = s1, ?x = 95\n?s = s4, ?x = 92\n"),
    ],
)
def test_a_query_runs_in_its_order(goal, expected, capsys):
    run(["query", str(FAULTS / "prolog/cut.pl"), "--goal", goal])
    assert capsys.readouterr().out == expected


def test_an_answer_that_holds_only_for_an_open_call_has_a_proof():
    assert [str(proof) for proof in cl.query(programs(), "unbound(?x, ?y)").why(0)] == ["unbound(a, b)"]


def test_the_built_ins_of_the_faults_page():
    data = cl.read(FAULTS / "prolog/builtins.pl")
    found = {name: [answer["x"] for answer in cl.query(data, f"{name}(?x)")] for name in "qrstu"}
    assert found == {"q": ["a"], "r": ["a", "b"], "s": [1, 2, 3], "t": [2], "u": ["a"]}


@pytest.mark.parametrize(
    ("paths", "rule", "rest"),
    [
        ("rules/findall/count.pl rules/findall/facts.pl", "happy(?a) if kind_count(?a, ?b), ?b >= 3", "exs test"),
        ("prolog/eq.b", 't(?a) if "A = [B | C]"(?a, ?b, ?c), ?b: zero', ""),
    ],
)
def test_a_model_that_uses_built_ins_is_saved_loaded_and_exported(paths, rule, rest, tmp_path):
    paths = [FAULTS / path for path in paths.split()]
    own = [FAULTS / "prolog/eq.f", FAULTS / "prolog/eq.n"]
    train, test = [[FAULTS / f"rules/findall/{name}.pl"] for name in rest.split()] or [own, own]
    cl.learn(cl.read(*paths, *train)).save(tmp_path / "m.concept")
    model, data = cl.load(tmp_path / "m.concept"), cl.read(*paths, *test)
    assert str(model).startswith(f"rule {rule} (")
    assert [verdict.prediction for verdict in model.classify_all(data)] == (labels := [e.label for e in data])
    if shutil.which("swipl"):
        (tmp_path / "m.pl").write_text(model.export("prolog"))
        (tmp_path / "bk.pl").write_text("".join(map(Path.read_text, paths)) if rest else "zero(0).")
        (tmp_path / "quiet.pl").write_text(":- style_check(-discontiguous).\n:- include(bk).\n")
        goals = [Compound(e.concept, e.args) for e in data]
        assert list(map(bool, swipl([tmp_path / "m.pl", tmp_path / "quiet.pl"], goals, tmp_path))) == labels


def test_a_bias_may_name_a_built_in():
    examples = "".join(f"{'pos' if b == a + 1 else 'neg'}(f({a},{b})). " for a in range(6) for b in range(6))
    model = cl.learn(read(f"head_pred(f,2). body_pred(succ,2). {examples}"))
    assert str(model).startswith("rule f(?a, ?b) if succ(?a, ?b)") and "succ/2" not in model.export("prolog")


def test_a_program_may_define_a_library_predicate():
    data = read("last(a, b). member(x, y). f(X) :- last(X, _), !. g(X) :- member(X, [a]). h(X) :- memberchk(X, [a]).")
    assert [len(cl.query(data, f"{name}(?x)")) for name in "fgh"] == [1, 0, 1]


def test_a_procedure_sees_concept_rules_and_scenes(tmp_path):
    (tmp_path / "n.pl").write_text("n(X, N) :- aggregate_all(count, (above(X, Y), block(Y)), N).")
    (tmp_path / "w.concept").write_text(
        "link above: transitive; kind block: cube\npositive t { above(a, b); above(b, c); b, c: cube }"
    )
    assert {"n": 2} in list(cl.query(cl.read(tmp_path / "n.pl", tmp_path / "w.concept"), "n(a, ?n)"))


def test_long_lists_and_deep_recursion():
    facts = "".join(f"next({n}, {n + 1}).\n" for n in range(20_000))
    rules = """
    depth(X, D) :- next(X, Y), !, depth(Y, E), D is E + 1.
    depth(_, 0).
    total(S) :- findall(X, next(X, _), L), reverse(L, R), msort(R, L), sum_list(R, S).
    """
    data = read(facts + rules)
    assert list(cl.query(data, "depth(0, ?d), total(?s)")) == [{"d": 20_000, "s": 199_990_000}]


@pytest.mark.parametrize(
    ("clauses", "message"),
    [
        ("f(X) :- f(X), !.", "limit of 1,000 unfinished calls"),
        ("f(X) :- between(1, inf, X), X < 0.", "limit of 5,000 inferences"),
        ("f(X) :- X > 1, !.", "a variable has no value where a number is needed, in >/2"),
        ("f(X) :- X is a + 1, !.", "a is not a number"),
        ("f(X) :- X is random(5).", r"random\(...\) is not a function that conceptlearn runs"),
        ("f(X) :- G = shell(X), G.", "shell/1, which has no clause and is not a built-in that runs here"),
        ("f(X) :- dif(X, a), !.", "delays no goal"),
        ("f(X) :- numlist(1, 300, X).", "over 200"),
    ],
)
def test_what_cannot_be_answered_is_an_error_and_never_no(clauses, message, monkeypatch):
    monkeypatch.setattr(interpreter, "MAX_PENDING", 1000)
    monkeypatch.setattr(prover, "MAX_INFERENCES", 5000)
    with pytest.raises(cl.InputError, match=f"x.pl:1:1: .*{message}"):
        cl.query(read(clauses), "f(?x)")


def test_sml_benchs_lists_of_examples(tmp_path):
    data = cl.read(*(FAULTS / "prolog/sml" / name for name in ("bk.pl", "pos.pl", "neg.pl")))
    assert [(e.name, e.label) for e in data] == [("bird(tit)", True), ("bird(owl)", True), ("bird(cod)", False)]
    (tmp_path / "pos.pl").write_text("pos(dog, noun).")
    (tmp_path / "exs.pl").write_text("pos(f(dog)).")
    data = cl.read(tmp_path / "pos.pl", tmp_path / "exs.pl")
    assert (len(data), len(data.background.world)) == (1, 1)


def test_a_first_line_that_starts_with_a_hash_is_skipped():
    assert [example.name for example in cl.read(FAULTS / "prolog/hash_line.pl")] == ["f(a)"]


AGES = "".join(f"age(p{n}, {n * 37 % 90}). " for n in range(200))


def test_a_learner_sees_what_a_ground_call_of_a_procedure_gives():
    grades = "grade(S,a) :- age(S,X), X >= 60, !. grade(S,b) :- age(S,X), X >= 30, !. grade(_,c). "
    modes = ":- modeh(1,f(+p)). :- modeb(1,grade(+p,#g)). "
    data = read(
        AGES + grades + modes + "".join(f"{'pos' if n * 37 % 90 >= 30 else 'neg'}(f(p{n})). " for n in range(30))
    )
    assert str(cl.learn(data)).startswith("rule f(?a) if grade(?a, b)")


def test_a_procedure_with_too_many_pairs_is_tried_near_the_examples():
    older = "older(X,Y) :- age(X,A), age(Y,B), A > B, !. head_pred(f,2). body_pred(older,2). direction(older,(in,in)). "
    signs = ["pos" if n * 37 % 90 > (n + 50) * 37 % 90 else "neg" for n in range(40)]
    data = read(AGES + older + "".join(f"{sign}(f(p{n},p{n + 50})). " for n, sign in enumerate(signs)))
    assert str(cl.learn(data)).startswith("rule f(?a, ?b) if older(?a, ?b)")


def test_a_fact_may_hold_an_expression():
    assert list(cl.query(read("cost(a, 2 * 3). cost(b, 4). dear(X) :- cost(X, C), C > 5."), "dear(?x)")) == [{"x": "a"}]
