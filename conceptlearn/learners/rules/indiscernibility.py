"""A positive and a negative that nothing tells apart: exchanging them leaves all the facts as they were."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

import numpy as np

from conceptlearn.core.canonical_form import canonical_numbers
from conceptlearn.core.conditions import Comparison
from conceptlearn.core.example import Example, content_of, objects_of
from conceptlearn.core.terms import IT, Compound, Fact, Term, leaves
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.arrays import Mask

# These bound the search for a pair. Without one, nothing is said about the data.
_MAX_PAIRS = 20
_MAX_FACTS = 500
_MAX_COMPONENTS = 4096


def indiscernible_pair(space: SearchSpace, wrong: Mask) -> list[Example]:
    """Such a pair, one of which is misjudged; or nothing."""
    suspects = list(islice(_covered_alike(space, wrong), _MAX_PAIRS))
    if not suspects or space.index.background.functions:
        return []
    world = _World(space)
    return next((list(pair) for pair in suspects if world.are_alike(*pair)), [])


def _covered_alike(space: SearchSpace, wrong: Mask) -> Iterator[tuple[Example, Example]]:
    """Pairs that no component tells apart. That is no proof, since the search has tried only some components."""
    components, positives, examples = space.components, space.scorer.positives, space.index.examples
    octets = np.ascontiguousarray(components.covers[:, :: len(components) // _MAX_COMPONENTS + 1].T).view(np.uint8)
    held = np.unpackbits(octets, axis=1, count=len(wrong), bitorder="little")
    groups: dict[bytes, list[int]] = {}
    for at, column in enumerate(np.packbits(held, axis=0).T):
        groups.setdefault(column.tobytes(), []).append(at)
    for group in groups.values():
        if group[0] < positives <= group[-1] and wrong[group].any():
            mine = [examples[at] for at in group if at < positives]
            others = [examples[at] for at in group if at >= positives]
            same = {content_of(example): example for example in mine}
            yield from ((same[key], e) for e in others if (key := content_of(e)) in same)
            yield from zip(mine[:_MAX_PAIRS], reversed(others), strict=False)


class _World:
    """The shared facts, by the terms that they mention."""

    def __init__(self, space: SearchSpace) -> None:
        self.background = background = space.index.background
        self.attributes = space.index.vocabulary.attributes
        self.about: dict[Term, list[Fact]] = {}
        constants = (trait.right for trait in space.language.traits.stated if isinstance(trait, Comparison))
        self.fixed: set[object] = {*background.rule_constants, *constants, *background.vocabulary.kinds}
        """The terms whose names matter."""
        self.subjects = {fact.args[0] for fact in background.world if fact.args}
        for fact in background.world:
            for arg in fact.args:
                if isinstance(arg, Compound):
                    self.fixed.update(leaves(arg))
                else:
                    self.about.setdefault(arg, []).append(fact)

    def are_alike(self, one: Example, other: Example) -> bool:
        if one.facts or other.facts:
            return self._form(one, one.facts, self._own(one)) == self._form(other, other.facts, self._own(other))
        mine, theirs = set(one.args) - set(other.args), set(other.args) - set(one.args)
        if not all(map(self._is_an_id, mine | theirs)):
            return False
        # Each round also exchanges the things that only one of the two leads to, such as the cars of two trains.
        hidden = {Fact(one.concept, one.args), Fact(other.concept, other.args)}
        while True:
            left, right = (
                {fact for term in side for fact in self.about.get(term, ())} - hidden for side in (mine, theirs)
            )
            if len(left) != len(right) or len(left) > _MAX_FACTS:
                return False
            if self._form(one, left, mine) == self._form(other, right, theirs):
                return True
            near, far = ({arg for fact in side for arg in fact.args} - mine - theirs for side in (left, right))
            moving = {term for term in near ^ far if term in self.subjects and self._is_an_id(term)}
            if not moving:
                return False
            mine, theirs = mine | (moving & near), theirs | (moving & far)

    def _is_an_id(self, term: Term) -> bool:
        """A number has an order and may be compared, unless it only labels facts."""
        if term in self.fixed or isinstance(term, Compound):
            return False
        if isinstance(term, str):
            return True
        return term in self.subjects and all(term not in fact.args[1:] for fact in self.about[term])

    def _own(self, example: Example) -> set[Term]:
        """A scene's objects. Their names mean nothing outside it."""
        objects: set[Term] = {name for fact in example.facts for name in objects_of(fact, self.attributes)}
        return {name for name in objects.union(example.args) if name not in self.about and self._is_an_id(name)}

    def _form(self, example: Example, facts: Iterable[Fact], things: Collection[Term]) -> frozenset[object]:
        """The example and the facts, with the `things` numbered by their part in them."""
        statements = []
        for name, args in sorted([("", (IT, *example.args)), *facts], key=repr):
            # An attribute's value may only happen to be named like one of the things.
            objects = args[:1] if len(args) == 2 and name in self.attributes else args
            said = [None if arg in things else arg for arg in objects], args[len(objects) :]
            statements.append((repr((name, said)), tuple(arg for arg in objects if arg in things)))
        numbers = canonical_numbers(statements)
        return frozenset((said, tuple(numbers[thing] for thing in of)) for said, of in statements)
