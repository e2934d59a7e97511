"""Set packing: for each demand, so many of its options, such that no two of all those chosen share an object.

A greedy choice nearly always succeeds, or else Hall's condition (the pigeonhole principle) fails. Only what is left
is searched, and the options of one demand are chosen as a set, never in each of their orders.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple


class Option(NamedTuple):
    row: int
    objects: tuple[int | None, ...]
    """An object for each variable, or `None` for a value, which any number of variables may share."""


class Demand(NamedTuple):
    number: int
    options: Sequence[Option]


Chosen = list[list[Option]]


def packing(demands: Sequence[Demand]) -> Chosen | None:
    """The options chosen for each demand, or `None` if the demands cannot all be met.

    >>> a, b = Option(0, (7,)), Option(1, (8,))
    >>> packing([Demand(1, [a, b]), Demand(1, [a])]) == [[b], [a]], packing([Demand(3, [a, b])])
    (True, None)
    """
    pending: list[tuple[list[Demand], Chosen]] = [(list(demands), [[] for _ in demands])]
    while pending:
        left, chosen = pending.pop()
        if (rest := _greedy(left)) is not None:
            return [before + after for before, after in zip(chosen, rest, strict=True)]
        if not _has_enough_objects(left):
            continue
        at = _scarcest_first(left)[0]
        number, (option, *others) = left[at]
        pending.append(([*left[:at], Demand(number, others), *left[at + 1 :]], chosen))
        taken = set(option.objects) - {None}
        after = [
            Demand(demand.number - (place == at), [it for it in demand.options if taken.isdisjoint(it.objects)])
            for place, demand in enumerate(left)
        ]
        pending.append((after, [*chosen[:at], [*chosen[at], option], *chosen[at + 1 :]]))
    return None


def _scarcest_first(demands: Sequence[Demand]) -> list[int]:
    return sorted((at for at, it in enumerate(demands) if it.number), key=lambda at: len(demands[at].options))


def _greedy(demands: Sequence[Demand]) -> Chosen | None:
    taken: set[int] = set()
    chosen: Chosen = [[] for _ in demands]
    for at in _scarcest_first(demands):
        number, options = demands[at]
        for option in options:
            while len(chosen[at]) < number and taken.isdisjoint(option.objects):
                chosen[at].append(option)
                taken.update(it for it in option.objects if it is not None)
            if len(chosen[at]) == number:
                break
        else:
            return None
    return chosen


def _has_enough_objects(demands: Sequence[Demand]) -> bool:
    """Whether each variable can have an object to itself, by bipartite matching with augmenting paths."""
    if any(number and not options for number, options in demands):
        return False
    domains = [
        domain
        for number, options in demands
        for domain in map(set, zip(*(option.objects for option in options), strict=True))
        if None not in domain
        for _ in range(number)
    ]
    owners: dict[int | None, int] = {}
    return all(_augment(variable, domains, owners) for variable in range(len(domains)))


def _augment(variable: int, domains: Sequence[set[int | None]], owners: dict[int | None, int]) -> bool:
    """Give the variable an object, moving others to another of theirs where that is needed."""
    queue: deque[tuple[int, dict[int | None, int]]] = deque([(variable, {})])
    seen: set[int | None] = set()
    while queue:
        asker, moves = queue.popleft()
        if free := domains[asker] - owners.keys():
            owners.update({**moves, free.pop(): asker})
            return True
        queue.extend((owners[held], {**moves, held: asker}) for held in domains[asker] - seen)
        seen |= domains[asker]
    return False
