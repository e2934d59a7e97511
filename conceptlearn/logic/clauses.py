"""Rules and goals compiled to clauses. What stands in braces becomes an auxiliary predicate."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, assert_never

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
    Aggregate,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Expression,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    arguments_of,
    atoms,
    has_value,
    operands,
    shared_variables,
    variables,
    variables_in,
    with_aggregates,
    with_operands,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.logic.aggregates import answer_key
from conceptlearn.logic.fact_store import FactSelector
from conceptlearn.logic.instructions import (
    Accept,
    Apply,
    AtMost,
    CallPredicate,
    Choose,
    Clause,
    CompareTerms,
    CountAtLeast,
    Instruction,
    Predicate,
    Reduce,
    mask_of,
)
from conceptlearn.logic.stratification import Stratification, without_choices
from conceptlearn.logic.theory import Theory, closure_rules, direct, is_chain, user_name
from conceptlearn.logic.unification import Slot, Values, internal, slot
from conceptlearn.matching.allowed import acceptor


class CompiledTheory:
    """A theory's predicates, each compiled when it is first called."""

    def __init__(self, theory: Theory) -> None:
        self.theory, self.stratification = theory, Stratification(theory)
        self._predicates: dict[Signature | frozenset[str], Predicate] = {}

    @cached_property
    def constants(self) -> frozenset[Term]:
        """The plain terms that the rules mention."""
        rules = self.theory.background.rules
        written: list[Expression] = [term for rule in rules for term in rule.head]
        for atom in atoms(condition for rule in rules for condition in rule.body):
            if isinstance(atom, Link | Comparison):
                written += arguments_of(atom)
        return frozenset(term for expression in written for term in operands(expression))

    def clause(
        self, head: Sequence[Term], body: Sequence[Condition], rule: Rule | None = None, in_order: bool = False
    ) -> Clause:
        return _Compiler(self, rule, body, variables_in(*head), in_order).clause(head)

    def predicate(self, signature: Signature) -> Predicate:
        if signature not in self._predicates:
            rules = self.theory.rules.get(signature)
            is_procedure, level = signature in self.theory.procedures, self.stratification.levels.get(signature, 0)
            if is_chain(name := signature[0]) and not rules:
                rules = closure_rules(name, user_name(name))
                level = self.stratification.level(rules[0].body)
            self._predicates[signature] = Predicate(
                None if is_procedure else FactSelector(signature[:1], signature[1]),
                level,
                (lambda: [self.clause(rule.head, rule.body, rule) for rule in rules]) if rules else None,
                signature[0] if is_procedure else None,
            )
        return self._predicates[signature]

    def any_kind(self, names: frozenset[str]) -> Predicate:
        """The stated facts of all the kinds as one list, and a clause for each kind that is worked out."""
        if names not in self._predicates:
            defined = [n for n in sorted(names) if (n, 1) in self.theory.rules or n in self.theory.functions]
            selector = FactSelector(tuple(sorted(names.difference(defined))), 1)
            level = max((self.stratification.levels.get((name, 1), 0) for name in defined), default=0)
            x = Variable("x")
            compiled = (lambda: [self.clause((x,), [Link(name, (x,))]) for name in defined]) if defined else None
            self._predicates[names] = Predicate(selector, level, compiled)
        return self._predicates[names]


class _Compiler:
    """One clause in the making. Its `scope` is the variables that are not local to any braces within it.

    Where the clause is made from what stands in braces, the variables that belong to those are `local`.
    """

    def __init__(
        self,
        program: CompiledTheory,
        rule: Rule | None,
        body: Sequence[Condition],
        given: Collection[Variable],
        in_order: bool,
        local: Collection[Variable] = (),
    ) -> None:
        self._local = local
        self._program, self._rule, self._body, self._in_order = program, rule, body, in_order
        self._vocabulary = program.theory.vocabulary
        self._scope = {*given, *shared_variables(body)} - {IT}
        self._slots: dict[Variable, Slot] = {}

    def clause(self, head: Sequence[Term], outputs: int = 0) -> Clause:
        values = self._values(head)
        steps = self._conjunction(self._body, set(variables_in(*head)))
        if counted := values[len(values) - outputs :][:1]:
            steps += (Accept(None, counted, mask_of(counted), accepts=None),)
        local = tuple(held for variable, held in self._slots.items() if variable in self._local)
        return Clause(values, steps, tuple(self._slots), self._rule, self._in_order, local)

    def _slot(self, variable: Variable) -> Slot:
        return self._slots.setdefault(variable, slot(len(self._slots)))

    def _values(self, expressions: Sequence[Expression]) -> Values:
        return tuple(with_operands(one, lambda term: internal(term, self._slot)) for one in expressions)

    def _conjunction(self, conditions: Sequence[Condition], outside: set[Variable]) -> tuple[Instruction, ...]:
        steps: list[Instruction] = []
        for index, condition in enumerate(conditions):
            if isinstance(condition, OneOf):
                others = (*conditions[:index], *conditions[index + 1 :])
                steps.append(self._choice(condition, outside.union(*map(variables, others))))
            else:
                steps += self._steps(condition)
        return tuple(steps)

    def _steps(self, condition: Link | Kind | Test | Comparison | Not | Count) -> Iterator[Instruction]:
        match condition:
            case Link(name, (subject, value)) if name in self._vocabulary.attributes and not variables_in(value):
                yield from self._test(condition, has_value(subject, name, value))
            case Link(name, args):
                is_listed = (condition.repeated or name, len(args)) not in self._program.theory.on_request
                yield self._call(condition, name, args, is_plain_link=is_listed)
            case Test():
                yield from self._test(condition, condition)
            case Kind():
                yield self._kind(condition)
            case Comparison():
                yield from self._comparison(condition)
            case Not():
                args, predicate = self._braces(condition)
                yield AtMost(condition, args, mask_of(args), predicate=predicate, limit=0)
            case Count(side, limit):
                args, predicate = self._braces(condition)
                if side != "most":
                    yield CountAtLeast(condition, args, mask_of(args), predicate=predicate, limit=limit)
                if side != "least":
                    shown = condition if side == "most" else None
                    yield AtMost(shown, args, mask_of(args), predicate=predicate, limit=limit)
            case _:
                assert_never(condition)

    def _call(self, condition: Condition, name: str, terms: Sequence[Term], **traits: Any) -> Instruction:
        args, signature = self._values(terms), (name, len(terms))
        places = self._program.stratification.input_places(signature)
        needs = mask_of(args[place] for place in places)
        if function := self._program.theory.functions.get(name):
            return Apply(condition, args, needs, name=name, function=function, inputs=len(places))
        return CallPredicate(condition, args, needs, predicate=self._program.predicate(signature), **traits)

    def _kind(self, kind: Kind) -> Instruction:
        below = frozenset(name for name in self._vocabulary.below_any(kind.kinds) if isinstance(name, str))
        binding = (c for c in without_choices(self._body) if isinstance(c, Link) or getattr(c, "sign", "") == "=")
        is_linked = any(kind.subject in variables(condition) for condition in binding)
        traits: dict[str, Any] = {"is_about_subject": True, "own_kinds": below, "offers_values": is_linked}
        if len(below) == 1:
            return self._call(kind, min(below), [kind.subject], **traits)
        args = self._values([kind.subject])
        needs = mask_of(args) if any(self._program.stratification.input_places((name, 1)) for name in below) else 0
        return CallPredicate(kind, args, needs, predicate=self._program.any_kind(below), **traits)

    def _test(self, condition: Condition, test: Test) -> Iterator[Instruction]:
        name = test.attribute
        match test.allowed:
            case IsUnknown():
                predicate = Predicate(FactSelector((name, direct(name)), 2, of_unknowns=True), 0, None)
                yield CallPredicate(condition, self._values([test.subject]), predicate=predicate, is_about_subject=True)
            case Among(values) if len(values) == 1 and not values & self._vocabulary.children.keys():
                yield self._call(condition, name, [test.subject, *values], is_about_subject=True)
            case Among() | Between() | Compared() as allowed:
                value = Variable(f"{name} {len(self._slots)}")  # the space keeps it apart from the user's
                yield self._call(condition, name, [test.subject, value], is_about_subject=True)
                args = self._values([value])
                yield Accept(None, args, mask_of(args), accepts=acceptor(allowed, self._vocabulary))
            case _:
                assert_never(test.allowed)

    def _comparison(self, comparison: Comparison) -> Iterator[Instruction]:
        results, steps = dict[Aggregate, Variable](), []
        for aggregate in dict.fromkeys(comparison.aggregates):
            outer, predicate = self._braces(aggregate)
            results[aggregate] = Variable(f"{aggregate.function} {len(self._slots)}")
            args = (*outer, self._slot(results[aggregate]))
            values = self._program.theory.value_variables(aggregate.conditions) - {aggregate.variable}
            given = mask_of(self._slot(variable) for variable in values & self._scope)
            steps.append(Reduce(None, args, mask_of(outer), predicate=predicate, aggregate=aggregate, given=given))
        yield from steps
        sides = self._values([with_aggregates(side, results.__getitem__) for side in arguments_of(comparison)])
        sums = [side for side in sides if isinstance(side, Arithmetic)]
        needs = mask_of([*(sums if comparison.sign == "=" else sides), *(step.args[-1] for step in steps)])
        sign, has_arithmetic = comparison.sign, comparison.has_arithmetic
        yield CompareTerms(comparison, sides, needs, sign=sign, has_arithmetic=has_arithmetic, aggregates=tuple(steps))

    def _braces(self, braces: Not | Count | Aggregate) -> tuple[Values, Predicate]:
        """The variables that the braces share with the clause, and a predicate of those and then of their own."""
        used = variables_in(braces) if isinstance(braces, Aggregate) else variables(braces)
        outer = [variable for variable in used if variable in self._scope]
        own, key = list[Variable](), None
        if not isinstance(braces, Not):
            matched = dict.fromkeys([braces.variable, *shared_variables(braces.conditions)])
            own, key = [v for v in matched if v not in outer and v != IT], answer_key(braces)
        local = {*own, *shared_variables(braces.conditions)}.difference(outer)
        compiler = _Compiler(self._program, self._rule, braces.conditions, [*outer, *own], self._in_order, local)
        level = self._program.stratification.level(braces.conditions)
        return self._values(outer), Predicate(
            None, level, lambda: [compiler.clause([*outer, *own], len(own))], outputs=len(own), key=key
        )

    def _choice(self, choice: OneOf, outside: set[Variable]) -> Instruction:
        head = [variable for variable in variables(choice) if variable in outside and variable in self._scope]

        def compiled() -> list[Clause]:
            return [
                _Compiler(self._program, self._rule, one, self._scope, self._in_order, self._local).clause(head)
                for one in choice.options
            ]

        predicate = Predicate(None, self._program.stratification.level([choice]), compiled)
        options = tuple(self._conjunction(option, outside) for option in choice.options)
        return Choose(choice, self._values(head), predicate=predicate, options=options)
