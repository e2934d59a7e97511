"""Made-up scenes that a person can judge: no soup sits at the table, and nobody is their own ancestor.

An object's *sort* is the set of attributes that it has or, if it has none, the highest kinds above its own. A scene is
natural if each kind, and each end of a link, goes with a sort that it goes with in the lesson.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from graphlib import CycleError, TopologicalSorter
from itertools import count
from string import digits

from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Term, replaced
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.search.variations import Variations

Sort = frozenset[Term]

_TRIES = 6


class NaturalVariations(Variations):
    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, seed: int = 0) -> None:
        super().__init__(examples, vocabulary, seed)
        self._roots = {
            kind: {it for it in vocabulary.above(kind) - {kind} if len(vocabulary.above(it)) == 1}
            for kind in self._kinds
        }
        self._ends = {end for example in examples for end in self._link_ends(example)}
        self._cyclic = {name for example in examples for name in self._cycles(example)} | vocabulary.symmetric
        self._kinds_of = self._kinds_by_sort()

    def redrawn(self, example: Example, share: float) -> Example:
        """The same objects and links, with about this share of the kinds and values drawn anew."""
        sorts, facts = self._sorts(example), list[Fact]()
        for fact in example.facts:
            if self.random.random() >= share or self._is_link(*fact):
                facts.append(fact)
            elif len(fact.args) == 1:
                facts.append(self._with_kind(fact, sorts))
            else:
                facts.append(self._with_value(fact, example) if fact.link in self._values else fact)
        return replace(example, label=None, own_name=None, place=None, facts=tuple(dict.fromkeys(facts)))

    def changed(self, example: Example) -> Example:
        for _ in range(_TRIES):
            changed = super().changed(example)
            if set(self._link_ends(changed)) <= self._ends and self._cyclic.issuperset(self._cycles(changed)):
                return changed
        return replace(example, label=None)

    def renamed(self, example: Example) -> Example:
        """An object that is named after a kind which it no longer has, as in `cup2: plate`, is named after its own."""
        kinds: defaultdict[Term, list[str]] = defaultdict(list)
        for name, args in example.facts:
            if len(args) == 1:
                kinds[args[0]].append(name)
        taken = {arg for fact in (*example.facts, *example.background.world) for arg in fact.args}
        names: dict[Term, Term] = {}
        for old, own in kinds.items():
            stem = str(old).rstrip(digits + "-_")
            if stem in self._kinds and not any(stem in self.vocabulary.above(kind) for kind in own):
                names[old] = next(name for n in count(1) if (name := f"{own[0]}{n}") not in taken)
                taken.add(names[old])
        facts = tuple(
            Fact(name, tuple(replaced(arg, names) for arg in args))
            if self._is_link(name, args)
            else Fact(name, (replaced(args[0], names), *args[1:]))
            for name, args in example.facts
        )
        return replace(example, facts=facts, args=tuple(replaced(arg, names) for arg in example.args))

    def _other_kind(self, example: Example) -> list[Fact] | None:
        if (old := self._picked(example, lambda fact: len(fact.args) == 1)) is None:
            return None
        new = self._with_kind(old, self._sorts(example))
        return None if new == old else [new if it == old else it for it in example.facts]

    def _with_kind(self, old: Fact, sorts: defaultdict[Term, Sort]) -> Fact:
        return Fact(self.random.choice(self._kinds_of.get(sorts[old.args[0]], [old.link])), old.args)

    def _between(self, one: Term, other: Term, attribute: str) -> Term:
        if isinstance(one, str) and isinstance(other, str):
            with suppress(ValueError, OverflowError):
                first, second = map(date.fromisoformat, (one, other))
                if (first.isoformat(), second.isoformat()) == (one, other):
                    return (first + (second - first) * self.random.uniform(-1 / 4, 5 / 4)).isoformat()
        return super()._between(one, other, attribute)

    def _sorts(self, example: Example) -> defaultdict[Term, Sort]:
        sorts: defaultdict[Term, Sort] = defaultdict(frozenset)
        for name, args in example.facts:
            if len(args) == 2 and name in self.vocabulary.attributes:
                sorts[args[0]] |= {name}
        described = set(sorts)
        for name, args in example.facts:
            if len(args) == 1 and args[0] not in described:
                sorts[args[0]] |= self._roots[name]
        return sorts

    def _kinds_by_sort(self) -> dict[Sort, list[str]]:
        """A kind that no example shows goes with its nearest relatives."""
        shown: set[tuple[str, Sort]] = set()
        for example in self.examples:
            sorts = self._sorts(example)
            shown |= {(name, sorts[args[0]]) for name, args in example.facts if len(args) == 1}
        pairs, above = set(shown), self.vocabulary.above
        for kind in set(self._kinds) - {name for name, _ in shown}:
            shared = {(name, sort): len(above(kind) & above(name)) for name, sort in shown}
            pairs |= {(kind, sort) for (_, sort), size in shared.items() if size == max(shared.values())}
        return {sort: sorted(kind for kind, own in pairs if own == sort) for _, sort in pairs}

    def _link_ends(self, example: Example) -> Iterator[tuple[str, int, Sort]]:
        sorts = self._sorts(example)
        for name, args in example.facts:
            if self._is_link(name, args):
                is_symmetric = name in self.vocabulary.symmetric
                yield from ((name, 0 if is_symmetric else at, sorts[arg]) for at, arg in enumerate(args))

    def _cycles(self, example: Example) -> Iterator[str]:
        """The links that lead from some object back to it."""
        graphs: defaultdict[str, TopologicalSorter[Term]] = defaultdict(TopologicalSorter)
        for name, args in example.facts:
            if len(args) == 2 and name not in self.vocabulary.attributes:
                graphs[name].add(*args)
        for name, graph in graphs.items():
            try:
                graph.prepare()
            except CycleError:
                yield name
