"""What the Prolog interpreter can call: a theory's clauses, a situation's facts, and the rules that it cannot run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import BUILT_IN
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.logic.fact_store import FactSelector, Situation
from conceptlearn.logic.instructions import outermost
from conceptlearn.logic.prolog.interpreter import PredicateDefinition, Procedure, is_builtin, with_answer, with_slots
from conceptlearn.logic.prolog.terms import Ref
from conceptlearn.logic.theory import Theory
from conceptlearn.logic.unification import EvaluationError, Value, Values, checked_size

Ask = Callable[[Signature, Values], list[Values]]
"""The tabled prover's answers to a call, as values for the call's slots."""


class Procedures(dict[Signature, Procedure | None]):
    """A theory's clauses, compiled when they are first called."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory

    def __missing__(self, signature: Signature) -> Procedure | None:
        clauses = [clause for clause in self.theory.clauses.get(signature, ()) if clause.number != BUILT_IN]
        found = self[signature] = Procedure(clauses) if clauses else None
        return found


class Database:
    def __init__(self, procedures: Procedures, situation: Situation, ask: Ask) -> None:
        self._procedures, self._theory, self._situation, self._ask = procedures, procedures.theory, situation, ask
        self._definitions: dict[Signature, PredicateDefinition | None] = {}

    def is_float(self, value: Value) -> bool:
        return isinstance(value, float) or (isinstance(value, int) and value in self._theory.background.written.floats)

    def definition(self, signature: Signature) -> PredicateDefinition | None:
        if signature not in self._definitions:
            self._definitions[signature] = self._defined(signature)
        return self._definitions[signature]

    def _defined(self, signature: Signature) -> PredicateDefinition | None:
        theory, (name, arity) = self._theory, signature
        procedure = self._procedures[signature]
        is_derived = theory.rules.get(signature) or name in theory.functions
        is_derived = is_derived or (arity == 1 and name in theory.vocabulary.children)
        if is_derived and signature not in theory.clauses:
            return PredicateDefinition(partial(self._asked, signature), None)
        if self._situation.relations(FactSelector((name,), arity)):
            return PredicateDefinition(self._facts(signature), procedure)
        if procedure or not is_builtin(signature):
            if not procedure and signature not in theory.graph:
                raise EvaluationError(
                    f"it calls {name}/{arity}, which has no clause and is not a built-in that runs here"
                )
            return PredicateDefinition(None, procedure)
        return None

    def _asked(self, signature: Signature, args: Values) -> list[Values]:
        call = with_slots(args)
        checked_size(call)
        return [with_answer(call, answer) for answer in self._ask(signature, call)]

    def _facts(self, signature: Signature) -> Callable[[Values], Sequence[Values]]:
        relations = self._situation.relations(FactSelector(signature[:1], signature[1]))
        if any(relation.has_unknowns for relation in relations):
            raise EvaluationError(f"a fact of {signature[0]} has an unknown value, which Prolog cannot run on")
        rows = [args for relation in relations for args in relation.arguments]
        if listed := self._theory.background.written.repeats.get(signature):
            present, known = set(rows), set(listed)
            rows = [*(args for args in listed if args in present), *(args for args in rows if args not in known)]
        return _Facts(rows).fitting


class _Facts:
    """Rows in their order, indexed by whichever arguments a call gives."""

    def __init__(self, rows: Sequence[Values]) -> None:
        self._rows = rows
        self._indexes: dict[tuple[int, ...], dict[Values, list[Values]]] = {}

    def fitting(self, args: Values) -> Sequence[Values]:
        places = tuple([at for at, arg in enumerate(args) if type(arg) is not Ref])
        if not places:
            return self._rows
        if places not in self._indexes:
            index = self._indexes[places] = {}
            for row in self._rows:
                index.setdefault(tuple([_key(row[at]) for at in places]), []).append(row)
        return self._indexes[places].get(tuple([_key(args[at]) for at in places]), ())


def _key(value: Value) -> Value:
    if value is UNKNOWN:
        raise EvaluationError("Prolog cannot run on an unknown value")
    return outermost(value)
