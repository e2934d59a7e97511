"""The reason for a `no` or a `maybe`: the closest attempt at any of a concept's blocks, and what is wrong with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Link, substituted, variables
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Variable, spell
from conceptlearn.core.verdict import Answer, Verdict
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.attempts import Attempts, best_attempts
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import heads, witnesses
from conceptlearn.matching.evidence import evidence
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.reasons import cast, named, shortened
from conceptlearn.matching.variable_order import VariableChoice

FIRST_CANDIDATES, MAX_CANDIDATES = 1024, 16_384
"""The candidates that an example tries for each variable: at first, and if a closer attempt may have been missed."""

MAX_NEAR_MISS = 2
"""The second, wider search looks only for attempts with so few faults. To look for worse ones would cost far more."""

MAX_FAILURES_TOLD = 3


def objections(
    index: Index, blocks: Sequence[Block], titles: Sequence[str], answer: Answer, among: Sequence[Mask], guesses: Mask
) -> dict[int, Verdict]:
    """The verdicts of examples whose answer is known. `among` has, for each block, those that may attempt it."""
    closest = _ClosestAttempts(index, blocks, answer, among)
    closest.run()
    found = {}
    for number, (at, attempts) in enumerate(closest.entries):
        if not len((won := attempts.where(closest.winners[attempts.table.goals] == number)).table):
            continue
        title, block = titles[at].replace(" of ", " at ", 1), blocks[at]
        failures = _Failures(index, block, answer, won)
        for row, (example, binding) in enumerate(zip(won.table.goals.tolist(), won.table.spelled(index), strict=True)):
            reason = failures.of(row)
            where = f"{title} ({cast(binding)})" if binding else title
            if closest.in_doubt[example]:
                reason = f"on the best attempt found{where}, {reason}; the search for a closer one reached its limit"
            elif where:
                reason = f"on the closest attempt{where}, {reason}"
            found[example] = Verdict(answer, bool(guesses[example]), reason, named(binding), failures.blamed[row])
    return found


class _ClosestAttempts:
    """The attempt with the fewest faults wins and, of those, the one that meets the most conditions.

    A fault is a broken `must` if the answer is `no`. A `maybe` breaks none, and its faults are its other broken lines.
    """

    def __init__(self, index: Index, blocks: Sequence[Block], answer: Answer, among: Sequence[Mask]) -> None:
        self.index, self.blocks, self.answer, self.among = index, blocks, answer, among
        self.entries: list[tuple[int, Attempts]] = []
        self.winners = np.full(index.size, -1)
        self.in_doubt: Mask = np.logical_or.reduce(among)
        self._fewest_possible = 0 if answer == "maybe" and index.has_unknowns else 1
        self._barred = np.inf if answer == "no" else 1 + max(len(block.lines) for block in blocks)
        self._faults, self._ranks = np.full(index.size, np.inf), np.zeros(index.size)

    def run(self) -> None:
        self._round(FIRST_CANDIDATES, lambda examples: self._faults[examples] + 1)
        if self.answer == "maybe":
            self._start_from_matches()
        self._round(MAX_CANDIDATES, lambda examples: np.minimum(self._faults[examples], MAX_NEAR_MISS + 1))

    def _round(self, candidates: int, ceilings: Callable[[Ints], Floats]) -> None:
        """The examples in doubt attempt each block, for fewer faults than their ceilings."""
        if not self.in_doubt.any():
            return
        floors = np.full(self.index.size, np.inf)
        for at, block in enumerate(self.blocks):
            start = heads(self.index, block.whole, self.among[at] & self.in_doubt)
            ceiling = ceilings(start.goals)
            untried = np.minimum(self._enter(at, start, candidates, ceiling), ceiling)
            floors[start.goals] = np.minimum(floors[start.goals], untried)
        self.in_doubt &= self._faults > np.maximum(floors, self._fewest_possible)

    def _start_from_matches(self) -> None:
        """Where the search missed the objects that meet every `must`, the matcher finds them."""
        missed = self.winners < 0
        for at, block in enumerate(self.blocks):
            for description in [block.required, block.whole] if self.index.has_world else [block.required]:
                start = witnesses(self.index, description, possibly=True, among=self.among[at] & missed)
                self._enter(at, start, FIRST_CANDIDATES, self._faults[start.goals] + 1)
        self.in_doubt |= missed & (self.winners >= 0)
        self.in_doubt &= self._faults > self._fewest_possible

    def _enter(self, at: int, start: Bindings, candidates: int, ceilings: Floats) -> Floats:
        """Let the attempts at one block compete, and give the fewest faults that an untried one could have."""
        if not len(start):
            return ceilings
        block = self.blocks[at]
        is_must = np.array([mark is Mark.MUST for mark, _ in block.lines], bool)
        weights: Floats = is_must.astype(float) if self.answer == "no" else np.where(is_must, float(self._barred), 1)
        ceilings = np.minimum(ceilings, self._barred)
        try:
            attempts, floors = best_attempts(self.index, block.whole, weights, start, ceilings, candidates)
        except InputError:
            # An attempt goes on past a broken condition, which may have kept the prover from such an error.
            return np.zeros(len(start))
        examples, broken = attempts.table.goals, attempts.broken
        faults = broken @ weights
        ranks = (broken & ~is_must).sum(axis=1) + 1 / (2 + (~broken).sum(axis=1))
        wins = (faults < self._faults[examples]) | (ranks < self._ranks[examples])
        winners = examples[wins]
        self._faults[winners], self._ranks[winners] = faults[wins], ranks[wins]
        self.winners[winners] = len(self.entries)
        self.entries.append((at, attempts.where(wins)))
        return floors


class _Failures:
    """What is wrong with each of the attempts at one block."""

    def __init__(self, index: Index, block: Block, answer: Answer, attempts: Attempts) -> None:
        self._index, self._block, self._table = index, block, attempts.table
        table, broken, choices = attempts
        self._told: list[list[str]] = [[] for _ in range(len(table))]
        self._counts = np.zeros(len(table), np.int64)
        self._is_maybe = answer == "maybe"
        brief = replace(block, lines=tuple(Line(mark, shortened(condition)) for mark, condition in block.lines))
        self._quoted = brief.as_printed
        self._objected: dict[tuple[Mark, Condition, str], Mask] = {}
        self.blamed: list[tuple[Condition, ...]] = [()] * len(table)
        lacks = _lacks(index, block, attempts)
        followed = [choice.variable for choice in choices if choice.suppliers and not choice.in_scene]
        for at, line in enumerate(block.lines):
            if answer == "maybe" or line.mark is Mark.MUST:
                # Once a link has led nowhere, the conditions on what it should have led to say nothing more.
                rows = broken[:, at] & _are_filled(index, table, set(followed).intersection(variables(line.condition)))
                self._tell(at, rows, "fails", lacks.get(at, {}))
            if answer == "maybe" and index.has_unknowns:
                undecided = ~broken[:, at] & ~meets(index, table, [line.condition], possibly=False)
                self._tell(at, undecided, "turns on an unknown", {})
        untold = self._counts == 0
        for at, line in enumerate(block.lines if untold.any() else ()):
            if answer == "maybe" or line.mark is Mark.MUST:
                self._tell(at, broken[:, at] & untold, "fails", {})

    def of(self, row: int) -> str:
        told, more = "; ".join(self._told[row]), self._counts[row] - MAX_FAILURES_TOLD
        if self._is_maybe and told and all(it.startswith("`usually ") for it in self._told[row]):
            told = f"no `must` is broken, but {told}"
        return f"{told}; and {more:,} more" if more > 0 else told or "no objects meet all the conditions at once"

    def _tell(self, at: int, rows: Mask, verb: str, lacks: dict[int, str]) -> None:
        """Object to the line in these rows, and in those for which `lacks` has the evidence."""
        line, has_room = self._block.lines[at], self._counts < MAX_FAILURES_TOLD
        # Two lines that are printed as one get one objection.
        objected = self._objected.setdefault((line.mark, self._quoted[at], verb), np.zeros(len(rows), bool))
        rows, lacks = rows & ~objected, {row: why for row, why in lacks.items() if not objected[row]}
        objected |= rows
        objected[list(lacks)] = True
        self._counts += rows
        self._counts[list(lacks)] += 1
        rows = rows & has_room
        facts = evidence(self._index, self._table.where(rows), line.condition)
        whys = dict(zip(np.flatnonzero(rows).tolist(), facts, strict=True))
        whys |= {row: why for row, why in lacks.items() if has_room[row]}
        mark = ("must " if line.mark is Mark.MUST else "usually ") if self._block.whole.of_scene else ""
        said = f"`{mark}{self._quoted[at]}` {verb}" if whys else ""
        for row, why in whys.items():
            self._told[row].append(f"{said} ({why})" if why else said)
            if verb == "fails":
                self.blamed[row] += (line.condition,)


def _are_filled(index: Index, table: Bindings, parts: set[Variable]) -> Mask:
    filled = np.ones(len(table), bool)
    for nodes in table.only(parts).columns.values():
        filled &= nodes != index.nobody
    return filled


def _lacks(index: Index, block: Block, attempts: Attempts) -> dict[int, dict[int, str]]:
    """For each line that should have supplied a part, the rows for which it has nothing, with the evidence."""
    table, found = attempts.table, dict[int, dict[int, str]]()
    later = {choice.variable for choice in attempts.choices}
    for choice in attempts.choices:
        unfilled = table[choice.variable] == index.nobody
        for at in choice.suppliers if unfilled.any() and not choice.in_scene else ():
            condition = block.lines[at].condition
            given = set(variables(condition)) - later
            rows = np.flatnonzero(unfilled & _are_filled(index, table, given))
            asked = table.take(rows).only([*given, *choice.rivals])
            whys = zip(rows.tolist(), _lacking(index, asked, condition, choice), strict=True)
            found[at] = {row: why for row, why in whys if why} | found.get(at, {})
        later.remove(choice.variable)
    return found


def _lacking(index: Index, table: Bindings, condition: Condition, choice: VariableChoice) -> Iterator[str]:
    """For each row, that nothing meets the condition, or nothing that is not taken; empty where something does."""
    unequal = [Comparison(choice.variable, "!=", rival) for rival in choice.rivals]
    has_any = meets(index, table, [condition], possibly=True)
    has_other = meets(index, table, [condition, *unequal], possibly=True) if unequal else has_any
    for binding, some, other in zip(table.spelled(index), has_any.tolist(), has_other.tolist(), strict=True):
        filled = shortened(substituted(condition, binding))
        lack = f"there is no {filled}" if isinstance(condition, Link) else f"nothing meets {filled}"
        if some and not other:
            taken = " and ".join(spell(binding[rival]) for rival in choice.rivals if rival in binding)
            lack += f" other than {taken}"
        yield "" if other else lack
