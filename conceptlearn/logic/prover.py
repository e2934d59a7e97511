"""The top-down prover: it compiles a goal, runs tabled resolution on it, and reads answers and proofs back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Kind, Link, link, shared_variables, terms_of, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Fact, Term, Variable
from conceptlearn.logic.answer_tables import Derivation, Result, Tables, extended
from conceptlearn.logic.clauses import CompiledTheory
from conceptlearn.logic.evidence import ProofReader
from conceptlearn.logic.fact_store import FactStore, Situation
from conceptlearn.logic.instructions import Predicate, mask_of
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.tabling import TabledResolution
from conceptlearn.logic.theory import Theory, rule_error
from conceptlearn.logic.unification import TooManyInferences, Values, internal, resolved, slot

if TYPE_CHECKING:
    from conceptlearn.logic.prolog.database import Database, Procedures

__all__ = ["MAX_INFERENCES", "Answer", "Prover", "TooManyInferences"]

MAX_INFERENCES = 2_000_000
INFERENCES_A_FACT = 100
"""A goal gets so many more for each fact, so that the limit stops endless rules, and not large data."""
_STEPS_AN_INFERENCE = 4
"""So many steps of the Prolog interpreter take about as long as an inference."""
_MAX_KEPT = 500_000
"""Kept tables are dropped once this many inferences have gone into them."""


class Answer:
    """Values for a goal's variables. One that any value would do for is bound to a variable."""

    def __init__(self, derivation: Derivation, wanted: Sequence[Variable]) -> None:
        self._derivation, self._wanted = derivation, wanted

    @cached_property
    def binding(self) -> dict[Variable, Term]:
        binding = ProofReader(self._derivation).binding
        return {variable: binding[variable] for variable in self._wanted}

    @cached_property
    def proofs(self) -> tuple[Proof, ...]:
        """One for each condition of the goal."""
        return ProofReader(self._derivation).proofs()


class Prover:
    """`inferences` counts all its work so far: each step taken, and each fact, clause or answer tried.

    With `keep_tables`, what one goal worked out in full serves later goals on the same scene.
    """

    def __init__(self, theory: Theory, *, keep_tables: bool = True) -> None:
        self.theory, self.keep_tables = theory, keep_tables
        self.inferences = 0
        self.program = CompiledTheory(theory)
        self._tables: Tables = {}
        self._entries: dict[Signature, Predicate] = {}
        self._limit = MAX_INFERENCES
        self._database: Database | None = None
        self._situation: Situation
        self.set_world(theory.background.world)

    def set_world(self, facts: Sequence[Fact]) -> None:
        """Use these facts in place of the theory's own."""
        self._world = FactStore(facts, self.theory.vocabulary, in_scene=False)
        self._enter(None)

    def solve(
        self,
        conditions: Sequence[Condition],
        scene: Example | None = None,
        *,
        possibly: bool = False,
        first: bool = False,
        limit: int | None = None,
        head: Sequence[Term] | None = None,
        in_order: bool = False,
    ) -> list[Answer]:
        """The distinct answers that are certain or, with `possibly`, that unknowns leave open as well.

        They bind the variables of `head`: by default, all that are not local to a `not` or a count.
        A procedure is called as late as possible or, with `in_order`, where it is written.
        """
        wanted = [v for v in (shared_variables(conditions) if head is None else variables_in(*head)) if v != IT]
        clause = self.program.clause(wanted, conditions, in_order=in_order)
        goal = Predicate(None, self.program.stratification.level(conditions), lambda: [clause])
        args = tuple(map(slot, range(len(wanted))))
        results = self._search(goal, args, len(args), scene, possibly, first, limit)
        return [Answer(derivation, wanted) for _, derivation in results]

    def shortcut(self, rule: Rule) -> Predicate:
        """A rule from outside the theory, compiled for `solve_by`."""
        clause = self.program.clause(rule.head, rule.body, rule)
        return Predicate(None, self.program.stratification.level(rule.body), lambda: [clause])

    def solve_by(
        self, shortcut: Predicate, goal: Link | Kind, scene: Example | None = None, limit: int | None = None
    ) -> Answer | None:
        """The first certain answer that one rule, for the goal's predicate, gives."""
        terms = terms_of(goal)
        wanted = [variable for variable in variables_in(*terms) if variable != IT]
        args = tuple(internal(term, lambda variable: slot(wanted.index(variable))) for term in terms)
        for values, evidence in self._search(shortcut, args, len(wanted), scene, False, True, limit):
            clause = self.program.clause(wanted, [goal])
            env = extended([None] * len(clause.variables), range(len(wanted)), values or ())
            return Answer(Derivation(clause, env, (clause.steps[0], evidence, None)), wanted)
        return None

    def instances(self, name: str, args: Sequence[Term], limit: int | None = None) -> list[tuple[Term, ...]]:
        """The ground arguments of each answer to one call in the world. For many calls it is faster than `solve`."""
        wanted = variables_in(*args)
        call = tuple(internal(term, lambda variable: slot(wanted.index(variable))) for term in args)
        found = self._search(self._entry((name, len(args))), call, len(wanted), None, False, False, limit)
        rows = (
            tuple(resolved(arg, list(values or ())) for arg in call) for values, _ in found if not mask_of(values or ())
        )
        return list(rows)

    def conclusions(self, rules: Sequence[Rule], limit: int) -> list[list[tuple[Term, ...]]]:
        """For each rule, the arguments of all that it concludes in the world. One search serves them all."""
        width = max(len(rule.head) for rule in rules)
        heads = [(at, *rule.head, *[0] * (width - len(rule.head))) for at, rule in enumerate(rules)]
        clauses = [self.program.clause(head, rule.body, rule) for head, rule in zip(heads, rules, strict=True)]
        goal = Predicate(None, max(self.program.stratification.level(rule.body) for rule in rules), lambda: clauses)
        found: list[list[tuple[Term, ...]]] = [[] for _ in rules]
        for values, _ in self._search(goal, tuple(map(slot, range(width + 1))), width + 1, None, False, False, limit):
            assert values is not None
            rule = rules[values[0]]
            if mask_of(values):
                raise rule_error(rule, "it holds for any value, so its answers cannot be listed")
            found[values[0]].append(values[1 : len(rule.head) + 1])
        return found

    def _entry(self, signature: Signature) -> Predicate:
        if signature not in self._entries:
            names = tuple(Variable(f"x{at}") for at in range(signature[1]))
            self._entries[signature] = self.shortcut(Rule(signature[0], names, (link(signature[0], *names),)))
        return self._entries[signature]

    def _search(
        self,
        goal: Predicate,
        args: Values,
        slots: int,
        scene: Example | None,
        possibly: bool,
        first: bool,
        limit: int | None,
    ) -> list[Result]:
        if scene is not self._scene:
            self._enter(scene)
        elif not self.keep_tables or self.inferences - self._kept_since > _MAX_KEPT:
            self._forget()
        self._limit = MAX_INFERENCES + INFERENCES_A_FACT * self._situation.size if limit is None else limit
        search = TabledResolution(self.program, self._situation, self._tables, self._limit, self._interpreted)
        try:
            return search.answers(goal, args, slots, possibly, first)
        finally:
            self.inferences += search.inferences

    def _interpreted(self, search: TabledResolution, name: str, args: Values, slots: int) -> Iterator[Values]:
        from conceptlearn.logic.prolog.database import Database
        from conceptlearn.logic.prolog.interpreter import Interpreter

        self._database = self._database or Database(self._procedures, self._situation, self._asked)
        at_limit = f"stopped at the limit of {self._limit:,} inferences; it may never end"
        interpreter = Interpreter(self._database, search.left * _STEPS_AN_INFERENCE, at_limit)
        try:
            yield from interpreter.answers(name, args, slots)
        finally:
            search.inferences += interpreter.steps // _STEPS_AN_INFERENCE

    @cached_property
    def _procedures(self) -> Procedures:
        from conceptlearn.logic.prolog.database import Procedures

        return Procedures(self.theory)

    def _asked(self, signature: Signature, args: Values) -> list[Values]:
        """The interpreter's call of a predicate that has no clauses for it. The search under way keeps its tables."""
        tables = self._inner_tables.pop() if self._inner_tables else {}
        search = TabledResolution(self.program, self._situation, tables, self._limit, self._interpreted)
        found = search.answers(self._entry(signature), args, max(0, mask_of(args).bit_length() - 1), False, False)
        self._inner_tables.append(tables)
        self.inferences += search.inferences
        return [values or () for values, _ in found]

    def _enter(self, scene: Example | None) -> None:
        self._scene = scene
        self._database = None
        stated = FactStore(scene.facts if scene else (), self.theory.vocabulary, in_scene=True)
        self._situation = Situation(self._world, stated, scene.args if scene else ())
        self._forget()

    def _forget(self) -> None:
        self._tables.clear()
        self._inner_tables: list[Tables] = []
        self._kept_since = self.inferences
