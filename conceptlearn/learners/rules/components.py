"""The components found so far, and the examples that each covers as a bitset."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Condition, Not, all_variables
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.language_bias import Sort
from conceptlearn.matching.arrays import Floats, Ints, Mask, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.search.variable_names import with_renamed_variables

Bitset = NDArray[np.uint64]
Addition = tuple[tuple[Condition, ...], dict[Variable, Sort]]
"""Conditions, and the variables that they bring."""


_SMALL_PRODUCT = 50_000
_SPENT = np.empty((0, 0), bool)


def span(line: Bitset) -> slice:
    """The words from the first that has a bit to the last."""
    (words,) = line.nonzero()
    return slice(int(words[0]), int(words[-1]) + 1) if len(words) else slice(0)


def overlaps(lines: Bitset, columns: Bitset) -> Ints:
    """How many bits each line shares with each column."""
    if not len(columns):
        return np.zeros((*lines.shape[:-1], columns.shape[1]), np.int64)
    if lines.size * columns.shape[1] < _SMALL_PRODUCT:
        shared = lines[..., None] & columns
    elif lines.ndim > 1:
        return np.array([overlaps(line, columns) for line in lines])
    else:
        (words,) = lines.nonzero()
        shared = columns.take(words, axis=0)
        shared &= lines[words, None]
    # The narrower the sums, the more of them a processor takes at once.
    counts: Ints = np.add.reduce(np.bitwise_count(shared), -2, np.uint16 if len(columns) < 1024 else np.int64)
    return counts.astype(np.int64)


@dataclass(eq=False)
class Component:
    """`table` holds its matches, once it has been refined. Variables that `sorts` lacks can no longer be used."""

    parent: Component | None
    added: tuple[Condition, ...]
    sorts: dict[Variable, Sort]
    bits: float = 0
    size: int = 0
    variables: int = 0
    table: Bindings | None = field(default=None, repr=False)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (*self.parent.conditions, *self.added) if self.parent else self.added

    def apart(self, head: Sequence[Variable], tag: str) -> tuple[tuple[Condition, ...], dict[Variable, Variable]]:
        """Its conditions with variables that no other component has, and how they were renamed."""
        conditions = self.conditions
        used = [*all_variables(conditions), *self.sorts]
        renaming: dict[Variable, Variable] = {v: v if v in head else Variable(f"{tag}{v.name}") for v in used}
        return tuple(with_renamed_variables(condition, renaming) for condition in conditions), renaming


class Refinements(NamedTuple):
    """Some ways to add to a component: `held` has a line for each, with a column for each of the `examples`.

    A batch that `opens` the way to others is kept even if it covers just what another component does.
    One that `quantifies` keeps its variable to itself.
    """

    held: Mask
    examples: Ints
    bits: Floats | float
    size: int
    variables: int
    build: Callable[[int], Addition]
    opens: bool = False
    negates: bool = False
    quantifies: bool = False

    def after(self, addition: Addition, bits: float) -> Refinements:
        """The same, each preceded by links that cost so many bits and bring the variables."""
        links, sorts = addition
        return self._replace(
            bits=self.bits + bits,
            size=self.size + len(links),
            variables=len(sorts),
            build=lambda at: ((*links, *self.build(at)[0]), sorts),
        )


class Packed:
    """The lines of some batches of refinements, as bitsets. `owners` has the place of each line's batch."""

    def __init__(self, components: Components, batches: Iterable[Refinements]) -> None:
        self.batches: list[Refinements] = []
        covers, bits, self.cells = [components.lines[:0]], list[float](), 0
        for batch in batches:
            if count := len(batch.held):
                covers.append(components.packed(batch.held, batch.examples))
                bits += batch.bits.tolist() if isinstance(batch.bits, np.ndarray) else [batch.bits] * count
                self.cells += batch.held.size
                self.batches.append(batch._replace(held=_SPENT))
        self.covers, self.bits = np.concatenate(covers), np.array(bits)
        counts = np.array(list(map(len, covers[1:])), int)
        self.owners, self.places = ranges(counts * 0, counts)

    def where(self, holds: Callable[[Refinements], object]) -> Mask:
        """The lines of the batches of which it holds."""
        return np.array([bool(holds(batch)) for batch in self.batches], bool)[self.owners]


class Components:
    """`covers` has a column a component, and `lines` the same as a line a component.

    One that `is_redundant` covers what a cheaper one does, and is only ever refined. One that `is_open` has yet to be.
    """

    def __init__(self, examples: int) -> None:
        self.examples, self.words = examples, -(-examples // 64)
        self.covers: Bitset = np.zeros((self.words, 0), np.uint64)
        self.lines: Bitset = self.covers.T
        self.bits: Floats = np.empty(0)
        self.sizes, self.variables = np.empty(0, np.int64), np.empty(0, np.int64)
        self.is_redundant, self.is_open = np.empty(0, bool), np.empty(0, bool)
        self._sources: list[tuple[Component, Callable[[int], Addition], int, bool]] = []
        self._pending: list[tuple[bytes, float, int, int, bool, bool]] = []
        self._cheapest: dict[bytes, tuple[float, int]] = {}
        self._beaten: list[int] = []
        self._built: dict[int, Component] = {}

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, number: int) -> Component:
        if number not in self._built:
            parent, build, at, is_negated = self._sources[number]
            added, fresh = build(at)
            measures = float(self.bits[number]), int(self.sizes[number]), int(self.variables[number])
            if is_negated:
                self._built[number] = Component(None, (Not((*parent.conditions, *added)),), {}, *measures)
            else:
                self._built[number] = Component(parent, added, parent.sorts | fresh, *measures)
        return self._built[number]

    def packed(self, held: Mask, examples: Ints | None = None) -> Bitset:
        """A line of words for each line of `held`."""
        wide = np.zeros((len(held), self.words * 64), bool)
        wide[:, examples if examples is not None and len(examples) < self.examples else slice(self.examples)] = held
        return np.packbits(wide, axis=1, bitorder="little").view(np.uint64)

    def unpacked(self, bitset: Bitset) -> Mask:
        octets = np.ascontiguousarray(bitset).view(np.uint8)
        return np.unpackbits(octets, count=self.examples, bitorder="little").view(bool)

    def add(self, parent: Component, packed: Packed, lines: Ints, negation_bits: float | None = None) -> None:
        """Take some lines or, with `negation_bits`, the components that say that they do not hold."""
        is_negated = negation_bits is not None
        covers = packed.covers[lines]
        if is_negated:
            covers = ~covers & self.packed(np.ones((1, self.examples), bool))
        keys = covers.view(f"V{self.words * 8}").ravel().tolist()
        costs = packed.bits[lines] + parent.bits + (negation_bits or 0)
        owners, places = packed.owners[lines].tolist(), packed.places[lines].tolist()
        for owner, at, key, cost in zip(owners, places, keys, costs.tolist(), strict=True):
            batch, (least, rival) = packed.batches[owner], self._cheapest.get(key, (np.inf, -1))
            if cost < least - 1e-9:
                self._cheapest[key] = cost, len(self._sources)
                if rival >= 0:
                    self._beaten.append(rival)
            elif is_negated or not batch.opens:
                continue
            size, variables = parent.size + batch.size, parent.variables + batch.variables
            is_open = not is_negated and not (batch.quantifies and parent.parent is None)
            self._sources.append((parent, batch.build, at, is_negated))
            self._pending.append((key, cost, size, variables, cost >= least - 1e-9, is_open))

    def close_round(self) -> None:
        """Put what has been added into the arrays."""
        if self._pending:
            keys, *columns = zip(*self._pending, strict=True)
            covers = np.frombuffer(b"".join(keys), np.uint64).reshape(len(keys), self.words)
            self.lines = np.concatenate([self.lines, covers])
            self.covers = np.ascontiguousarray(self.lines.T)
            arrays = self.bits, self.sizes, self.variables, self.is_redundant, self.is_open
            self.bits, self.sizes, self.variables, self.is_redundant, self.is_open = map(np.append, arrays, columns)
            self.is_redundant[self._beaten] = True
            self._pending, self._beaten = [], []
