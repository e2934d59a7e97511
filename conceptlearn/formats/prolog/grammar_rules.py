"""Definite clause grammars: `Head --> Body` as the clause that Prolog makes of it."""

from collections.abc import Iterator
from itertools import count

from conceptlearn.core.clauses import CONS, NIL, STRING, conjunction_of, items_of, list_of
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.terms import Compound, Term, Variable


def grammar_clause(head: Term, body: Term) -> tuple[Term, Term]:
    """The head and body, with two more arguments: the words before the phrase, and those after it."""
    taken = variables_in(head, body)
    fresh = (one for n in count() if (one := Variable(f"S{n}")) not in taken)
    before, after = next(fresh), next(fresh)
    if isinstance(head, Compound) and head.functor == "," and len(head.args) == 2:  # words to put back
        middle = next(fresh)
        goals = [_goal(body, before, middle, fresh), _goal(head.args[1], after, middle, fresh)]
        return _extended(head.args[0], before, after), conjunction_of(goals)
    return _extended(head, before, after), _goal(body, before, after, fresh)


def _extended(term: Term, before: Term, after: Term) -> Term:
    if isinstance(term, Compound):
        return Compound(term.functor, (*term.args, before, after))
    return Compound(term, (before, after)) if isinstance(term, str) else term


def _goal(body: Term, before: Term, after: Term, fresh: Iterator[Variable]) -> Term:
    same = Compound("=", (before, after))
    match body:
        case Compound("," | "->" as sign, (first, second)):
            middle = next(fresh)
            return Compound(sign, (_goal(first, before, middle, fresh), _goal(second, middle, after, fresh)))
        case Compound(";" | "|", options):
            return Compound(";", tuple(_goal(option, before, after, fresh) for option in options))
        case Compound("\\+", (denied,)):
            return conjunction_of([Compound("\\+", (_goal(denied, before, next(fresh), fresh),)), same])
        case Compound("{}", (goal,)):
            return conjunction_of([goal, same])
        case "!":
            return conjunction_of([body, same])
        case Compound(functor, (str(text),)) if functor == STRING:
            return Compound("=", (before, list_of([ord(letter) for letter in text], after)))
        case Variable():
            return Compound("phrase", (body, before, after))
    if body == NIL or (isinstance(body, Compound) and body.functor == CONS):
        return Compound("=", (before, list_of(items_of(body)[0], after)))
    return _extended(body, before, after)
