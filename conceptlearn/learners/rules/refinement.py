"""Expanding a part: every way to add a condition or two, with exactly which examples each would cover.

A link to a new thing seldom tells the classes apart by itself, so it is also offered together with
each next step: a trait of that thing, a second link that meets it, or a comparison.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import combinations, product
from operator import and_
from typing import NamedTuple

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Comparison, Condition, Link, Not, Sign, link, predicates, variables
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.attribute_refinement import described, rare_constants
from conceptlearn.learners.rules.components import Addition, Part, Refinements
from conceptlearn.learners.rules.effort import MAX_MATCHES
from conceptlearn.learners.rules.language_bias import Role, Sort
from conceptlearn.learners.rules.mdl import BACKWARD_BITS, COMPARISON_BITS, CONDITION_BITS, DENIAL_BITS
from conceptlearn.learners.rules.modes import Entries, Scope
from conceptlearn.learners.rules.quantifier_refinement import LinkCounts
from conceptlearn.learners.rules.wide_facts import MIN_COLUMNS, Column, Narrowing
from conceptlearn.matching.arrays import Ints, Mask, distinct, distinct_rows, run_starts
from conceptlearn.matching.bindings import Bindings

_LINKS_A_WORD = 63
"""The links that are tried in pairs at one time, each as one bit of a word."""

_MAX_QUANTIFIED_LENGTH = 2
_ORDERS: tuple[Sign, ...] = ("<", "<=")


class _Opening(NamedTuple):
    """A `Pattern` of a link, with its matches: `rows` of the part's table, and the link's `facts`."""

    role: Role
    args: tuple[Variable | None, ...]
    fresh: tuple[int, ...]
    waits: bool
    is_own: bool
    rows: Ints
    facts: Ints

    @property
    def extra_bits(self) -> float:
        return BACKWARD_BITS * (self.args[0] is None)

    def nodes(self, position: int) -> Ints:
        return self.role.relation.columns[position].take(self.facts)

    def place(self, position: int) -> tuple[Signature, int]:
        return (self.role.name, len(self.args)), position

    def built(
        self, names: Iterator[Variable], given: dict[int, Variable] | None = None
    ) -> tuple[Addition, list[Variable]]:
        args = [arg or (given or {}).get(at) or next(names) for at, arg in enumerate(self.args)]
        links = (link(self.role.name, *args),) if self.role.name else ()
        return (links, {args[at]: self.role.sorts[at] for at in self.fresh}), args


_End = tuple[_Opening, int]
"""A link, and the position of one of its new variables."""


class Expansion:
    def __init__(self, entries: Entries, part: Part, table: Bindings, positives: int, has_negatives: bool) -> None:
        self._entries, self.language = entries, (language := entries.language)
        self.part, self.table, self.positives = part, table, positives
        self.starts = run_starts(table.goals)
        self.covered = table.goals[self.starts]
        self.nodes = {variable: table[variable] for variable in part.sorts}
        self.own = [v for v in part.sorts if part.parent is None or v not in language.head_sorts]
        self._scope = Scope(tuple(part.sorts.items()), tuple(self.own), language.most_variables - part.variables)
        self._known = part.conditions
        self.bits = CONDITION_BITS + language.link_bits
        self.work = len(table) * len(self.nodes)
        # An object that only a `not` or a count mentions would belong to it, so it is first given something else.
        mentioned = {*language.head_sorts, *(v for c in part.conditions for v in variables(c))}
        self.may_deny = has_negatives and mentioned.issuperset(part.sorts)

    def offers(self) -> Iterator[Refinements]:
        return (offer for offer in self._offers() if self.may_deny or not offer.denies)

    def _offers(self) -> Iterator[Refinements]:
        for variable in self.own:
            yield from described(
                self.language,
                self.positives,
                variable,
                self.part.sorts[variable],
                self.nodes[variable],
                self.table.goals,
                self._is_amount(variable),
            )
        yield from () if self.language.only_trees else self._between_variables()
        openings = [opening for variable in self.own for opening in self._openings(variable)]
        ready = [opening for opening in openings if not opening.waits]
        yield from self._links([opening for opening in ready if opening.role.name])
        for opening in ready:
            yield from self._with_next_step(opening)
            yield from self._narrowed(opening)
            yield from self._quantified(opening)
        yield from () if self.language.only_trees else self._joining(openings)

    def _joining(self, openings: list[_Opening]) -> Iterator[Refinements]:
        """Two links whose ends are the same thing, or are compared."""
        sorts = {opening.role.sorts[at] for opening in openings for at in opening.fresh}
        openings += [o for v in self.part.sorts if v not in self.own for o in self._openings(v, sorts)]
        ends = [(opening, at) for opening in openings for at in opening.fresh if opening.role.name]
        for sort in dict.fromkeys(opening.role.sorts[at] for opening, at in ends):
            alike = [(opening, at) for opening, at in ends if opening.role.sorts[at] == sort]
            for block in _blocks(self._first(alike, self.language.effort.paired_links, "tried in pairs")):
                yield from self._meetings(block)
        # Two columns of numbers may share no value and yet be comparable, unless declared types say otherwise.
        numeric: dict[Sort, list[_End]] = {}
        for opening, at in ends:
            if self.language.is_amount(sort := opening.role.sorts[at], [opening.place(at)]) and not opening.waits:
                numeric.setdefault(sort if self.language.is_typed else None, []).append((opening, at))
        for comparable in numeric.values():
            yield from self._comparisons(comparable)

    def _first(self, ends: list[_End], most: int, how: str) -> list[_End]:
        if len(ends) > most:
            self.language.limits[f"only {most} of the links from one thing were {how}"] = None
        return ends[:most]

    def _is_amount(self, variable: Variable) -> bool:
        links = (one for one in self._known if isinstance(one, Link))
        places = (((one.name, len(one.args)), one.args.index(variable)) for one in links if variable in one.args)
        return self.language.is_amount(self.part.sorts[variable], () if variable in self.language.head else places)

    def _names(self) -> Iterator[Variable]:
        return (Variable(f"v{number}") for number in range(self.part.variables, self.part.variables + 99))

    def _by_example(self, rows: Sequence[Mask] | Mask) -> Mask:
        held: Mask = np.array(rows, bool)
        return np.logical_or.reduceat(held, self.starts, axis=1) if len(self.starts) < len(self.table) else held

    def _openings(self, variable: Variable, towards: set[Sort] | None = None) -> Iterator[_Opening]:
        """Each link that is best entered by this variable. With `towards`, only those that lead to such sorts."""
        nodes, goals = self.nodes[variable], self.table.goals
        for role, patterns in self._entries.of(self._scope, variable):
            if towards is not None:
                patterns = [one for one in patterns if any(role.sorts[at] in towards for at in one.fresh)]
            hits = role.relation.find({role.position: nodes}, goals) if patterns else []
            count = sum([int(np.add.reduce(hit.counts)) for hit in hits])
            if count > self._most_matches(role):
                self.language.too_wide.add(role.name)
                continue
            if not count:
                continue
            self.work += count * len(patterns) + 2000
            rows, facts = _in_order([hit.pairs() for hit in hits])
            if role.name == self.language.concept:
                rows, facts = self._not_itself(role, rows, facts)
            agreeing: dict[tuple[int, Variable], Mask] = {}
            for args, fresh, waits, is_own, bound in patterns if len(rows) else ():
                if not bound:
                    yield _Opening(role, args, fresh, waits, is_own, rows, facts)
                    continue
                for at, arg in bound:
                    if (at, arg) not in agreeing:
                        agreeing[at, arg] = role.relation.columns[at].take(facts) == self.nodes[arg].take(rows)
                (kept,) = reduce(and_, map(agreeing.__getitem__, bound)).nonzero()
                if len(kept):
                    yield _Opening(role, args, fresh, waits, is_own, rows.take(kept), facts.take(kept))

    def _most_matches(self, role: Role) -> int:
        """A link from a parent to its own rows is followed however many they are. One back through a hub is not.

        The first kind starts from one match an example, and leads to a new sort of thing.
        """
        effort, rows = self.language.effort, len(self.table)
        others = {sort for at, sort in enumerate(role.sorts) if at != role.position}
        if rows == len(self.covered) and others.isdisjoint(self.part.sorts.values()):
            return max(MAX_MATCHES, len(role.relation))
        return max(min(effort.matches, effort.fan_out * rows + 2000), len(role.relation), rows)

    def _not_itself(self, role: Role, rows: Ints, facts: Ints) -> tuple[Ints, Ints]:
        """An example is no evidence for itself."""
        pairs = zip(role.relation.columns, self.language.head, strict=True)
        other = np.logical_or.reduce(
            [column.take(facts) != self.table[variable].take(rows) for column, variable in pairs]
        )
        return rows[other], facts[other]

    def _links(self, openings: list[_Opening]) -> Iterator[Refinements]:
        for fresh in sorted({len(opening.fresh) for opening in openings}):
            alike = [opening for opening in openings if len(opening.fresh) == fresh]
            rows = np.zeros((len(alike), len(self.table)), bool)
            for line, opening in zip(rows, alike, strict=True):
                line[opening.rows] = True
            is_idle = np.logical_and.reduce(rows, axis=1)
            is_new = np.array([self._is_new(opening) for opening in alike])
            # A value's traits are offered with its attribute, so the bare link seldom leads anywhere.
            is_useful = is_new & (~is_idle | [bool(fresh) and not o.role.is_attribute for o in alike])
            useful = [opening for opening, keep in zip(alike, is_useful, strict=True) if keep]
            yield Refinements(
                self._by_example(rows[is_useful]),
                self.covered,
                self.bits + np.array([o.extra_bits for o in useful]),
                1,
                fresh,
                partial(self._link, useful),
                True,
            )
            is_deniable = ~is_idle & [opening.role.name != self.language.concept for opening in alike]
            deniable = [opening for opening, keep in zip(alike, is_deniable, strict=True) if keep]
            if not self.language.index.has_unknowns or not any(opening.role.is_attribute for opening in deniable):
                bits = self.bits + DENIAL_BITS
                yield Refinements(
                    self._by_example(~rows[is_deniable]),
                    self.covered,
                    bits,
                    1,
                    fresh,
                    partial(self._no_link, deniable),
                    denies=True,
                )

    def _is_new(self, opening: _Opening) -> bool:
        """A link that has one match a row says nothing more when it is followed twice."""
        return len(opening.rows) > len(self.table) or not any(
            isinstance(link, Link)
            and (link.name, len(link.args)) == (opening.role.name, len(opening.args))
            and all(arg in (None, old) for arg, old in zip(opening.args, link.args, strict=True))
            for link in self._known
        )

    def _link(self, openings: list[_Opening], at: int) -> Addition:
        return openings[at].built(self._names())[0]

    def _no_link(self, openings: list[_Opening], at: int) -> Addition:
        return (Not(openings[at].built(self._names())[0][0]),), {}

    def _with_next_step(self, opening: _Opening) -> Iterator[Refinements]:
        # An attribute's values are traits of its subject already, but for the rare ones.
        only_rare = opening.role.is_attribute and not self.language.index.knowledge
        if only_rare and self.language.rare(opening.role.sorts[1]) is None:
            return
        (links, sorts), args = opening.built(self._names())
        examples, bits = self.table.goals.take(opening.rows), self.bits * len(links) + opening.extra_bits
        if not links and self.language.head:
            # What could be said of an argument or of just any object is meant of the argument.
            bits += self.bits
        if not links and self.part.variables < 2:
            everywhere = np.ones((1, len(self.covered)), bool)
            yield Refinements(everywhere, self.covered, 1 + bits, 0, 1, lambda _: ((), sorts), True)
        for at in opening.fresh:
            nodes, sort = opening.nodes(at), opening.role.sorts[at]
            self.work += len(nodes) + 4000
            is_amount = self.language.is_amount(sort, [opening.place(at)])
            describe = rare_constants if only_rare else partial(described, is_amount=is_amount)
            offers = list(describe(self.language, self.positives, args[at], sort, nodes, examples))
            others = [v for v, own in self.part.sorts.items() if own == sort]
            if others and not is_amount and not (self.language.only_trees or only_rare):
                starts = run_starts(examples)
                differs = np.array([nodes != self.nodes[other].take(opening.rows) for other in others])
                held = np.logical_or.reduceat(differs, starts, axis=1)
                lines = np.flatnonzero(~np.logical_and.reduce(differs, axis=1))
                build = partial(_differing, args[at], [others[line] for line in lines])
                offers.append(
                    Refinements(held[lines], examples[starts], CONDITION_BITS + DENIAL_BITS, 1, 0, build, True)
                )
            offers += self._repeats(opening, args, at, examples)
            for offer in (offer for offer in offers if links or not offer.denies):
                yield offer._replace(
                    bits=offer.bits + bits,
                    size=offer.size + len(links),
                    variables=len(sorts),
                    build=partial(_after, links, sorts, offer.build),
                    opens=offer.opens and self.part.size == 0,
                )

    def _narrowed(self, opening: _Opening) -> Iterator[Refinements]:
        """A wide link that the part does not have yet, with several tests on its columns."""
        role, language = opening.role, self.language
        if len(opening.fresh) < MIN_COLUMNS or self.part.size > 1 or len(opening.rows) <= 2 * len(self.covered):
            return
        if role.name in predicates(self._known):
            return
        (links, sorts), args = opening.built(self._names())
        columns = [
            Column(args[at], role.sorts[at], opening.nodes(at), language.is_amount(role.sorts[at], [opening.place(at)]))
            for at in opening.fresh
        ]
        narrowing = Narrowing(language, columns, self.table.goals.take(opening.rows), self.positives)
        for offer in narrowing.offers():
            bits, build = offer.bits + self.bits + opening.extra_bits, partial(_after, links, sorts, offer.build)
            yield offer._replace(bits=bits, size=offer.size + 1, variables=len(sorts), build=build)
        self.work += narrowing.work

    def _repeats(self, opening: _Opening, args: list[Variable], at: int, examples: Ints) -> Iterator[Refinements]:
        """That a new variable equals the link's entry, or an earlier new one. The rule then repeats that variable."""
        role = opening.role
        if self.language.only_trees or role.name in ("", self.language.concept):
            return
        for other in role.position, *opening.fresh[: opening.fresh.index(at)]:
            if role.sorts[other] == role.sorts[at] and (same := opening.nodes(at) == opening.nodes(other)).any():
                starts = run_starts(examples)
                held, build = np.logical_or.reduceat(same, starts)[None], partial(_equal, args[at], args[other])
                yield Refinements(held, examples[starts], CONDITION_BITS + DENIAL_BITS, 1, 0, build)

    def _quantified(self, opening: _Opening) -> Iterator[Refinements]:
        """Where a link leads to one thing at most, there is nothing to count."""
        role, rows = opening.role, opening.rows
        is_wanted = self.may_deny and self.part.size <= _MAX_QUANTIFIED_LENGTH and role.name != self.language.concept
        if (
            is_wanted
            and len(opening.fresh) == 1
            and (role.name or not self.part.variables)
            and (rows[1:] == rows[:-1]).any()
        ):
            (links, sorts), _ = opening.built(self._names())
            ((thing, sort),) = sorts.items()
            ends = [rows, opening.nodes(*opening.fresh)]
            tally = LinkCounts(self.language, links, thing, sort, self.table.goals, ends)
            self.work += tally.work
            bits = self.bits * len(links) + opening.extra_bits + self._frequency_bits(opening, sort)
            yield from tally.offers(bits, self.positives)

    def _frequency_bits(self, opening: _Opening, counted: Sort) -> int:
        """How many examples share a value is a fact about the sample, and among a few values it picks some by luck.

        Such a count pays a bit for each value, so that a set of the values is preferred unless it is long.
        """
        language, entry = self.language, opening.args[opening.role.position]
        if entry in language.head_sorts or counted not in language.head_sorts.values():
            return 0
        values = distinct(opening.nodes(opening.role.position))
        is_shared = values[0] >= language.index.private and language.identities.are_values(values)
        return len(values) if is_shared and len(values) <= language.effort.set_members else 0

    def _between_variables(self) -> Iterator[Refinements]:
        index, sorts = self.language.index, self.part.sorts
        conditions: list[Comparison] = []
        rows: list[Mask] = []
        for one, other in product(sorts, repeat=2):
            if one != other and sorts[one] == sorts[other] and (one in self.own or other in self.own):
                if one < other:
                    signs: list[Sign] = ["!=", "="] if self.part.parent is None else ["!="]
                    conditions += [Comparison(one, sign, other) for sign in signs]
                    rows += [(self.nodes[one] == self.nodes[other]) == (sign == "=") for sign in signs]
                if self._is_amount(one) and self._is_amount(other):
                    low, high = (index.symbols.measure(index.symbols_of(self.nodes[v]))[1] for v in (one, other))
                    conditions += [Comparison(one, sign, other) for sign in _ORDERS]
                    rows += [low < high, low <= high]
        telling = [at for at, line in enumerate(rows) if not line.all()]
        if telling:
            held, bits = self._by_example([rows[at] for at in telling]), CONDITION_BITS + DENIAL_BITS
            yield Refinements(held, self.covered, bits, 1, 0, lambda at: ((conditions[telling[at]],), {}), True)

    def _meetings(self, ends: list[_End]) -> Iterator[Refinements]:
        """Two links that lead to the same new thing."""
        if len(ends) < 2 or not any(opening.is_own for opening, _ in ends):
            return
        self.work += 4 * sum(len(opening.rows) for opening, _ in ends)
        rows, reached = _reached([(opening.rows, opening.nodes(at)) for opening, at in ends], len(self.table))
        (shared,) = (reached & (reached - 1)).nonzero()
        reached, examples = reached.take(shared), self.table.goals.take(rows.take(shared))
        anywhere = int(np.bitwise_or.reduce(reached))
        starts = run_starts(examples)
        covered = examples[starts]
        for number, (opening, at) in enumerate(ends[:-1]):
            if not opening.is_own or not anywhere >> number & 1:
                continue
            met = np.bitwise_or.reduceat(reached * (reached >> number & 1), starts)
            partners = int(np.bitwise_or.reduce(met))
            by_extra: dict[int, list[int]] = {}
            for n, (other, _) in enumerate(ends[number + 1 :], number + 1):
                if partners >> n & 1 and other is not opening and not (opening.waits and other.waits):
                    by_extra.setdefault(len(other.fresh), []).append(n)
            for extra, others in sorted(by_extra.items()):
                held = met & np.array([[1 << n] for n in others]) != 0
                build = partial(self._meeting, opening, at, [ends[n] for n in others])
                yield Refinements(
                    held, covered, 2 * self.bits, 2, len(opening.fresh) + extra - 1, build, self.part.size == 0
                )

    def _meeting(self, opening: _Opening, position: int, others: list[_End], at: int) -> Addition:
        names = self._names()
        (links, sorts), args = opening.built(names)
        (more, more_sorts), _ = others[at][0].built(names, {others[at][1]: args[position]})
        return (*links, *more), sorts | more_sorts

    def _comparisons(self, ends: list[_End]) -> Iterator[Refinements]:
        """Two links that lead to numbers, one of them less than the other."""
        index, count = self.language.index, len(self.table)
        ends = [(opening, at) for opening, at in ends if len(opening.fresh) == 1]
        ends = self._first(ends, self.language.effort.compared_links, "compared by their numbers")
        lowest, highest = np.full((len(ends), count), np.inf), np.full((len(ends), count), -np.inf)
        for line, (opening, at) in enumerate(ends):
            amounts = index.symbols.measure(index.symbols_of(opening.nodes(at)))[1]
            np.fmin.at(lowest[line], opening.rows, amounts)
            np.fmax.at(highest[line], opening.rows, amounts)
        bottoms, tops = lowest.min(axis=1).tolist(), highest.max(axis=1).tolist()
        pairs = [
            (i, j)
            for i, j in product(range(len(ends)), repeat=2)
            if i != j and (ends[i][0].is_own or ends[j][0].is_own) and tops[i] >= bottoms[j] and tops[j] >= bottoms[i]
        ]
        if not pairs:
            return
        self.work += len(pairs) * count
        low, high = lowest[[i for i, _ in pairs]], highest[[j for _, j in pairs]]

        def build(at: int) -> Addition:
            names, (sign, pair) = self._names(), divmod(at, len(pairs))
            ((one, sorts), _), ((other, more), _) = (ends[end][0].built(names) for end in pairs[pair])
            return (*one, *other, Comparison(next(iter(sorts)), _ORDERS[sign], next(iter(more)))), sorts | more

        held = self._by_example(np.concatenate([low < high, low <= high]))
        yield Refinements(held, self.covered, self.bits + COMPARISON_BITS, 3, 2, build)


def _blocks(ends: list[_End]) -> Iterator[list[_End]]:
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


def _in_order(pairs: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    if len(pairs) == 1:
        return pairs[0]
    rows, facts = (np.concatenate(part) for part in zip(*pairs, strict=True))
    order = np.argsort(rows, kind="stable")
    return rows[order], facts[order]


def _differing(variable: Variable, others: list[Variable], at: int) -> Addition:
    return (Comparison(others[at], "!=", variable),), {}


def _equal(variable: Variable, other: Variable, _: int) -> Addition:
    return (Comparison(variable, "=", other),), {}


def _after(
    links: tuple[Condition, ...], sorts: dict[Variable, Sort], build: Callable[[int], Addition], at: int
) -> Addition:
    return (*links, *build(at)[0]), sorts
