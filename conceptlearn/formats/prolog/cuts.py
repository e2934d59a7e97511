r"""A predicate's clauses without their cuts.

After `Head :- Guard, !, Rest`, each later clause holds only where `\+ (Call = Head, Guard)`. An argument
that is open in the call matches any head, so the result depends on the *mode*: which places are open.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Compound, Term, Variable, replaced
from conceptlearn.formats.prolog.bound import Bound, LeftOpen
from conceptlearn.formats.prolog.terms import joined

_BRANCHING = frozenset({";", "|"})
_DENYING = frozenset({"\\+", "not", "tnot", "forall"})
_JOINING = frozenset({",", "->", "once"})
_Call = tuple[Signature, frozenset[int]]


class Written(NamedTuple):
    """A clause, each `_` with a name of its own. Its `guard` is what precedes its last cut, if one is reached."""

    head: Compound
    guard: Term | None
    rest: Term
    place: Place | None

    @property
    def body(self) -> Term:
        return self.rest if self.guard is None else Compound(",", (self.guard, self.rest))

    def given(self, mode: Mode, left_open: LeftOpen) -> Bound:
        args = (arg for place, arg in enumerate(self.head.args) if place not in mode.open)
        return Bound(variables_in(*args), left_open)


class Mode(NamedTuple):
    """The places of a call that lack a value, and those of them that hold more than a variable of their own."""

    open: frozenset[int] = frozenset()
    partial: frozenset[int] = frozenset()


class OpenPlaces:
    """A `LeftOpen` for a program. Each call is taken to fill its places until a clause shows otherwise."""

    def __init__(self, program: Mapping[Signature, Sequence[Written]]) -> None:
        self._program = program
        self._found: dict[_Call, frozenset[int]] = {}
        self._callers: dict[_Call, dict[_Call, None]] = {}
        self._waiting: list[_Call] = []

    def __call__(self, used: Signature, open: frozenset[int]) -> frozenset[int]:
        self._so_far(None, used, open)
        while self._waiting:
            call = own, its = self._waiting.pop()
            for clause in self._program[own]:
                bound = clause.given(Mode(its), partial(self._so_far, call))
                list(calls_in(clause.body, bound))
                if bound.is_reached and (more := bound.lacking(clause.head.args) - self._found[call]):
                    self._found[call] |= more
                    self._waiting += self._callers[call]
        return self._so_far(None, used, open)

    def _so_far(self, caller: _Call | None, used: Signature, open: frozenset[int]) -> frozenset[int]:
        if not open or used not in self._program:
            return frozenset()
        if (call := (used, open)) not in self._found:
            self._found[call], self._callers[call] = frozenset(), {}
            self._waiting.append(call)
        if caller:
            self._callers[call][caller] = None
        return self._found[call]


def calls_of(
    program: Mapping[Signature, Sequence[Written]], asked: Iterable[tuple[Signature, Mode]], left_open: LeftOpen
) -> dict[Signature, set[Mode]]:
    """How the clauses call each predicate, when these are asked."""
    modes: dict[Signature, set[Mode]] = {}
    waiting = list(asked)
    while waiting:
        caller, its = waiting.pop()
        for clause in program.get(caller, ()):
            for used, mode in calls_in(clause.body, clause.given(its, left_open)):
                if mode not in modes.setdefault(used, set()):
                    modes[used].add(mode)
                    waiting.append((used, mode))
    return modes


def calls_in(goal: Term, bound: Bound) -> Iterator[tuple[Signature, Mode]]:
    """Moves `bound` past the goal. A call with an argument that may have a value comes both ways."""
    if not isinstance(goal, Compound):
        yield (str(goal), 0), Mode()
        bound.run(goal)
    elif goal.functor in _BRANCHING:
        scopes = [bound.copy() for _ in goal.args]
        for part, scope in zip(goal.args, scopes, strict=True):
            yield from calls_in(part, scope)
        bound.join(scopes)
    elif goal.functor in _JOINING | _DENYING:
        scope = bound if goal.functor in _JOINING else bound.copy()
        for part in goal.args:
            yield from calls_in(part, scope)
    else:
        for given in [bound.sure, bound.sure | bound.unsure] if bound.unsure else [bound.sure]:
            lacking = [place for place, arg in enumerate(goal.args) if not given.issuperset(variables_in(arg))]
            shared = (at for at in lacking if not _is_lone(at, goal.args) or goal.args[at] in bound.unsure)
            yield (goal.functor, len(goal.args)), Mode(frozenset(lacking), frozenset(shared))
        bound.run(goal)


def deciding_places(clauses: Sequence[Written], mode: Mode) -> frozenset[int]:
    """The open places that, with a value, could change which of the clauses a cut shuts out."""
    return frozenset(
        place
        for at, (head, guard, _, _) in enumerate(clauses)
        for place in mode.open
        if guard is not None and not _is_lone(place, (*head.args, guard))
        if any(not _clash(head, later.head, mode.open) for later in clauses[at + 1 :])
    )


def denials(earlier: Iterable[Written], head: Compound, open: frozenset[int]) -> Iterator[Term]:
    """For each earlier clause that a call of `head` may stop at, the goal that says that it did not."""
    for other, guard, _, _ in earlier:
        if guard is None or _clash(other, head, open):
            continue
        names: dict[Variable, Term] = {one: Variable(f"{one.name} before") for one in variables_in(other, guard)}
        goals: list[Term] = []
        for place, (its, own) in enumerate(zip(other.args, head.args, strict=True)):
            if place not in open and isinstance(its, Variable) and _is_lone(place, other.args):
                names[its] = own
            elif place not in open and (its != own or variables_in(its)):
                goals.append(Compound("=", (own, replaced(its, names))))
        yield Compound("\\+", (joined([*goals, replaced(guard, names)]),))


def _is_lone(place: int, terms: Sequence[Term]) -> bool:
    """Whether it holds a variable that the other terms lack."""
    return isinstance(terms[place], Variable) and terms[place] not in variables_in(*terms[:place], *terms[place + 1 :])


def _clash(one: Term, other: Term, open: frozenset[int] = frozenset()) -> bool:
    """Whether no term can match both, leaving out the open places."""
    if isinstance(one, Compound) and isinstance(other, Compound):
        pairs = (pair for place, pair in enumerate(zip(one.args, other.args, strict=False)) if place not in open)
        return (one.functor, len(one.args)) != (other.functor, len(other.args)) or any(_clash(*it) for it in pairs)
    return not isinstance(one, Variable) and not isinstance(other, Variable) and one != other
