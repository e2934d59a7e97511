"""Comparing extensions: which concepts imply which, and which of those findings are news."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import lgamma, log, log2
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Kind, Link
from conceptlearn.core.definitions import Rule
from conceptlearn.discovery.conjectures.agenda import FEWEST_CASES, Agenda
from conceptlearn.discovery.conjectures.concepts import VARIABLES, Concept, X, Y, Z
from conceptlearn.discovery.conjectures.world import World
from conceptlearn.logic.subsumption import subsumes
from conceptlearn.matching.arrays import Ints, found_in

LEAST_CONFIDENCE = 0.9
_SPARE_BITS = 4
"""A finding must be 16 times less likely than the best that luck gives among the concepts as simple as its own."""
_ENOUGH_BITS = 40
"""More evidence than this makes a finding no more interesting."""


class Finding(NamedTuple):
    """`shared` has a bit for each case of both."""

    premise: Concept
    conclusion: Concept
    is_equivalence: bool
    shared: int
    interest: float


def findings(agenda: Agenda) -> Iterator[Finding]:
    """The most interesting first, without those that follow from the definitions or repeat an earlier one."""
    found: list[Finding] = []
    for arity in sorted({concept.arity for concept in agenda.taken}):
        found += _Comparison(agenda, arity).findings()
    known = _declared(agenda.world)
    spellings: defaultdict[Concept, list[Concept]] = defaultdict(list)
    for twin, first in agenda.twins.items():
        spellings[first] += [twin] if twin.is_simple else []
    explained: defaultdict[Concept, int] = defaultdict(int)
    concluded: defaultdict[Concept, list[Concept]] = defaultdict(list)
    for finding in sorted(found, key=lambda one: (-one.interest, -one.shared.bit_count())):
        premise, conclusion, is_equivalence, shared, _ = finding
        is_covered = (shared & ~explained[conclusion]).bit_count() * 2 < shared.bit_count()
        if is_covered and not (premise.origin == "given" and is_equivalence):
            continue
        if conclusion.arity == 1 and any(_is_within(other, conclusion) for other in concluded[premise]):
            continue
        alike = [conclusion] if is_equivalence else [conclusion, *spellings[conclusion]]
        if any(_follows(premise, one, ()) for one in alike) and not is_equivalence:
            continue
        explained[conclusion] |= shared
        concluded[premise].append(conclusion)
        if is_equivalence:
            concluded[conclusion].append(premise)
        if not _follows(premise, conclusion, known) and not (is_equivalence and _follows(conclusion, premise, known)):
            yield finding


class _Comparison:
    """The concepts of one arity, as bits over the cases of those that may be concluded."""

    def __init__(self, agenda: Agenda, arity: int) -> None:
        self.twins = agenda.twins
        self.concepts = [concept for concept in agenda.taken if concept.arity == arity]
        self.conclusions = [one for one in self.concepts if one.is_simple and one not in self.twins]
        self.cases = np.unique(np.concatenate([one.cases for one in self.concepts if one.is_simple]))
        self.everything = len(agenda.world.things) ** arity
        self._known: dict[Concept, tuple[int, int]] = {}

    def bits(self, concept: Concept) -> tuple[int, int]:
        """Its certain cases, and those that turn on an unknown."""
        if concept not in self._known:
            certain = self._packed(concept.cases)
            is_clear = len(concept.possible) == len(concept.cases)
            self._known[concept] = certain, 0 if is_clear else self._packed(concept.possible) & ~certain
        return self._known[concept]

    def _packed(self, cases: Ints) -> int:
        is_there, places = found_in(self.cases, cases)
        mask = np.zeros(len(self.cases), bool)
        mask[places[is_there]] = True
        return int.from_bytes(np.packbits(mask).tobytes(), "big")

    def findings(self) -> Iterator[Finding]:
        for rank, concept in enumerate(self.concepts, 1):
            luck = log2(rank * min(rank, len(self.conclusions))) + _SPARE_BITS
            if concept in self.twins:
                yield from self._of_twin(concept, self.twins[concept], luck)
                continue
            for premise in concept, *(concept.turnings if concept.is_simple else ()):
                for conclusion in self.conclusions:
                    if premise is not conclusion and (finding := self._implication(premise, conclusion, luck)):
                        yield finding

    def _of_twin(self, twin: Concept, first: Concept, luck: float) -> Iterator[Finding]:
        size, shared = len(twin.cases), self.bits(first)[0]
        if twin.origin == "counted" and len(twin.wider[0].cases) == size:
            if size > luck:
                yield Finding(twin.wider[0], twin, False, shared, _interest(size, 1, twin, first))
        elif first.is_simple and not _is_inherited(twin, first):
            evidence = _choices(self.everything, size)
            # A link that equals a chain of itself is reflexive and transitive, and the second is the news.
            is_equivalence = not (twin.arity > 1 and any(part.name == first.name for part in twin.parts))
            twin = next(way for way in (twin, *twin.turnings) if way.extension == first.extension)
            if evidence > luck:
                yield Finding(twin, first, is_equivalence, shared, 2 * _interest(evidence, 1, twin, first))

    def _implication(self, premise: Concept, conclusion: Concept, luck: float) -> Finding | None:
        (these, unsure), (those, open_) = self.bits(premise), self.bits(conclusion)
        support = (these & those).bit_count()
        if support < FEWEST_CASES:
            return None
        tried = len(premise.cases) - (these & open_).bit_count()
        if support < LEAST_CONFIDENCE * tried:
            return None
        # It must surprise even someone who knows how often the conclusion holds of each wider concept.
        settings = [(self.everything, len(conclusion.cases))]
        for wider in premise.wider:
            wide = self.bits(wider)[0]
            settings.append((len(wider.cases) - (wide & open_).bit_count(), (wide & those).bit_count()))
        evidence = min(_surprise(tried, support, *setting) for setting in settings)
        if evidence <= luck or _is_inherited(premise, conclusion):
            return None
        converse = support / (len(conclusion.cases) - (those & unsure).bit_count())
        is_equivalence = converse >= LEAST_CONFIDENCE and (converse == 1) == (support == tried)
        is_equivalence &= premise.name != conclusion.name
        confidence = min(support / tried, converse if is_equivalence else 1)
        interest = (1 + converse) * _interest(evidence, confidence, premise, conclusion)
        return Finding(premise, conclusion, is_equivalence, these & those, interest)


def _interest(evidence: float, confidence: float, premise: Concept, conclusion: Concept) -> float:
    return min(evidence / _ENOUGH_BITS, 1) ** 0.5 * confidence**4 / (premise.cost + conclusion.cost)  # type: ignore[no-any-return]


def _surprise(tried: int, right: int, cases: int, holding: int) -> float:
    """How unlikely it is, in bits, that so many are right if the tried cases are drawn at random."""
    if right * cases <= holding * tried:
        return 0
    return _choices(cases, tried) - _choices(holding, right) - _choices(cases - holding, tried - right)


def _choices(among: int, chosen: int) -> float:
    if among > 2**40:  # where the difference of two log-gammas has no digits left
        return chosen * log2(among) - lgamma(chosen + 1) / log(2)
    return (lgamma(among + 1) - lgamma(chosen + 1) - lgamma(max(among - chosen, 0) + 1)) / log(2)


def _is_within(concept: Concept, other: Concept) -> bool:
    return bool(found_in(other.cases, concept.cases)[0].all())


def _is_inherited(premise: Concept, conclusion: Concept) -> bool:
    """Whether it only repeats what holds of the links that both are made from: whoever has a son has a child."""
    if premise.origin != conclusion.origin or not premise.parts:
        return False
    link, other = premise.parts[0], conclusion.parts[0]
    match premise.origin:
        case "reduced":
            return link is other and any(way.extension == link.extension for way in link.turnings)
        case "counted":
            return np.array_equal(link.degrees, other.degrees)
    return _is_within(link, other)


def _follows(premise: Concept, conclusion: Concept, known: Sequence[Rule]) -> bool:
    """Whether the conclusion is part of the premise or, given `known` rules, one step from it by one of those."""
    head = VARIABLES[: premise.arity]
    body = premise.of(*head)
    if not known:
        return subsumes(Rule("", head, conclusion.of(*head)), Rule("", head, body))
    match conclusion.of(*head):
        case (Link(name, args),):
            claim = Rule(name, args, body)
        case (Kind(subject, kinds),):
            claim = Rule(min(kinds), (subject,), body)
        case _:
            return False
    return any(subsumes(rule, claim) for rule in known if rule.name == claim.name)


def _declared(world: World) -> list[Rule]:
    """The user's rules, and those that the declarations stand for."""
    vocabulary = world.background.vocabulary
    rules = list(world.background.rules)
    rules += (Rule(name, (X, Y), (Link(name, (Y, X)),)) for name in vocabulary.symmetric)
    rules += (Rule(name, (X, Y), (Link(name, (X, Z)), Link(name, (Z, Y)))) for name in vocabulary.transitive)
    for kind in vocabulary.children:
        rules += (Rule(kind, (X,), (Kind(X, frozenset({str(lower)})),)) for lower in vocabulary.below(kind))
    return rules
