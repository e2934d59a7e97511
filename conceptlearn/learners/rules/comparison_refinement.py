"""The refinements that relate two variables: they are the same thing, they differ, or one is less than the other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

import numpy as np

from conceptlearn.core.conditions import Comparison, Sign
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.components import Addition, Refinements
from conceptlearn.learners.rules.expansion import End, Expansion, LinkUse
from conceptlearn.learners.rules.language_bias import Sort
from conceptlearn.learners.rules.mdl import COMPARISON_BITS, CONDITION_BITS, NEGATION_BITS
from conceptlearn.matching.arrays import Ints, Mask, distinct_rows, run_starts

_LINKS_A_WORD = 63
"""The links that are tried in pairs at one time, each as one bit of a word."""

_ORDERS: tuple[Sign, ...] = ("<", "<=")


def variable_comparisons(expansion: Expansion) -> Iterator[Refinements]:
    """Between the variables that the component has."""
    index, sorts = expansion.language.index, expansion.component.sorts
    conditions: list[Comparison] = []
    rows: list[Mask] = []
    for one, other in product(sorts, repeat=2):
        if one != other and sorts[one] == sorts[other] and (one in expansion.own or other in expansion.own):
            if one < other:
                signs: list[Sign] = ["!=", "="] if expansion.component.parent is None else ["!="]
                conditions += [Comparison(one, sign, other) for sign in signs]
                rows += [(expansion.nodes[one] == expansion.nodes[other]) == (sign == "=") for sign in signs]
            if expansion.is_amount(one) and expansion.is_amount(other):
                low, high = (index.symbols.measure(index.symbols_of(expansion.nodes[v]))[1] for v in (one, other))
                conditions += [Comparison(one, sign, other) for sign in _ORDERS]
                rows += [low < high, low <= high]
    varying = [at for at, line in enumerate(rows) if not line.all()]
    if varying:
        held, bits = expansion.by_example([rows[at] for at in varying]), CONDITION_BITS + NEGATION_BITS
        yield Refinements(held, expansion.covered, bits, 1, 0, lambda at: ((conditions[varying[at]],), {}), True)


def inequalities(expansion: Expansion, use: LinkUse, args: list[Variable], at: int) -> Iterator[Refinements]:
    """That a link's new variable differs from one that the component has."""
    others = [variable for variable, sort in expansion.component.sorts.items() if sort == use.role.sorts[at]]
    if not others or expansion.leads_to_amount(use, at) or expansion.is_plain_attribute(use):
        return
    nodes, examples = use.nodes(at), expansion.examples_of(use)
    starts = run_starts(examples)
    differs = np.array([nodes != expansion.nodes[other].take(use.rows) for other in others])
    held = np.logical_or.reduceat(differs, starts, axis=1)
    lines = np.flatnonzero(~np.logical_and.reduce(differs, axis=1))
    build = partial(_differing, args[at], [others[line] for line in lines])
    yield Refinements(held[lines], examples[starts], CONDITION_BITS + NEGATION_BITS, 1, 0, build, opens=True)


def repeated_variables(expansion: Expansion, use: LinkUse, args: list[Variable], at: int) -> Iterator[Refinements]:
    """That a new variable equals the link's entry, or an earlier new one. The rule then repeats that variable."""
    role = use.role
    if role.name in ("", expansion.language.concept):
        return
    for other in role.position, *use.fresh[: use.fresh.index(at)]:
        if role.sorts[other] == role.sorts[at] and (same := use.nodes(at) == use.nodes(other)).any():
            examples = expansion.examples_of(use)
            starts = run_starts(examples)
            held, build = np.logical_or.reduceat(same, starts)[None], partial(_equal, args[at], args[other])
            yield Refinements(held, examples[starts], CONDITION_BITS + NEGATION_BITS, 1, 0, build)


def meeting_links(expansion: Expansion) -> Iterator[Refinements]:
    """Two links that lead to the same new thing."""
    for sort in dict.fromkeys(use.role.sorts[at] for use, at in expansion.ends):
        alike = [(use, at) for use, at in expansion.ends if use.role.sorts[at] == sort]
        for block in _blocks(_first(expansion, alike, expansion.language.effort.paired_links, "tried in pairs")):
            yield from _meetings(expansion, block)


def compared_links(expansion: Expansion) -> Iterator[Refinements]:
    """Two links that lead to numbers, one of them less than the other."""
    # Two columns of numbers may share no value and yet be comparable, unless declared types say otherwise.
    numeric: dict[Sort, list[End]] = {}
    for use, at in expansion.ends:
        if expansion.leads_to_amount(use, at) and not use.waits:
            numeric.setdefault(use.role.sorts[at] if expansion.language.is_typed else None, []).append((use, at))
    for comparable in numeric.values():
        yield from _comparisons(expansion, comparable)


def _first(expansion: Expansion, ends: list[End], limit: int, how: str) -> list[End]:
    if len(ends) > limit:
        expansion.language.hit_limit(f"only {limit} of the links from one thing were {how}")
    return ends[:limit]


def _meetings(expansion: Expansion, ends: list[End]) -> Iterator[Refinements]:
    if len(ends) < 2 or not any(use.is_own for use, _ in ends):
        return
    expansion.work += 4 * sum(len(use.rows) for use, _ in ends)
    rows, reached = _reached([(use.rows, use.nodes(at)) for use, at in ends], len(expansion.table))
    (shared,) = (reached & (reached - 1)).nonzero()
    reached, examples = reached.take(shared), expansion.table.goals.take(rows.take(shared))
    anywhere = int(np.bitwise_or.reduce(reached))
    starts = run_starts(examples)
    covered = examples[starts]
    for number, (use, at) in enumerate(ends[:-1]):
        if not use.is_own or not anywhere >> number & 1:
            continue
        met = np.bitwise_or.reduceat(reached * (reached >> number & 1), starts)
        partners = int(np.bitwise_or.reduce(met))
        by_extra: dict[int, list[int]] = {}
        for n, (other, _) in enumerate(ends[number + 1 :], number + 1):
            if partners >> n & 1 and other is not use and not (use.waits and other.waits):
                by_extra.setdefault(len(other.fresh), []).append(n)
        for extra, others in sorted(by_extra.items()):
            held = met & np.array([[1 << n] for n in others]) != 0
            build = partial(_meeting, expansion, use, at, [ends[n] for n in others])
            yield Refinements(
                held, covered, 2 * expansion.bits, 2, len(use.fresh) + extra - 1, build, expansion.component.size == 0
            )


def _meeting(expansion: Expansion, use: LinkUse, position: int, others: list[End], at: int) -> Addition:
    names = expansion.new_variables()
    (links, sorts), args = use.built(names)
    (more, more_sorts), _ = others[at][0].built(names, {others[at][1]: args[position]})
    return (*links, *more), sorts | more_sorts


def _comparisons(expansion: Expansion, ends: list[End]) -> Iterator[Refinements]:
    index, count = expansion.language.index, len(expansion.table)
    ends = [(use, at) for use, at in ends if len(use.fresh) == 1]
    ends = _first(expansion, ends, expansion.language.effort.compared_links, "compared by their numbers")
    lowest, highest = np.full((len(ends), count), np.inf), np.full((len(ends), count), -np.inf)
    for line, (use, at) in enumerate(ends):
        amounts = index.symbols.measure(index.symbols_of(use.nodes(at)))[1]
        np.fmin.at(lowest[line], use.rows, amounts)
        np.fmax.at(highest[line], use.rows, amounts)
    bottoms, tops = lowest.min(axis=1).tolist(), highest.max(axis=1).tolist()
    pairs = [
        (i, j)
        for i, j in product(range(len(ends)), repeat=2)
        if i != j and (ends[i][0].is_own or ends[j][0].is_own) and tops[i] >= bottoms[j] and tops[j] >= bottoms[i]
    ]
    if not pairs:
        return
    expansion.work += len(pairs) * count
    low, high = lowest[[i for i, _ in pairs]], highest[[j for _, j in pairs]]

    def build(at: int) -> Addition:
        names, (sign, pair) = expansion.new_variables(), divmod(at, len(pairs))
        ((one, sorts), _), ((other, more), _) = (ends[end][0].built(names) for end in pairs[pair])
        return (*one, *other, Comparison(next(iter(sorts)), _ORDERS[sign], next(iter(more)))), sorts | more

    held = expansion.by_example(np.concatenate([low < high, low <= high]))
    yield Refinements(held, expansion.covered, expansion.bits + COMPARISON_BITS, 3, 2, build)


def _blocks(ends: list[End]) -> Iterator[list[End]]:
    """Groups that each fit in a word, such that any two of the ends are together in some group."""
    half = _LINKS_A_WORD // 2
    if len(ends) <= _LINKS_A_WORD:
        yield ends
        return
    for one, other in combinations(range(0, len(ends), half), 2):
        yield ends[one : one + half] + ends[other : other + half]


def _reached(ends: list[tuple[Ints, Ints]], height: int) -> tuple[Ints, Ints]:
    """For each row and each node that it leads to, in order: the row, and a bit for each end that leads there."""
    lowest, highest = min(int(nodes.min()) for _, nodes in ends), max(int(nodes.max()) for _, nodes in ends)
    span, hits = highest - lowest + 1, sum(len(rows) for rows, _ in ends)
    if span <= hits:
        is_used = np.zeros(span, bool)
        for _, nodes in ends:
            is_used[nodes - lowest] = True
        codes = is_used.cumsum() - 1
        # With few nodes, a cell for each pair is cheaper than sorting.
        if height * (width := int(codes[-1]) + 1) <= 3 * hits:
            cells = np.zeros(height * width, np.int64)
            for number, (rows, nodes) in enumerate(ends):
                cells[rows * width + codes[nodes - lowest]] |= 1 << number
            filled = np.flatnonzero(cells)
            return filled // width, cells[filled]
    columns = [np.concatenate(column) for column in zip(*ends, strict=True)]
    first, places = distinct_rows(columns)
    reached = np.zeros(len(first), np.int64)
    np.bitwise_or.at(reached, places, np.repeat(1 << np.arange(len(ends)), [len(rows) for rows, _ in ends]))
    return columns[0][first], reached


def _differing(variable: Variable, others: list[Variable], at: int) -> Addition:
    return (Comparison(others[at], "!=", variable),), {}


def _equal(variable: Variable, other: Variable, _: int) -> Addition:
    return (Comparison(variable, "=", other),), {}
