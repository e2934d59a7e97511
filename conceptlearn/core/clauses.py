"""Prolog clauses that keep their order, held as rules so that they are saved and joined with the others.

`grade(S, a) :- score(S, 95), !.` is `rule grade(?S, a) if "$prolog"(1, ","(score(?S, 95), "!"))`, where 1 is the
clause's place in its predicate. It is printed as a `prolog` statement (see `prolog_writer`).
A predicate with such clauses is a *procedure*, which `logic.prolog.interpreter` runs.
A predicate that has ordinary rules, and that a procedure calls, also has a *copy* of its clauses: the caller can see
the order of its answers and their repeats.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Compound, Term, Variable, leaves

CONS, NIL, STRING = "[|]", "[]", "$string"
PROCEDURE, COPY = "$prolog", "$prolog-copy"
BUILT_IN = 0
"""The number of a clause that only says that its predicate is a built-in, which ordinary rules may then call."""

_LIST = "$list"

_GOAL_PLACES: dict[tuple[str, int], dict[int, int]] = {
    **{(name, 2): {0: 0, 1: 0} for name in (",", ";", "|", "->", "*->", "forall")},
    **{(name, 1): {0: 0} for name in ("\\+", "not", "tnot", "once", "ignore")},
    **{(name, 3): {1: 0} for name in ("findall", "bagof", "setof", "aggregate_all", "aggregate")},
    **{(name, 2): {1: 0} for name in ("^", ":", "limit")},
    **{("call", arity): {0: arity - 1} for arity in range(1, 9)},
    **{("maplist", arity): {0: arity - 1} for arity in range(2, 6)},
    **{("foldl", arity): {0: arity - 1} for arity in (4, 5)},
    **{(name, arity): {0: 1} for name, arity in (("include", 3), ("exclude", 3), ("partition", 4))},
    **{("phrase", arity): {0: 2} for arity in (2, 3)},
    ("findall", 4): {1: 0},
    ("catch", 3): {0: 0, 2: 0},
    ("predsort", 3): {0: 3},
}
"""For each meta-predicate, the arguments that it calls, and how many arguments it adds to each."""


class PrologClause(NamedTuple):
    number: int
    head: Compound
    body: Term
    place: Place | None = None
    is_copy: bool = False


def holds_goals(condition: object) -> bool:
    """Whether the condition is the body of a clause."""
    if getattr(condition, "name", None) not in (PROCEDURE, COPY):
        return False
    args: Sequence[Term] = getattr(condition, "args", ())
    return len(args) == 2 and isinstance(args[0], int)


def with_named_blanks(clause: PrologClause) -> PrologClause:
    """Each `_` gets a name of its own."""
    fresh = fresh_variables(clause.head, clause.body)

    def named(term: Term) -> Term:
        items, tail = items_of(term)
        if items:
            return list_of(list(map(named, items)), named(tail))
        if isinstance(term, Compound):
            return Compound(term.functor, tuple(map(named, term.args)))
        return next(fresh) if term == Variable("_") else term

    head = Compound(clause.head.functor, tuple(map(named, clause.head.args)))
    return clause._replace(head=head, body=named(clause.body))


def fresh_variables(*terms: Term) -> Iterator[Variable]:
    taken = {leaf for term in terms for leaf in leaves(term)}
    return (one for n in count(1) if (one := Variable(f"_{n}")) not in taken)


def flattened(term: Term) -> Term:
    """Lists and conjunctions as one level each, since `.concept` text limits nesting."""
    if not isinstance(term, Compound):
        return term
    items, tail = items_of(term)
    if items:
        return Compound(_LIST, tuple(map(flattened, (*items, tail))))
    args = list(term.args)
    while term.functor == "," and len(args) > 1 and isinstance(last := args[-1], Compound):
        if last.functor != "," or len(last.args) != 2:
            break
        args[-1:] = last.args
    return Compound(term.functor, tuple(map(flattened, args)))


def nested(term: Term) -> Term:
    """A part of a stored clause, as Prolog has it."""
    if not isinstance(term, Compound) or not term.args:
        return term
    args = [nested(arg) for arg in term.args]
    if term.functor == _LIST:
        return list_of(args[:-1], args[-1])
    return conjunction_of(args) if term.functor == "," and len(args) > 2 else Compound(term.functor, tuple(args))


def calls_in(goal: Term) -> Iterator[tuple[str, int] | None]:
    """The name and arity of each goal in it, control constructs too, and `None` for one that is a variable."""
    waiting = [(goal, 0)]
    while waiting:
        goal, added = waiting.pop()
        if isinstance(goal, Variable):
            yield None
        elif not isinstance(goal, Compound):
            yield str(goal), added
        elif goal.functor == ">>" and len(goal.args) == 2:
            parameters = goal.args[0]
            if isinstance(parameters, Compound) and parameters.functor == "/":
                parameters = parameters.args[-1]
            waiting.append((goal.args[1], max(0, added - len(items_of(parameters)[0]))))
        elif goal.functor == ":" and len(goal.args) == 2:
            waiting.append((goal.args[1], added))
        else:
            yield (signature := (goal.functor, len(goal.args) + added))
            for place, more in reversed(_GOAL_PLACES.get(signature, {}).items()):
                waiting.append((goal.args[place] if place < len(goal.args) else Variable("_"), more))


def list_of(items: Sequence[Term], tail: Term = NIL) -> Term:
    for item in reversed(items):
        tail = Compound(CONS, (item, tail))
    return tail


def items_of(term: Term) -> tuple[list[Term], Term]:
    """The first items of a list, and its tail: `NIL` if those are all."""
    items = []
    while isinstance(term, Compound) and term.functor == CONS and len(term.args) == 2:
        items.append(term.args[0])
        term = term.args[1]
    return items, term


def conjunction_of(terms: Sequence[Term]) -> Term:
    """The conjunction of some goals, or a tuple."""
    *first, term = terms or ["true"]
    for one in reversed(first):
        term = Compound(",", (one, term))
    return term
