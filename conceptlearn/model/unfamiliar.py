"""The names in new scenes that a model has never seen, and that look like slips for names that it has."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from conceptlearn.core.conditions import Test, atoms, listed, mentioned
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import Problem
from conceptlearn.core.terms import Fact
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.tokens import shown
from conceptlearn.language.typos import Nearness, Speller, likeliest
from conceptlearn.model.definitions import Definitions

_MAX_NAMES = 1000
_MIN_DOUBTED_LENGTH = 5
"""A shorter name that is one letter from a known one is more often a new word than a typo."""

Name = tuple[int | str, str]
"""A kind, attribute or link after its number of arguments, or a value after its attribute."""


class KnownNames:
    """The names in a model's definitions, declarations and kept examples, as they are when this is made."""

    def __init__(self, definitions: Definitions) -> None:
        conditions, vocabulary = definitions.all_conditions, definitions.vocabulary
        self._tested: set[Name] = {(arity, name) for (name, arity), _ in mentioned(conditions)}
        tests = (it for it in atoms(conditions) if isinstance(it, Test))
        self._tested |= {(it.attribute, value) for it in tests for value in listed(it) if isinstance(value, str)}
        stores = (it.store for it in definitions.learned.values() if it.task.target is None)
        facts = chain(definitions.background.world, *(it.facts for store in stores for it in store.distinct))
        self._known = {*self._tested, *_names(set(facts), vocabulary), *((2, it) for it in vocabulary.attributes)}
        self._declared = set(vocabulary.kinds)
        self._known.update((1, kind) for kind in self._declared if isinstance(kind, str))
        self._spellers: dict[int | str, Speller] = {}

    def slips(self, data: Dataset) -> dict[Name, Problem]:
        """A warning at the first use of each, unless reading has given one for that name already."""
        if data.has_rows or data.vocabulary.iris:
            return {}
        facts = set(chain(data.background.world, chain.from_iterable(example.facts for example in data)))
        declared = self._declared.union(data.vocabulary.kinds)
        new = {name for name in _names(facts, data.vocabulary) if name not in self._known and name[1] not in declared}
        told = "\n".join(warning.message.partition(";")[0] for warning in data.warnings)
        doubted = sorted((name for name in new if shown(name[1]) not in told), key=str)[:_MAX_NAMES]
        meant = {name: other for name in doubted if (other := self._meant(name))}
        return dict(_warnings(meant, data)) if meant else {}

    def _meant(self, name: Name) -> str | None:
        sort, word = name
        if sort not in self._spellers:
            words = [known for own, known in self._known if own == sort]
            self._spellers[sort] = Speller(words if len(words) <= _MAX_NAMES else ())

        def is_doubted(other: str, near: Nearness) -> bool:
            if (sort, other) not in self._tested:
                return near >= (Nearness.FORM if isinstance(sort, str) else Nearness.LIKELY)
            return near >= (Nearness.LIKELY if len(word) < _MIN_DOUBTED_LENGTH else Nearness.POSSIBLE)

        return likeliest({it: near for it, near in self._spellers[sort].near(word).items() if is_doubted(it, near)}, {})


def _names(facts: Iterable[Fact], vocabulary: Vocabulary) -> Iterator[Name]:
    attributes = {name for name, domain in vocabulary.attributes.items() if domain.type == "any"}
    for link, args in facts:
        yield len(args), link
        if link in attributes and len(args) == 2 and isinstance(value := args[1], str) and value.isidentifier():
            yield link, value


def _warnings(meant: dict[Name, str], data: Dataset) -> Iterator[tuple[Name, Problem]]:
    scenes = ((example.facts, f"in {example.name}, ", example.place) for example in data)
    world: Sequence[Fact] = data.background.world
    for facts, where, place in chain([(world, "", None)], scenes):
        for name in filter(meant.__contains__, _names(facts, data.vocabulary)):
            sort, word = name
            what = f"the value {shown(word)} of {shown(sort)}" if isinstance(sort, str) else shown(word)
            message = f"{where}{what} is new to the model; did you mean {shown(meant.pop(name))}?"
            yield name, Problem(message, place, is_warning=True)
