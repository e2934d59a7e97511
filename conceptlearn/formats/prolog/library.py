"""The predicates of Prolog's library that a background rule may call, as rules."""

from functools import cache

from conceptlearn.core.bias import Signature
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Compound
from conceptlearn.formats.prolog.operators import Operators
from conceptlearn.formats.prolog.parsing import term_of
from conceptlearn.formats.prolog.rules import rule_of, written

LIBRARY: dict[Signature, tuple[str, ...]] = {
    ("member", 2): ("member(X, [X|_]) :- true", "member(X, [_|T]) :- member(X, T)"),
    ("memberchk", 2): ("memberchk(X, [X|_]) :- true", "memberchk(X, [_|T]) :- memberchk(X, T)"),
    ("append", 3): ("append([], L, L) :- true", "append([H|T], L, [H|R]) :- append(T, L, R)"),
    ("last", 2): ("last([X], X) :- true", "last([_|T], X) :- last(T, X)"),
    ("length", 2): ("length([], 0) :- true", "length([_|T], N) :- length(T, M), N is M + 1"),
    ("succ", 2): ("succ(X, Y) :- X >= 0, Y > 0, Y is X + 1, X is Y - 1",),  # whichever is given gives the other
    ("is_list", 1): ("is_list([]) :- true", "is_list([_|T]) :- is_list(T)"),
}


@cache
def library_rules(signature: Signature) -> tuple[Rule, ...]:
    rules = []
    for text in LIBRARY.get(signature, ()):
        match term_of(text, Operators()):
            case Compound(":-", (Compound() as head, body)):
                clause = written(head, body, Place("<library>.pl", text=text))
                rules.append(rule_of(clause, (), (), lambda *_: False, lambda *_: frozenset()))
    return tuple(rules)
