"""Speed-up learning: a prover that memoizes its answers, and compiles its proofs into rules (chunking)."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, Kind, Link, breadth
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact
from conceptlearn.language import parse, parse_goal
from conceptlearn.logic.ebl.chunking import Chunker, RuleChunk
from conceptlearn.logic.prover import Answer, Prover
from conceptlearn.logic.theory import Theory

Goal = str | Condition | Sequence[Condition]
Facts = str | Fact | Iterable[Fact]
_Question = tuple[tuple[Condition, ...], Example | None, bool]


class Solver:
    """It remembers up to `memory` answers, and drops them when the facts change. Chunks outlast such changes.

    >>> solver = Solver(parse("parent(ann, bo); rule grandparent(?x, ?z) if parent(?x, ?y), parent(?y, ?z)"))
    >>> solver.prove("grandparent(ann, cy)") is None
    True
    >>> solver.add("parent(bo, cy)")
    >>> [list(answer.binding.values()) for answer in solver.answers("grandparent(ann, ?who)")]
    [['cy']]
    """

    def __init__(self, background: Background | Dataset, *, memory: int = 10_000, chunking: bool = True) -> None:
        if memory < 0:
            raise InputError(f"memory is a number of answers, and cannot be {memory}")
        self._memory, self._chunking = memory, chunking
        self._remembered: OrderedDict[_Question, list[Answer]] = OrderedDict()
        self._held = self._other_inferences = 0
        self._start(background.background if isinstance(background, Dataset) else background)

    @property
    def inferences(self) -> int:
        """All the work so far: proving, trying chunks, explaining, and one for each recollection."""
        return self._other_inferences + self._prover.inferences + self._chunker.overhead

    @property
    def chunks(self) -> list[RuleChunk]:
        return [chunk for chunks in self._chunker.chunks.values() for chunk in chunks]

    def prove(self, goal: Goal, scene: Example | None = None) -> Answer | None:
        """One certain answer. Where there are several, a chunk may find another than the theory's first."""
        return next(iter(self._recalled((self._conditions(goal), scene, True))), None)

    def answers(self, goal: Goal, scene: Example | None = None) -> list[Answer]:
        """All the certain answers. Chunks are no help here, since the theory must be asked for the rest."""
        return self._recalled((self._conditions(goal), scene, False))[:]

    def _conditions(self, goal: Goal) -> tuple[Condition, ...]:
        if isinstance(goal, str):
            return parse_goal(goal, vocabulary=self._prover.theory.vocabulary)
        return (goal,) if isinstance(goal, Condition) else tuple(goal)

    def add(self, facts: Facts) -> None:
        more = _background(facts)
        vocabulary = self._background.vocabulary.joined(more.vocabulary)
        if vocabulary is not self._background.vocabulary:
            self._other_inferences = self.inferences
            self._start(replace(self._background, vocabulary=vocabulary, world=tuple(self._world)))
        self._set_world(self._world | dict.fromkeys(more.world))

    def remove(self, facts: Facts) -> None:
        """Take facts out of the world, a symmetric link in both directions. One that is not there is passed over."""
        gone = set(_background(facts).world)
        symmetric = self._background.vocabulary.symmetric
        gone |= {Fact(name, args[::-1]) for name, args in gone if name in symmetric and len(args) == 2}
        self._set_world({fact: None for fact in self._world if fact not in gone})

    def _start(self, background: Background) -> None:
        self._background, self._world = background, dict.fromkeys(background.world)
        # Kept tables would be a second memory, outside the bound.
        self._prover = Prover(Theory(background), keep_tables=False)
        self._chunker = Chunker(self._prover)
        self._forget()

    def _set_world(self, world: dict[Fact, None]) -> None:
        if len(world) != len(self._world):
            self._world = world
            self._prover.set_world(tuple(world))
            self._forget()

    def _forget(self) -> None:
        self._remembered.clear()
        self._held = 0

    def _recalled(self, question: _Question) -> list[Answer]:
        if question in self._remembered:
            self._other_inferences += 1
            self._remembered.move_to_end(question)
            return self._remembered[question]
        answers = self._worked_out(*question)
        if (len(answers) or 1) <= self._memory:
            self._remembered[question] = answers
            self._held += len(answers) or 1
        while self._held > self._memory:
            self._held -= len(self._remembered.popitem(last=False)[1]) or 1
        return answers

    def _worked_out(self, conditions: tuple[Condition, ...], scene: Example | None, first: bool) -> list[Answer]:
        match conditions:
            case (Link() | Kind() as goal,) if first and self._chunking and breadth(goal) < 2:
                answer = self._chunker.prove(goal, scene)
                return [answer] if answer else []
        return self._prover.solve(conditions, scene, first=first)


def _background(facts: Facts) -> Background:
    if not isinstance(facts, str):
        return Background(world=(facts,) if isinstance(facts, Fact) else tuple(facts))
    dataset = parse(facts)
    if dataset.background.rules or dataset.examples or dataset.blocks:
        raise InputError("a solver's facts can change, but not its rules; give it facts alone")
    return dataset.background
