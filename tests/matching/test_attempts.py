"""The closest attempt: it is the one that a reader would pick, it is true, and its limit changes no verdict."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.conditions import Kind, Link, Test, variables
from conceptlearn.core.definitions import Block, Line, Mark, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Variable
from conceptlearn.logic.verdicts import rule_verdicts
from conceptlearn.matching import alignment, attempts, objections
from conceptlearn.matching.index import Index
from conceptlearn.matching.verdicts import verdicts
from tests import oracle
from tests.matching.test_against_oracle import cases

CUT_SHORT = "the search for a closer one reached its limit"


def verdict_of(rules, facts, ask):
    (verdict,) = cl.load(cl.parse(f"format 1\n{rules}")).classify_all(cl.parse(f"{facts}\nask {ask}"))
    return verdict


def blame(verdict):
    """The reason, without its opening."""
    return verdict.reason[verdict.reason.index("`") :]


def limited(patch, candidates, rows=attempts.MAX_ROWS):
    patch.setattr(objections, "FIRST_CANDIDATES", candidates)
    patch.setattr(objections, "MAX_CANDIDATES", 2 * candidates)
    patch.setattr(attempts, "MAX_ROWS", rows)


TWO_CHILDREN = "rule f(?p) if parent(?p, ?a), parent(?p, ?b), ?a != ?b"
SAME_COLUMN = "rule f(?s) if piece(?s, ?a), green(?a), piece(?s, ?b), red(?b), big(?b), at(?a, ?x), at(?b, ?x)"
OWNS = "rule f(?p, ?c) if owns(?p, ?x), colour(?x, ?c), big(?x), round(?x)"


@pytest.mark.parametrize(
    ("rules", "facts", "ask", "said"),
    [
        (
            TWO_CHILDREN,
            "parent(p, k); parent(q, l); parent(q, m)",
            "f(p)",
            "`parent(?p, ?b)` fails (there is no parent(p, ?b) other than k)",
        ),
        (
            TWO_CHILDREN + ", girl(?a), girl(?b)",
            "parent(p, k); girl(k); parent(p, l)",
            "f(p)",
            "`?b: girl` fails (there is no girl(l))",
        ),
        (
            "rule f(?a, ?b) if parent(?p, ?a), parent(?p, ?b), ?a != ?b",
            "parent(p, k)",
            "f(k, k)",
            "`?a != ?b` fails (both are k)",
        ),
        (
            "concept f(?p) { must parent(?p, ?a); must parent(?p, ?b) }",
            "parent(p, k)",
            "f(p)",
            "`must parent(?p, ?b)` fails (there is no parent(p, ?b) other than k)",
        ),
        (
            "rule f(?t) if car(?t, ?c), load(?c, ?l), round(?l), weight(?l, ?w), ?w > 3",
            "car(t, c); car(u, d); load(d, l); round(l); weight(l, 5)",
            "f(t)",
            "`load(?c, ?l)` fails (there is no load(c, ?l))",
        ),
        (
            "rule f(?a, ?b) if parent(?a, ?c), parent(?c, ?b)",
            "parent(ann, bob); parent(cy, di)",
            "f(ann, di)",
            "`parent(?c, ?b)` fails (there is no parent(bob, di))",
        ),
        (
            "rule f(?p) if account(?p, ?a), balance(?a, ?n), ?n < 0",
            "account(p, a); balance(a, 900); account(p, b); balance(b, 4); account(p, c); balance(c, 70)",
            "f(p)",
            "`?n < 0` fails (4 is not less than 0)",
        ),
        (
            "rule f(?p) if account(?p, ?a), ?a [balance in 10..20]",
            "account(p, a); a [balance = 2]; account(p, b); b [balance = 21]; account(p, c); c [balance = 70]",
            "f(p)",
            "`?a [balance in 10..20]` fails (b has balance = 21)",
        ),
        (
            "rule f(?p) if age(?p, ?n), limit(?m), ?n > ?m",
            "age(p, 7); limit(18)",
            "f(p)",
            "`?n > ?m` fails (7 is not more than 18)",
        ),
        (
            "rule f(?p) if age(?p, ?n), limit(?m), ?n > ?m",
            "age(p, 7)",
            "f(p)",
            "`?m: limit` fails (nothing meets ?m: limit)",
        ),
    ],
)
def test_it_blames_what_a_reader_would(rules, facts, ask, said):
    assert blame(verdict_of(rules, facts, ask)) == said


def test_it_does_not_borrow_another_examples_objects():
    facts = "piece(s, a); green(a); at(a, 1); piece(s, b); at(b, 2); piece(t, c); red(c); big(c); at(c, 1)"
    assert "c" not in verdict_of(SAME_COLUMN, facts, "f(s)").binding.values()
    others = "; ".join(f"colour(x{n}, red); big(x{n}); round(x{n})" for n in range(20))
    assert verdict_of(OWNS, f"owns(p, mine); colour(mine, blue); {others}", "f(p, red)").binding["x"] == "mine"


def test_of_rules_that_are_as_close_it_takes_the_one_that_is_met_the_most():
    rules = "rule f(?t) if rare(?t)\nrule f(?t) if car(?t, ?c), long(?c), open(?c)"
    assert blame(verdict_of(rules, "car(t, c); long(c)", "f(t)")) == "`?c: open` fails (c: long)"


def test_the_best_of_thousands_of_linked_objects_is_found():
    rules = "rule f(?p) if has(?p, ?a), from(?a, ?x), far(?x), rich(?x), has(?p, ?b), to(?b, ?y), far(?y)"
    facts = "\n".join(f"has(p, t{n}); from(t{n}, x{n}); to(t{n}, y{n})" for n in range(3000))
    verdict = verdict_of(rules, f"{facts}\nfar(x2500); far(y2900)", "f(p)")
    assert verdict.reason.startswith("on the closest attempt")
    assert blame(verdict) == "`?x: rich` fails (x2500: far)"


def test_an_attempt_that_was_cut_short_says_so(monkeypatch):
    rules = "rule f(?p) if has(?p, ?a), far(?a), rich(?a)"
    facts = "\n".join(f"has(p, t{n})" for n in range(50)) + "\nfar(t40)"
    limited(monkeypatch, 4)
    verdict = verdict_of(rules, facts, "f(p)")
    assert verdict.answer == "no"
    assert verdict.reason.startswith("on the best attempt found") and verdict.reason.endswith(CUT_SHORT)


def test_the_work_does_not_grow_with_other_examples_objects(monkeypatch):

    rules = "rule f(?t) if car(?t, ?a), load(?a, ?b), oval(?b), car(?t, ?c), load(?c, ?d), square(?d)"
    cars = [(f"t{train}", f"c{train}-{car}") for train in range(500) for car in range(4)]
    facts = "\n".join(f"car({train}, {car}); load({car}, l{car}); oval(l{car})" for train, car in cars)
    data = cl.parse(facts + "".join(f"\nask f(t{train})" for train in range(500)))
    judge, judged = attempts.PartialMatcher.judged, []
    monkeypatch.setattr(
        attempts.PartialMatcher, "judged", lambda it, table, at: judged.append(len(table)) or judge(it, table, at)
    )
    found = cl.load(cl.parse(f"format 1\n{rules}")).classify_all(data)
    assert all(it.binding["d"].startswith(f"lc{train}-") for train, it in enumerate(found))
    assert max(judged) <= len(cars)


def faults(conditions, example, binding):
    """How many of these plain conditions the objects break. One with an unfilled part is broken."""
    situation, binding = oracle.Situation(example), {IT: IT, **binding}
    return sum(
        not binding.keys() >= set(variables(it)) or not any(situation.inner_matches([it], binding, True))
        for it in conditions
    )


def attempt_of(verdict):
    return {Variable(name): term for name, term in verdict.binding.items()}


@settings(max_examples=200)
@given(cases(blocks=2), st.booleans(), st.sampled_from([1, 3, 1024]), st.sampled_from([1, 2**17]))
def test_no_limit_changes_a_verdict_or_makes_a_reason_false(case, as_rules, candidates, rows):
    blocks, examples, index = case
    rules = [Rule(block.concept, block.head, block.whole.conditions) for block in blocks]

    def classified():
        among = np.ones(len(examples), bool)
        return (rule_verdicts(index, rules, among) if as_rules else verdicts(index, blocks, among)).values()

    try:
        expected = classified()
    except cl.InputError:  # a rule's arithmetic on a name
        return
    with pytest.MonkeyPatch.context() as patch:
        limited(patch, candidates, rows)
        found = classified()
    assert [(it.answer, it.prediction) for it in found] == [(it.answer, it.prediction) for it in expected]
    if candidates == 1024:
        assert list(found) == list(expected)
    for verdict, example in zip(found, examples, strict=True):
        plain = [it for it in verdict.broken if isinstance(it, Link | Kind | Test)]
        assert faults(plain, example, attempt_of(verdict)) == len(plain)


A, B, C = map(Variable, "abc")
THINGS = "pqrst"


@st.composite
def graphs(draw):
    pairs = st.sets(st.tuples(st.sampled_from(["on", "by"]), *[st.sampled_from(THINGS)] * 2), max_size=12)
    kinds = st.sets(st.tuples(st.sampled_from(["red", "big"]), st.sampled_from(THINGS)), max_size=6)
    return "; ".join(
        f"{name}({', '.join(args)})" for name, *args in [*sorted(draw(pairs)), *sorted(draw(kinds)), ("one", "p")]
    )


def patterns(parts):
    links = st.builds(Link, st.sampled_from(["on", "by"]), st.sampled_from(list(permutations(parts, 2))))
    kinds = st.builds(Kind, st.sampled_from(parts), st.sampled_from([frozenset({"red"}), frozenset({"big"})]))
    return st.lists(links | kinds, min_size=2, max_size=7, unique=True)


@settings(max_examples=150)
@given(graphs(), patterns([A, B, C]), st.sampled_from([1, 2, 5, 1024]))
def test_in_a_scene_what_is_called_closest_is_what_brute_force_finds(facts, conditions, candidates):
    data = cl.parse(f"ask f {{ {facts} }}")
    block = Block("f", (), tuple(Line(Mark.MUST, it) for it in conditions))
    with pytest.MonkeyPatch.context() as patch:
        limited(patch, candidates)
        verdict = verdicts(Index(data.examples, data.background), [block], np.ones(1, bool))[0]
    casts = permutations([*oracle.Situation(data.examples[0]).objects, None, None], 3)
    bindings = [{part: it for part, it in zip([A, B, C], cast, strict=True) if it} for cast in casts]
    assert candidates < 1024 or CUT_SHORT not in verdict.reason
    if CUT_SHORT not in verdict.reason:
        fewest = min(faults(conditions, data.examples[0], binding) for binding in bindings)
        assert faults(conditions, data.examples[0], attempt_of(verdict)) == fewest


@settings(max_examples=150)
@given(graphs(), patterns([B, C]), st.sampled_from([1, 2, 5, 1024]))
def test_in_a_world_it_is_the_closest_among_the_examples_own_objects(facts, conditions, candidates):
    data = cl.parse(f"{facts}; has(e, p); has(e, q); has(e, r); has(other, s); ask f(e)")
    body = (Link("has", (A, B)), Link("has", (A, C)), *conditions)
    with pytest.MonkeyPatch.context() as patch:
        limited(patch, candidates)
        verdict = rule_verdicts(Index(data.examples, data.background), [Rule("f", (A,), body)], np.ones(1, bool))[0]
    assert set(verdict.binding.values()) <= set("epqr")
    assert candidates < 1024 or CUT_SHORT not in verdict.reason
    if CUT_SHORT not in verdict.reason:
        fewest = min(faults(body, data.examples[0], {A: "e", B: b, C: c}) for b, c in product("pqr", repeat=2))
        assert faults(body, data.examples[0], attempt_of(verdict)) == fewest


@settings(max_examples=40)
@given(graphs(), patterns([B, C]))
def test_a_learners_alignment_is_the_same_when_rows_take_turns(facts, conditions):
    data = cl.parse(f"{facts}; has(e, p); has(e, q); has(e, r); has(f, s); has(f, t); ask f(e); ask f(f)")
    index, description = Index(data.examples, data.background), Description((A,), (Link("has", (A, B)), *conditions))
    whole = alignment.closest_alignment(index, description, [1] * len(description.conditions))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "MAX_ROWS", 2)
        parted = alignment.closest_alignment(index, description, [1] * len(description.conditions))
    assert parted.table.spelled(index) == whole.table.spelled(index)
    assert (parted.broken == whole.broken).all()
