"""Proofs of goals, from the top down."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from conceptlearn.core.conditions import Condition, Kind, Link, shared_variables, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Fact, Term, Variable
from conceptlearn.logic.clauses import Program
from conceptlearn.logic.evidence import Reading
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.stated import Situation, Stated
from conceptlearn.logic.steps import Predicate
from conceptlearn.logic.tables import Derivation, Result, Tables, extended
from conceptlearn.logic.tabling import Search, TooManyInferences
from conceptlearn.logic.theory import Theory
from conceptlearn.logic.unification import Values, internal, slot

__all__ = ["MOST_INFERENCES", "Answer", "Prover", "TooManyInferences"]

MOST_INFERENCES = 2_000_000
_MOST_KEPT = 500_000
"""Kept tables are dropped once this many inferences have gone into them."""


class Answer:
    """Values for a goal's variables. One that any value would do for is bound to a variable."""

    def __init__(self, derivation: Derivation, wanted: Sequence[Variable]) -> None:
        self._derivation, self._wanted = derivation, wanted

    @cached_property
    def binding(self) -> dict[Variable, Term]:
        binding = Reading(self._derivation).binding
        return {variable: binding[variable] for variable in self._wanted}

    @cached_property
    def proofs(self) -> tuple[Proof, ...]:
        """One for each condition of the goal."""
        return Reading(self._derivation).proofs()


class Prover:
    """`inferences` counts all its work so far: each step taken, and each fact, clause or answer tried.

    With `keep_tables`, what one goal worked out in full serves later goals on the same scene.
    """

    def __init__(self, theory: Theory, *, keep_tables: bool = True) -> None:
        self.theory, self.keep_tables = theory, keep_tables
        self.inferences = 0
        self.program = Program(theory)
        self._tables: Tables = {}
        self.set_world(theory.background.world)

    def set_world(self, facts: Sequence[Fact]) -> None:
        """Use these facts in place of the theory's own."""
        self._world = Stated(facts, self.theory.vocabulary, in_scene=False)
        self._enter(None)

    def solve(
        self,
        conditions: Sequence[Condition],
        scene: Example | None = None,
        *,
        possibly: bool = False,
        first: bool = False,
        limit: int = MOST_INFERENCES,
        head: Sequence[Term] | None = None,
    ) -> list[Answer]:
        """The distinct answers that are certain or, with `possibly`, that unknowns leave open as well.

        They bind the variables of `head`: by default, all that are not local to a `not` or a count.
        """
        wanted = [v for v in (shared_variables(conditions) if head is None else variables_in(*head)) if v != IT]
        clause = self.program.clause(wanted, conditions)
        goal = Predicate(None, self.program.demands.level(conditions), lambda: [clause])
        args = tuple(map(slot, range(len(wanted))))
        results = self._search(goal, args, len(args), scene, possibly, first, limit)
        return [Answer(derivation, wanted) for _, derivation in results]

    def shortcut(self, rule: Rule) -> Predicate:
        """A rule from outside the theory, compiled for `solve_by`."""
        clause = self.program.clause(rule.head, rule.body, rule)
        return Predicate(None, self.program.demands.level(rule.body), lambda: [clause])

    def solve_by(
        self, shortcut: Predicate, goal: Link | Kind, scene: Example | None = None, limit: int = MOST_INFERENCES
    ) -> Answer | None:
        """The first certain answer that one rule, for the goal's predicate, gives."""
        terms = goal.args if isinstance(goal, Link) else (goal.subject,)
        wanted = [variable for variable in variables_in(*terms) if variable != IT]
        args = tuple(internal(term, lambda variable: slot(wanted.index(variable))) for term in terms)
        for values, evidence in self._search(shortcut, args, len(wanted), scene, False, True, limit):
            clause = self.program.clause(wanted, [goal])
            env = extended([None] * len(clause.variables), range(len(wanted)), values or ())
            return Answer(Derivation(clause, env, (clause.steps[0], evidence, None)), wanted)
        return None

    def _search(
        self, goal: Predicate, args: Values, slots: int, scene: Example | None, possibly: bool, first: bool, limit: int
    ) -> list[Result]:
        if scene is not self._scene:
            self._enter(scene)
        elif not self.keep_tables or self.inferences - self._kept_since > _MOST_KEPT:
            self._forget()
        search = Search(self.program, self._situation, self._tables, limit)
        try:
            return search.answers(goal, args, slots, possibly, first)
        finally:
            self.inferences += search.inferences

    def _enter(self, scene: Example | None) -> None:
        self._scene = scene
        stated = Stated(scene.facts if scene else (), self.theory.vocabulary, in_scene=True)
        self._situation = Situation(self._world, stated, scene.args if scene else ())
        self._forget()

    def _forget(self) -> None:
        self._tables.clear()
        self._kept_since = self.inferences
