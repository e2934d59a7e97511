"""Made-up scenes that differ a little from the training examples.

Hypotheses that agree on the examples are told apart on these, and questions are chosen from them.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from random import Random
from string import digits

from conceptlearn.core.example import Example, content_of, objects_of
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Number, Term, number, replaced, sort_key
from conceptlearn.core.vocabulary import Vocabulary

_TRIES = 3


class Variations:
    """A change uses only the lesson's own kinds, values and links, so that the scene stays one that could occur."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, seed: int = 0) -> None:
        self.examples, self.vocabulary, self.random = examples, vocabulary, Random(seed)
        self._seen = {content_of(it) for it in examples}
        self._facts = [fact for example in examples for fact in example.facts]
        values: defaultdict[str, set[Term]] = defaultdict(set)
        for name, args in self._facts:
            if len(args) == 2 and name in vocabulary.attributes and args[1] is not UNKNOWN:
                values[name].add(args[1])
        self._values = {
            name: sorted({*seen, *vocabulary.attributes[name].values}, key=sort_key) for name, seen in values.items()
        }
        self._links = sorted({(name, len(args)) for name, args in self._facts if self._is_link(name, args)})
        stated = {name for name, args in self._facts if len(args) == 1}
        tops = {kind for name in stated for kind in vocabulary.above(name)}
        lowest = {str(it) for kind in tops for it in vocabulary.below(kind) if it not in vocabulary.children}
        self._kinds = sorted(stated | lowest)
        self._changes: list[Callable[[Example], list[Fact] | None]] = [self._without_object, self._with_object]
        self._changes += [self._other_kind] * (2 * (len(self._kinds) > 1))
        self._changes += [self._other_value] * min(2 + len(self._values), 5) * bool(self._values)
        self._changes += [self._without_link, self._with_link, self._moved_link] * bool(self._links)

    def made(self, size: int, max_changes: int, sources: Sequence[Example] = ()) -> list[Example]:
        """At most so many, from the `sources` or else from positives and negatives in turn. Each scene is new."""
        groups = (
            [sources] if sources else [[it for it in self.examples if it.label is label] for label in (True, False)]
        )
        classes, seen, found = [group for group in groups if group], self._seen, list[Example]()
        for turn in range(_TRIES * size):
            example = self.random.choice(classes[turn % len(classes)])
            for _ in range(self.random.randint(1, max_changes)):
                example = self.changed(example)
            if example.facts and (key := content_of(example)) not in seen:
                seen.add(key)
                found.append(example)
            if len(found) == size:
                break
        return found

    def changed(self, example: Example) -> Example:
        for _ in range(_TRIES):
            if (facts := self.random.choice(self._changes)(example)) is not None:
                return Example(
                    example.concept, None, tuple(dict.fromkeys(facts)), example.args, None, example.background
                )
        return replace(example, label=None)

    def _is_link(self, name: str, args: tuple[Term, ...]) -> bool:
        return len(args) != 1 and not (len(args) == 2 and name in self.vocabulary.attributes)

    def _objects(self, example: Example) -> list[Term]:
        attributes = self.vocabulary.attributes
        return list(dict.fromkeys(name for fact in example.facts for name in objects_of(fact, attributes)))

    def _picked(self, example: Example, is_wanted: Callable[[Fact], bool]) -> Fact | None:
        facts = [fact for fact in example.facts if is_wanted(fact)]
        return self.random.choice(facts) if facts else None

    def _without_object(self, example: Example) -> list[Fact] | None:
        if not (objects := [it for it in self._objects(example) if it not in example.args]):
            return None
        gone = self.random.choice(objects)
        return [fact for fact in example.facts if gone not in fact.args]

    def _with_object(self, example: Example) -> list[Fact] | None:
        """A copy of an object of this scene, perhaps with its links, or of an object of another scene."""
        source = self.random.choice([example, example, self.random.choice(self.examples)])
        if not (objects := self._objects(source)):
            return None
        old, taken = self.random.choice(objects), {arg for fact in example.facts for arg in fact.args}
        new = next(name for n in count(2) if (name := f"{str(old).rstrip(digits)}{n}") not in taken)
        with_links = source is example and self.random.random() < 1 / 2
        own = [
            it for it in source.facts if (old in it.args and with_links if self._is_link(*it) else it.args[0] == old)
        ]
        return [*example.facts, *(Fact(name, tuple(replaced(arg, {old: new}) for arg in args)) for name, args in own)]

    def _other_kind(self, example: Example) -> list[Fact] | None:
        if (old := self._picked(example, lambda fact: len(fact.args) == 1)) is None:
            return None
        return [Fact(self.random.choice(self._kinds), it.args) if it == old else it for it in example.facts]

    def _other_value(self, example: Example) -> list[Fact] | None:
        if (old := self._picked(example, lambda fact: len(fact.args) == 2 and fact.link in self._values)) is None:
            return None
        new = self._with_value(old, example)
        return [new if it == old else it for it in example.facts]

    def _with_value(self, old: Fact, example: Example) -> Fact:
        """A value of this scene, one of the lesson, or one between two of those."""
        values, way = self._values[old.link], self.random.random()
        if way < 1 / 4 and old.args[0] != IT:
            values = [args[-1] for name, args in example.facts if name == old.link]
        value = self.random.choice(values)
        if way > 1 / 2 and not self.vocabulary.attributes[old.link].values:
            value = self._between(value, self.random.choice(values), old.link)
        return Fact(old.link, (old.args[0], value))

    def _between(self, one: Term, other: Term, attribute: str) -> Term:
        """A number between two others or a little beyond them, with no more decimals than they have."""
        if not isinstance(one, int | float) or not isinstance(other, int | float):
            return one
        value = number(round(one + (other - one) * self.random.uniform(-1 / 4, 5 / 4), decimal_places(one, other)))
        domain = self.vocabulary.attributes[attribute]
        is_outside = domain.type == "range" and not domain.low <= value <= domain.high
        return one if is_outside or value <= 0 < min(one, other) or value < 0 <= min(one, other) else value

    def _without_link(self, example: Example) -> list[Fact] | None:
        old = self._picked(example, lambda fact: self._is_link(*fact))
        return None if old is None else self._less(example, old)

    def _less(self, example: Example, link: Fact) -> list[Fact]:
        gone = {link, Fact(link.link, link.args[::-1])} if link.link in self.vocabulary.symmetric else {link}
        return [fact for fact in example.facts if fact not in gone]

    def _with_link(self, example: Example) -> list[Fact] | None:
        (name, arity), objects = self.random.choice(self._links), self._objects(example)
        return (
            [*example.facts, Fact(name, tuple(self.random.sample(objects, arity)))] if len(objects) >= arity else None
        )

    def _moved_link(self, example: Example) -> list[Fact] | None:
        """A link with one end at another object, or turned round."""
        if (old := self._picked(example, lambda fact: self._is_link(*fact) and bool(fact.args))) is None:
            return None
        end, new = self.random.choice(old.args), self.random.choice(self._objects(example) or old.args)
        args = tuple(new if arg == end else end if arg == new else arg for arg in old.args)
        return [*self._less(example, old), Fact(old.link, args)]


def decimal_places(*numbers: Number) -> int:
    """How many it takes to write all the numbers, up to nine."""
    return next((places for places in range(9) if all(round(it, places) == it for it in numbers)), 9)
