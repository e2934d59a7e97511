import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.terms import Fact
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.language import Source
from conceptlearn.planning import parse_domain, parse_plan, parse_problem, states

FERRY = """
(DEFINE (DOMAIN Ferry)  ; no requirement flags
  (:TYPES Car Bike - Vehicle Bank)
  (:CONSTANTS Home - Bank)
  (:PREDICATES (At ?V - (EITHER Car Bike) ?B - Bank) (Docked ?B - Bank) (Stormy) (Same ?x ?x))
  (:FUNCTIONS (Total-Cost) (Toll ?B - Bank) - NUMBER)
  (:ACTION Cross
    :PARAMETERS (?V - Vehicle ?From ?To -Bank)
    :PRECONDITION (AND (AT ?v ?from) (AND (DOCKED?from) (NOT (STORMY))) (NOT (= ?FROM ?to)))
    :EFFECT (AND (NOT (at ?v ?from)) (at ?v ?to) (docked ?to) (INCREASE (TOTAL-COST) (toll ?to))))
  (:ACTION Recall :EFFECT (AND (docked HOME) (increase (total-cost) 0.5))))
"""
TRIP = """
(define (problem Trip) (:domain FERRY)
  (:objects Mini - CAR Far - bank HOME - bank)
  (:init (at MINI home) (not (stormy)) (= (toll far) 3) (= (total-cost) 0))
  (:goal (and (at mini far) (not (at mini home))))
  (:metric minimize (total-cost)))
"""


def message(read, *args):
    with pytest.raises(cl.InputError) as caught:
        read(*args)
    return str(caught.value).splitlines()[0]


def test_names_are_written_back_as_declared():
    domain = parse_domain(FERRY)
    task = parse_problem(TRIP, domain)
    assert "(At ?V - (either Car Bike) ?B - Bank)" in str(domain)
    assert "(:requirements :strips :typing :equality :negative-preconditions :action-costs)" in str(domain)
    assert "(:requirements :negative-preconditions)" in str(task)
    assert task.init == (Fact("At", ("Mini", "Home")),)
    assert parse_domain(str(domain)) == domain
    assert parse_problem(str(task), domain) == task


def test_a_plan_is_carried_out():
    task = parse_problem(TRIP, parse_domain(FERRY))
    plan = parse_plan("10: (cross mini home far) [1.0]\n9.5: (RECALL) [1]\n; cost = 3.5", task)
    assert list(map(str, plan)) == ["(Recall)", "(Cross Mini Home Far)"]
    assert Fact("At", ("Mini", "Far")) in states(task, plan)[-1]


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ("(cross mini home far)", "<plan>:1:1: .* at step 1, .* \\(Docked Home\\) does not hold"),
        ("(recall)\n(cross mini home home)", "<plan>:2:1: .* \\(not \\(= Home Home\\)\\) does not hold"),
        ("(recall)\n(cross far home far)", "'Far' is not of type Vehicle"),
        ("(recall)", "the goal \\(At Mini Far\\) does not hold"),
        ("(recal)", "<plan>:1:2: unknown action 'recal'; did you mean 'Recall'"),
        ("(cross mini)", "'Cross' takes 3 arguments, not 1"),
        ("(cross mimi home far)", "<plan>:1:8: unknown object 'mimi'; did you mean 'Mini'"),
        ("recall", "expected a step in brackets"),
    ],
)
def test_a_bad_plan(plan, said):
    task = parse_problem(TRIP, parse_domain(FERRY))
    assert re.search(said, message(lambda: states(task, parse_plan(plan, task))))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(NOT (STORMY))", "(OR (stormy))", ":9:58: 'OR' (disjunctive conditions) is beyond"),
        ("(docked ?to)", "(when (stormy) (docked ?to))", "'when' (conditional effects)"),
        ("(docked ?to)", "(forall (?b) (docked ?b))", "'forall' (quantifiers)"),
        ("(docked ?to)", "(decrease (toll ?to) 1)", "'decrease' (numeric fluents)"),
        ("(docked ?to)", "(increase (toll ?to) 1)", "except for adding a cost"),
        ("(= ?FROM ?to)", "(= (toll ?to) 1)", "numeric fluents"),
        (":ACTION Recall", ":durative-action Recall", "(temporal planning)"),
        ("(docked ?to)", "(dokced ?to)", ":10:51: unknown predicate 'dokced'; did you mean 'Docked'?"),
        ("(docked ?to)", "(docked ?to ?v)", "'Docked' takes 1 argument, not 2"),
        ("(docked ?to)", "(docked ?too)", "unknown parameter '?too'; did you mean '?To'?"),
        ("Home - Bank", "Home - Bnak", "unknown type 'Bnak'; did you mean 'Bank'?"),
        ("?From ?To", "?From ?from", "the parameter '?from' stands twice"),
        ("Recall", "CROSS", "the action 'CROSS' is declared twice"),
        ("Home - Bank)", "Home - Bank", ":4:3: this bracket is not closed before line 5"),
        ("Home - Bank)", "Home - Bank))", ":4:27: this bracket closes the whole definition too early"),
        ("0.5))))", "0.5)))", ":2:1: this bracket is never closed"),
        ("0.5))))", "0.5)))))", "this bracket closes nothing"),
        ("0.5", "-1", "a cost is a number of 0 or more"),
        ("(DOMAIN Ferry)", "(problem Ferry)", "expected a domain, but this defines a problem"),
    ],
)
def test_a_bad_domain(old, new, said):
    assert said in message(parse_domain, FERRY.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(at MINI home)", "(at home mini)", ":4:10: in (At Home Mini), 'Home' is not of type Car or Bike"),
        ("(not (at mini home))", "(not (docked mini))", ":5:29: in (Docked Mini), 'Mini' is not of type Bank"),
        ("(at MINI home)", "(stormy)", ":4:10: the start says that (Stormy) is true and false"),
    ],
)
def test_a_bad_problem(old, new, said):
    assert said in message(parse_problem, TRIP.replace(old, new), parse_domain(FERRY))


def test_a_fact_may_be_of_a_type_that_only_an_action_allows():
    task = parse_problem(TRIP.replace("Mini - CAR", "Mini - vehicle"), parse_domain(FERRY))
    assert task.init == (Fact("At", ("Mini", "Home")),)


def test_bodies_can_be_ignored():
    domain = parse_domain(FERRY.replace("(docked ?to)", "(forall (?b) (nonsense))"), bodies=False)
    assert [(len(it.parameters), it.needs, it.adds) for it in domain.actions.values()] == [(3, (), ()), (0, (), ())]


def test_deep_nesting_is_read():
    nested = "(and " * 20_000 + "(stormy)" + ")" * 20_000
    assert Fact("Stormy", ()) in parse_domain(FERRY.replace("(docked HOME)", nested)).actions["Recall"].adds


words = st.sampled_from(["a", "?x", "b-1", ":k", "é"])
gaps = st.sampled_from([" ", "\n", "\r\n", "\t", " ; a (comment\n"])


@given(st.recursive(words, lambda inner: st.lists(inner, max_size=4)), st.data())
def test_runs_of_facts_read_as_single_groups_do(tree, data):
    def spelled(node):
        if isinstance(node, str):
            return node
        return "(" + "".join(spelled(part) + data.draw(gaps) for part in node) + ")"

    def plain(node):
        if isinstance(node, SExpression):
            assert document.text[node.at] == "("
            return [plain(item) for item in node.items]
        return node

    document = Document(Source("", spelled([tree])))
    assert plain(document.top.items[0]) == [tree]


@given(st.data())
def test_a_damaged_file_reads_back_or_is_refused(data):
    def damaged(text):
        tokens = re.findall(r";.*\n|[()]|[^\s()]+", text)
        for _ in range(data.draw(st.integers(0, 2))):
            at = data.draw(st.integers(0, len(tokens) - 1))
            tokens[at] = data.draw(st.sampled_from(["", "()", "(())", *tokens]))
        return " ".join(tokens)

    try:
        domain = parse_domain(damaged(FERRY))
        task = parse_problem(damaged(TRIP), domain)
    except cl.InputError as error:
        assert error.problems[0].place is not None
    else:
        assert parse_problem(str(task), parse_domain(str(domain))).init == task.init
