"""The training examples of one concept, kept so that it can be learned again when more of them come."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from itertools import chain

from conceptlearn.core.attribute_value import as_table
from conceptlearn.core.background import Background
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table

SHORT_LESSON = 50
"""Past so many examples one more seldom changes anything, so its effect is not worked out at once."""


class ExampleStore(ABC):
    """`arity` is the number of arguments that a hand-written definition gives the concept."""

    def __init__(self, concept: str, examples: Sequence[Example] = (), arity: int | None = None) -> None:
        self.concept, self.arity = concept, arity
        self.dropped = 0
        """How many examples were learned from, and then let go."""
        self._set(examples)

    @abstractmethod
    def _set(self, examples: Sequence[Example]) -> None: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def distinct(self) -> Collection[Example]:
        """Each example once, in the order in which they came."""

    @property
    @abstractmethod
    def batches(self) -> Sequence[Sequence[Example]]:
        """The examples as they came, so that a table is still in columns."""

    @abstractmethod
    def add(self, example: Example) -> bool:
        """Whether the example is new."""

    @abstractmethod
    def remove(self, examples: Collection[Example]) -> None: ...

    @abstractmethod
    def checkpoint(self) -> Callable[[], None]:
        """A function that takes back whatever is added from now on."""

    def extend(self, examples: Sequence[Example], is_traced: bool = False) -> Sequence[Example]:
        """Add the examples, and return those that are new."""
        return [example for example in examples if self.add(example)]

    def defer(self, example: Example) -> bool:
        """Add the example only if that is sure to be safe, so that learning from it can wait. Says whether it did."""
        return False

    def keep_only(self, examples: Sequence[Example]) -> None:
        self.dropped += len(self) - len(examples)
        self._set(examples)

    def kept(self, background: Background, target: Target | None) -> Sequence[Example]:
        """The examples as one sequence, from which another learner could start."""
        return list(self.distinct)


class ExampleSet(ExampleStore):
    """It keeps a repeated example once."""

    def _set(self, examples: Sequence[Example]) -> None:
        self._examples = dict.fromkeys(examples)
        self._unhashed: Sequence[Example] = ()

    def __len__(self) -> int:
        return len(self._examples) + len(self._unhashed)

    @property
    def distinct(self) -> dict[Example, None]:
        if self._unhashed:
            self._set(self._unhashed)
        return self._examples

    @property
    def batches(self) -> Sequence[Sequence[Example]]:
        return [self._unhashed or list(self._examples)]

    def hold(self, examples: Sequence[Example]) -> None:
        """Take the first examples as they are, since hashing very many would cost more than learning from them."""
        self._unhashed = examples

    def add(self, example: Example) -> bool:
        if example.label is None:
            raise unlabelled(example)
        if (first := next(iter(self.distinct), None)) or self.arity is not None:
            _check_arity(example, len(first.args) if first else self.arity)
        if example in self._examples:
            return False
        self._examples[example] = None
        return True

    def remove(self, examples: Collection[Example]) -> None:
        for example in examples:
            self.distinct.pop(example, None)

    def checkpoint(self) -> Callable[[], None]:
        count = len(self.distinct)

        def undo() -> None:
            self._unhashed = ()
            while len(self._examples) > count:
                self._examples.popitem()

        return undo


class LargeExampleSet(ExampleSet):
    """It holds its first examples as they came, with any repeats, until something is added or removed."""

    def extend(self, examples: Sequence[Example], is_traced: bool = False) -> Sequence[Example]:
        if is_traced or len(self) or not (isinstance(examples, Table) or len({len(it.args) for it in examples}) == 1):
            return super().extend(examples)
        self.hold(examples)
        return examples


class ExampleBatches(ExampleStore):
    """It keeps repeats, since they count in a table's statistics."""

    def _set(self, examples: Sequence[Example]) -> None:
        self._batches: tuple[Sequence[Example], ...] = (examples,) if examples else ()
        self._deferred: list[Example] = []

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    @property
    def distinct(self) -> Collection[Example]:
        return dict.fromkeys(chain(*self._batches))

    @property
    def batches(self) -> Sequence[Sequence[Example]]:
        return self._batches

    def add(self, example: Example) -> bool:
        return bool(self.extend([example]))

    def extend(self, examples: Sequence[Example], is_traced: bool = False) -> Sequence[Example]:
        for example in () if isinstance(examples, Table) else examples:
            if example.label is None and not example.origin:
                raise unlabelled(example)
        self._batches = (*self._batches, examples)
        return examples

    def defer(self, example: Example) -> bool:
        if not self._batches or (example.label is None and not example.origin):
            return False
        first, is_deferring = self._batches[0], self._batches[-1] is self._deferred
        if len(example.args) != (0 if isinstance(first, Table) else len(first[0].args)):
            return False
        if not is_deferring:
            if len(self) < SHORT_LESSON:
                return False
            self._deferred = []
            self._batches = (*self._batches, self._deferred)
        self._deferred.append(example)
        return True

    def remove(self, examples: Collection[Example]) -> None:
        names = {example.name for example in examples}
        left = ([example for example in batch if example.name not in names] for batch in self._batches)
        self._batches = tuple(filter(None, left))

    def checkpoint(self) -> Callable[[], None]:
        batches = self._batches
        return lambda: setattr(self, "_batches", batches)

    def kept(self, background: Background, target: Target | None) -> Sequence[Example]:
        """Rows come as one table, which does not hold on to the tables that they came in."""
        if len(self._batches) > 1 and all(
            isinstance(it, Table) or all(e.origin and not e.own_name for e in it) for it in self._batches
        ):
            self._batches = (as_table(self._batches, self.concept, background),)
        return self._batches[0] if len(self._batches) == 1 else list(chain(*self._batches))


def unlabelled(example: Example) -> InputError:
    return InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)


def of_one_arity(examples: Sequence[Example]) -> Sequence[Example]:
    for example in examples:
        _check_arity(example, len(examples[0].args))
    return examples


def _check_arity(example: Example, arity: int | None) -> None:
    if len(example.args) != arity:
        message = f"{example.concept} has {arity} arguments elsewhere, but {len(example.args)} here"
        raise InputError(message, example.place)
