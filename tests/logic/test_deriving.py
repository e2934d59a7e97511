from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

import conceptlearn as cl
from conceptlearn.core.terms import IT, UNKNOWN, Fact
from conceptlearn.logic import rowset, semi_naive
from conceptlearn.logic.indexing import indexed
from tests.logic import naive, strategies


def facts_of(index, scene, possibly):
    found = set()
    for name, sorts in strategies.DERIVED.items():
        relation = index.relation(name, len(sorts), possibly)
        rows = np.flatnonzero(np.isin(relation.scenes, [-1, scene]))
        columns = [index.terms(column[rows]) for column in relation.columns]
        found |= {Fact(name, args) for args in (zip(*columns, strict=True) if columns else [()] * len(rows))}
    return found


def assert_derives_as_the_naive_engine(example):
    examples = [example, replace(example, facts=example.facts[::2]), replace(example, facts=())]
    index = indexed(examples, example.background)
    for scene, one in enumerate(examples):
        certain, possible = (
            {fact for fact in naive.derived(one.background, one, mode) if fact.link in strategies.DERIVED}
            for mode in (False, True)
        )
        assert facts_of(index, scene, False) == {fact for fact in certain if UNKNOWN not in fact.args}
        found = facts_of(index, scene, True)
        assert all(any(covers(wide, fact) for wide in found) for fact in possible)
        assert all(any(covers(wide, fact) for wide in possible) for fact in found)


def covers(wide, fact):
    return wide.link == fact.link and all(a in (b, UNKNOWN) for a, b in zip(wide.args, fact.args, strict=True))


@settings(max_examples=150)
@given(strategies.scenes())
def test_bottom_up_agrees_with_the_naive_engine(example):
    assert_derives_as_the_naive_engine(example)


@pytest.mark.parametrize("limit", ["_MAX_FLAGS", "_MAX_KEYS"])
@settings(max_examples=20)
@given(strategies.scenes())
def test_rows_are_told_apart_without_flags_too(limit, example):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rowset, limit, 0)
        assert_derives_as_the_naive_engine(example)


@settings(max_examples=100)
@given(strategies.scenes())
def test_the_prover_may_finish_a_recursion(example):
    known = tuple(fact for fact in (*example.background.world, *example.facts) if UNKNOWN not in fact.args)
    world = replace(example.background, world=tuple(fact for fact in known if IT not in fact.args))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ("MIN_DEEP_ROUNDS", 0), ("_ROUNDS_A_RULE", 0), ("_FEW_ROWS", 1000):
            patch.setattr(semi_naive, name, value)
        assert_derives_as_the_naive_engine(replace(example, facts=(), background=world))


def test_a_deep_recursion_does_not_take_a_round_for_each_fact(monkeypatch):
    rounds, run = [], semi_naive.Fixpoint._round
    monkeypatch.setattr(semi_naive.Fixpoint, "_round", lambda *arguments: rounds.append(1) or run(*arguments))
    chain = "".join(f"e(n{n}, n{n + 1})\n" for n in range(3000))
    data = cl.parse(chain + "d(n0, 0); rule d(?b, ?m) if d(?a, ?n), e(?a, ?b), ?m = ?n + 1")
    assert {answer["x"]: answer["n"] for answer in cl.query(data, "d(?x, ?n)")} == {f"n{n}": n for n in range(3001)}
    assert len(rounds) < 500


def answers(text):
    data = cl.parse(text)
    return [verdict.answer for verdict in cl.load(data).classify_all(data)]


def test_only_what_the_question_needs_is_derived():
    assert answers("n(0); rule n(?y) if n(?x), ?y = ?x + 1; rule big(?x) if ?x: whale; Moby: whale; ask big(Moby)") == [
        "yes"
    ]


def test_rules_run_inside_each_scene():
    assert answers("""link above: transitive
        concept buried { must above(?a, ?b); must ?a: lid; must ?b: coin }
        ask buried { a: lid; c: coin; above(a, b); above(b, c) }
        ask buried { a: lid; c: coin; above(a, b); above(d, c) }""") == ["yes", "no"]


def test_a_rule_says_maybe_when_it_turns_on_an_unknown():
    asks = "; ".join(f"ask adult(a) {{ a [age = {age}] }}" for age in (30, 3, "?"))
    assert answers(f"rule child(?x) if ?x [age < 18]; rule adult(?x) if not child(?x); {asks}") == [
        "yes",
        "no",
        "maybe",
    ]


def test_a_block_can_use_a_rule_that_only_the_prover_can_run():
    assert answers("""rule fact(0, 1); rule fact(?n, ?f) if ?n > 0, ?m = ?n - 1, fact(?m, ?g), ?f = ?n * ?g
        concept many { must ?a [size = ?n]; must fact(?n, ?f); must ?f > 100 }
        ask many { a [size = 5] }; ask many { a [size = 4] }""") == ["yes", "no"]


def test_a_guard_keeps_arithmetic_from_an_error():
    data = cl.parse("d(a, 0); d(b, 2); rule half(?x, ?h) if d(?x, ?n), ?h = 1 / ?n, ?n != 0")
    assert list(cl.query(data, "half(?x, ?h)")) == [{"x": "b", "h": 0.5}]


def test_large_whole_numbers_stay_exact():
    data = cl.parse("f(0, 1); rule f(?m, ?g) if f(?n, ?f), ?n < 25, ?m = ?n + 1, ?g = ?f * ?m")
    assert list(cl.query(data, "f(?n, ?f), ?n > 24")) == [{"n": 25, "f": 15511210043330985984000000}]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("rule p(?y) if d(?x, ?n), ?y = 1 / ?n", "divi"),
        ("rule p(?y) if d(?x, ?n), ?y = ?x + 1", "name"),
        ("rule p(?y) if d(?x, ?n), ?y = ?z + 1", r"\?z"),
        ("rule p(?x) if d(?x, ?n), not p(?x)", "negation through recursion"),
        ("rule p(0); rule p(?y) if p(?x), ?y = ?x + 1", "for ever"),
        ("rule p(0); rule p(s(?x)) if p(?x)", "for ever"),
    ],
)
def test_a_bad_rule_is_named_with_its_line(rule, message, monkeypatch):
    monkeypatch.setattr(semi_naive, "MAX_NEW_TERM_ROUNDS", 50)
    with pytest.raises(cl.InputError, match=f"<text>:2:.* rule for p: .*{message}"):
        cl.query(cl.parse(f"d(a, 0)\n{rule}"), "p(?y)")


@pytest.mark.parametrize("body", ["reach(?x, ?y), to(?y, ?z)", "to(?x, ?y), reach(?y, ?z)"])
def test_a_cycle_and_a_long_chain(body):
    rules = f"rule reach(?x, ?y) if to(?x, ?y); rule reach(?x, ?z) if {body}\n"
    assert len(cl.query(cl.parse(rules + "to(a, b); to(b, a)"), "reach(?x, ?y)")) == 4
    chain = cl.parse(rules + "\n".join(f"to(n{i}, n{i + 1})" for i in range(2000)))
    assert len(cl.query(chain, "reach(n0, n2000)")) == 1


def test_a_learner_uses_derived_links():
    lesson = cl.parse("""link on: transitive; rule precious(?x) if ?x [price > 100]
        positive c { a [price = 500]; on(a, b); on(b, t); t: desk }
        positive c { a [price = 120]; on(a, t); t: desk }
        negative c { a [price = 20]; on(a, t); t: desk }
        negative c { a [price = 200]; on(a, b); t: desk }
        ask c { a [price = 9000]; on(a, b); on(b, d); on(d, t); t: desk }""")
    model = cl.learn(lesson, method="near-miss")
    assert "precious" in str(model)
    assert model.predict(lesson).tolist() == [True, True, False, False, True]


def test_a_python_function_stands_as_a_predicate():
    def prime(n):
        return n > 1 and all(n % k for k in range(2, n))

    lesson = cl.parse(
        "; ".join(f"{'positive' if prime(n) else 'negative'} c({n})" for n in range(2, 20)) + "; ask c(97)"
    )
    data = lesson.with_functions(prime=prime, double=lambda n: 2 * n)
    model = cl.learn(data, method="near-miss")
    assert "prime" in str(model)
    assert model.predict(data).tolist() == [prime(example.args[0]) for example in data]
    assert list(cl.query(data, "double(4, ?x), not prime(?x)")) == [{"x": 8}]


@pytest.mark.parametrize("method", ["near-miss", "rules"])
def test_a_saved_model_asks_for_its_functions(method, tmp_path):
    lesson = cl.parse("; ".join(f"{'positive' if n % 3 else 'negative'} c({n})" for n in range(12)))
    functions, path = {"odd": lambda n: n % 3 > 0}, tmp_path / "model.concept"
    cl.learn(lesson.with_functions(**functions, idle=lambda n: False), method=method).save(path)
    with pytest.raises(cl.InputError, match=r"with_functions\(odd=...\)"):
        cl.load(path)
    assert cl.load(cl.read(path).with_functions(**functions)).score(lesson) == (12, 0)
    if method == "near-miss":
        assert cl.learn(lesson.with_functions(**functions), resume=path).score(lesson) == (12, 0)
