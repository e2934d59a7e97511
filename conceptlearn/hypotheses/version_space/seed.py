"""All that can be said of the smallest positive scene, and how much of that another scene meets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import perm

import numpy as np

from conceptlearn.core.conditions import Compared, Condition, Kind, Link, Sign, Test, has_value, variables
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, magnitude, replaced, sort_key
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import heads
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.reasons import stated
from conceptlearn.matching.steps import clashes
from conceptlearn.search.link_refinement import LinkRefiner
from conceptlearn.search.operators import exhausts
from conceptlearn.search.training_set import TrainingSet, holds_own_name

MAX_PARTS = 6
"""How many objects the smallest positive may have, besides its arguments."""

MAX_CASTINGS = 100_000
"""In how many ways one scene's objects may be given those parts."""

_MAX_RANGE = 64
_ROWS_A_PASS = 2**16


class Ladders:
    """`conditions` come in ladders, most general first; `above[i]` holds those that condition `i` implies."""

    def __init__(self, vocabulary: Vocabulary, head: tuple[Term, ...], parts: list[Variable]) -> None:
        self.vocabulary, self.head, self.parts = vocabulary, head, parts
        self.conditions: list[Condition] = []
        self.above: list[int] = []
        self.is_finite = True

    def turned(self, condition: Condition) -> Condition:
        """A symmetric link in its one spelling."""
        if isinstance(condition, Link) and len(condition.args) == 2 and condition.name in self.vocabulary.symmetric:
            return Link(condition.name, tuple(sorted(condition.args, key=sort_key)))
        return condition

    def add(self, ladder: Iterable[Condition]) -> None:
        implied = 0
        for condition in ladder:
            if condition not in self.conditions:
                self.conditions.append(condition)
                self.above.append(0)
            at = self.conditions.index(condition)
            self.above[at] |= implied
            implied = self.above[at] | 1 << at

    def add_kind(self, subject: Term, kind: Term) -> None:
        for pair in self._steps_down_to(kind):
            self.add(Kind(subject, frozenset({str(name)})) for name in pair)

    def add_value(self, subject: Term, name: str, value: Term, seen: Iterable[Term]) -> None:
        """`seen` are the attribute's values, which are the bounds on a number outside a declared range."""
        if self.is_amount(name, value):
            self._add_bounds(subject, name, value, seen)
        elif value is not UNKNOWN and not holds_own_name(value):
            for pair in self._steps_down_to(value):
                tests = (has_value(subject, name, kind) for kind in pair)
                self.add(test for test in tests if not exhausts(test, self.vocabulary))

    def is_amount(self, name: str, value: Term) -> bool:
        return bool(magnitude(value)) and name not in self.vocabulary.listed and len(self.vocabulary.above(value)) == 1

    def is_ranged(self, name: str) -> bool:
        domain = self.vocabulary.attributes.get(name, AttributeDomain())
        return domain.type == "range" and domain.high - domain.low < _MAX_RANGE

    def _steps_down_to(self, term: Term) -> Iterator[tuple[Term, ...]]:
        above = self.vocabulary.above
        for kind in sorted(above(term), key=lambda kind: (len(above(kind)), sort_key(kind))):
            yield (kind,)
            yield from ((higher, kind) for higher in sorted(above(kind) - {kind}, key=sort_key))

    def _add_bounds(self, subject: Term, name: str, value: Term, seen: Iterable[Term]) -> None:
        domain, size = self.vocabulary.attributes.get(name, AttributeDomain()), magnitude(value)
        is_ranged = self.is_ranged(name)
        self.is_finite &= is_ranged
        terms = range(domain.low, domain.high + 1) if is_ranged else seen
        alike = [
            (other, term) for term in terms if (other := magnitude(term)) and size and other.is_date == size.is_date
        ]
        ordered = [term for _, term in sorted(alike)]
        sides: list[tuple[Sign, Sign, list[Term]]] = [(">=", ">", ordered), ("<=", "<", ordered[::-1])]
        for closed, strict, bounds in sides:
            bounds = bounds[: bounds.index(value) + 1]
            steps = (
                [(closed, b) for b in bounds[1:]]
                if is_ranged
                else [(s, b) for b in bounds for s in (closed, strict)][:-1]
            )
            self.add(Test(subject, name, Compared(sign, bound)) for sign, bound in steps)

    def closure(self, places: Iterable[int]) -> int:
        mask = 0
        for at in places:
            mask |= 1 << at | self.above[at]
        return mask

    def lowest(self, mask: int) -> int:
        """The conditions that no other of them implies."""
        implied = 0
        for at, above in enumerate(self.above):
            implied |= above if mask >> at & 1 else 0
        return mask & ~implied

    def highest(self, mask: int) -> int:
        """The conditions that imply no other of them."""
        return sum(1 << at for at, above in enumerate(self.above) if mask >> at & 1 and not above & mask)

    def castings(self, index: Index, among: Mask, possibly: bool) -> list[list[int]]:
        """For each example asked, the sets of conditions that its castings meet."""
        objects = np.bincount(index.scene_objects.scenes, minlength=index.size) - len(set(self.head))
        ways = {size: perm(max(size, len(self.parts)), len(self.parts)) for size in set(objects[among].tolist())}
        if max(ways.values(), default=0) > MAX_CASTINGS:
            raise InputError(
                f"a scene of {max(ways)} objects can play {len(self.parts)} parts in more than {MAX_CASTINGS:,} ways, "
                "which is the limit of a version space; use --method near-miss"
            )
        start = heads(index, Description(self.head, ()), among)
        passes = np.cumsum([ways[size] for size in objects[start.goals].tolist()]) // _ROWS_A_PASS
        found: dict[int, list[int]] = {}
        for rows in np.split(np.arange(len(start)), np.flatnonzero(np.diff(passes)) + 1):
            table = self._every_casting(index, start.take(rows), objects)
            met = np.zeros((len(table), len(self.conditions)), bool)
            for at, condition in enumerate(self.conditions):
                met[:, at] = meets(index, table, [condition], possibly)
                for nodes in table.only(variables(condition)).columns.values():
                    met[:, at] &= nodes != index.nobody
            packed = np.packbits(met, axis=1, bitorder="little")
            for example, group in groupby(
                sorted(set(zip(table.goals.tolist(), map(bytes, packed), strict=True))), lambda p: p[0]
            ):
                found[example] = [int.from_bytes(mask, "little") for _, mask in group]
        return [found.get(example, []) for example in np.flatnonzero(among).tolist()]

    def _every_casting(self, index: Index, table: Bindings, objects: np.ndarray) -> Bindings:
        """A scene with too few objects leaves that many parts to nobody."""
        for part in self.parts:
            vacant = sum((nodes == index.nobody for nodes in table.columns.values()), np.zeros(len(table), int))
            short = table.where(vacant < len(self.parts) - objects[table.goals])
            tables = [short.plus({part: np.full(len(short), index.nobody)})]
            for hits in index.scene_objects.find({}, table.scenes):
                rows, facts = hits.pairs()
                grown = table.take(rows).plus({part: index.scene_objects.columns[0][facts]})
                tables.append(grown.where(~clashes(index, grown, part, list(table.columns))))
            table = Bindings.stacked(tables)
        return table


class Seed(Ladders):
    """The conditions that the lesson's smallest positive meets."""

    def __init__(self, lesson: TrainingSet) -> None:
        index = lesson.index
        sizes = np.bincount(index.scene_objects.scenes, minlength=index.size)
        at = min(np.flatnonzero(lesson.positive).tolist(), key=lambda at: (lesson.vague[at], sizes[at]))
        form = lesson.forms[at]
        objects = index.terms(index.scene_objects.columns[0][index.scene_objects.scenes == at])
        cast = self._named([*dict.fromkeys([*form.anonymous.args, *sorted(objects, key=sort_key)])], form.names)
        head = tuple(cast[arg] for arg in form.anonymous.args)
        super().__init__(lesson.vocabulary, head, [variable for variable in cast.values() if variable not in head])
        if len(self.parts) > MAX_PARTS:
            raise InputError(
                f"a version space takes a positive of at most {MAX_PARTS} objects, but the smallest, "
                f"{lesson.examples[at].name}, has {len(self.parts)}; use --method near-miss"
            )
        scene = np.array([at])
        row = Bindings.start(scene, {variable: index.nodes_of(term, scene) for term, variable in cast.items()})
        links = [self.turned(link) for _, link in LinkRefiner(index).links_among(row)]
        links += [
            Link(name, tuple(replaced(arg, cast) for arg in args))
            for name, args in form.anonymous.facts
            if self._is_link(name, args)
        ]
        events = (Link(name, ()) for name, arity in index.signatures if arity == 0 and index.is_derived(name, 0))
        links += [event for event in events if meets(index, row, [event], possibly=False)[0]]
        for link in dict.fromkeys(map(self.turned, links)):
            self.add([link])
        for subject in [IT, *cast.values()]:
            self._describe(index, row, subject)
        self.everything = (1 << len(self.conditions)) - 1

    def _is_link(self, name: str, args: tuple[Term, ...]) -> bool:
        return len(args) != 1 and UNKNOWN not in args and not (len(args) == 2 and name in self.vocabulary.attributes)

    @staticmethod
    def _named(objects: list[Term], names: dict[Term, Term]) -> dict[Term, Variable]:
        cast: dict[Term, Variable] = {}
        for number, term in enumerate(objects):
            wish = Variable(re.sub(r"\W", "_", str(names.get(term, ""))))
            cast[term] = Variable(f"x{number + 1}") if wish in (IT, Variable("")) else wish
            while cast[term] in list(cast.values())[:-1]:
                cast[term] = Variable(f"{cast[term].name}_")
        return cast

    def _describe(self, index: Index, row: Bindings, subject: Variable) -> None:
        for kind in stated(index, row, Kind(subject, frozenset()))[0]:
            self.add_kind(subject, kind)
        for name in [name for name, arity in index.signatures if arity == 2 and name in self.vocabulary.attributes]:
            for value in stated(index, row, has_value(subject, name))[0]:
                self.add_value(subject, name, value, _values_of(index, name))


def _values_of(index: Index, attribute: str) -> Iterator[Term]:
    yield from index.terms(index.relation(attribute, 2).values[0])
