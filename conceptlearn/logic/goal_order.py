"""Which step of a clause to take next, given the slots that are ground."""

from __future__ import annotations

from conceptlearn.logic.instructions import (
    Accept,
    Apply,
    CallPredicate,
    Choose,
    Clause,
    CompareTerms,
    Instruction,
    Range,
    mask_of,
)
from conceptlearn.logic.unification import Unworkable, slot


class Plan:
    """The steps that remain. Each choice is made once, and remembered in `choices`.

    With `links_first`, as where an unknown may match, nothing is tested until the links have had
    their say on what each unknown could be.
    """

    __slots__ = ("_spliced", "choices", "clause", "links_first", "size", "steps")

    def __init__(self, clause: Clause, steps: tuple[Instruction, ...], links_first: bool) -> None:
        self.clause, self.steps, self.links_first = clause, steps, links_first
        self.size = len(clause.variables)
        self.choices: dict[int, tuple[Instruction, Plan]] = {}
        self._spliced: dict[Instruction, list[Plan]] = {}

    def choose(self, known: int) -> tuple[Instruction, Plan]:
        step = self._next(known)
        rest = tuple(other for other in self.steps if other is not step)
        choice = self.choices[known] = step, Plan(self.clause, rest, self.links_first)
        return choice

    def with_options(self, step: Choose) -> list[Plan]:
        if step not in self._spliced:
            self._spliced[step] = [Plan(self.clause, (*one, *self.steps), self.links_first) for one in step.options]
        return self._spliced[step]

    def _next(self, known: int) -> Instruction:
        steps = self.steps
        if self.clause.is_in_order and (call := next(filter(_calls_procedure, steps), None)):
            steps = steps[: steps.index(call)]
            if all(step.needs & ~known for step in steps):
                return next((step for step in steps if isinstance(step, CallPredicate)), call)
        ready = [step for step in steps if not step.needs & ~known]
        if ready:
            step = min(ready, key=_urgency_with_unknowns if self.links_first else _urgency)
            if self._recurs_blindly(step, known):
                return next(
                    (s for s in ready if isinstance(s, CallPredicate) and s.is_plain_link and s.mask & known), step
                )
            return step
        # A predicate that would rather have its arguments may yet manage without them.
        return next((step for step in self.steps if isinstance(step, CallPredicate)), None) or self._ranging(known)

    def _recurs_blindly(self, step: Instruction, known: int) -> bool:
        """Whether it would list its own predicate in full, as `path(?x, ?y)` in a search back from the end."""
        return isinstance(step, CallPredicate) and not step.mask & known and self.clause in step.predicate.clauses

    def _ranging(self, known: int) -> Range:
        numeric = [step for step in self.steps if _needs_numbers(step)]
        barred = known
        for step in numeric:
            barred |= step.mask
        results = mask_of(arg for step in self.steps if isinstance(step, Apply) for arg in step.args[step.inputs :])
        for avoided in (barred | results, barred):
            for step in self.steps:
                if free := step.needs & ~avoided:
                    return Range(None, (slot(_lowest(free)),))
        worked_out = results
        for step in numeric:
            worked_out |= step.mask & ~step.needs
        # Blame a variable that nothing would work out, rather than one that only waits for it.
        step = min(numeric, key=lambda step: not step.needs & ~known & ~worked_out)
        variable = self.clause.variables[_lowest(step.needs & ~known & ~worked_out or step.needs & ~known)]
        raise Unworkable(f"{variable} has no value when {step.condition or 'a test'} needs it")


def _calls_procedure(step: Instruction) -> bool:
    return isinstance(step, CallPredicate) and step.predicate.procedure is not None


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 2


def _needs_numbers(step: Instruction) -> bool:
    if isinstance(step, CompareTerms):
        return step.has_arithmetic or step.sign != "!="
    return isinstance(step, Accept) and step.accepts is not None


def _urgency(step: Instruction) -> int:
    """A test that cannot go wrong comes first: it may be what keeps a later step from going wrong."""
    return 0 if isinstance(step, Accept) or (isinstance(step, CompareTerms) and not step.has_arithmetic) else 1


def _urgency_with_unknowns(step: Instruction) -> int:
    if isinstance(step, CallPredicate) and step.is_plain_link:
        return -2
    return -1 if isinstance(step, Choose) else _urgency(step)
