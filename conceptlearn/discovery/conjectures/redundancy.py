"""Dropping redundant findings: those true by definition, declared, or implied by a more interesting one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Kind, Link, Test, listed
from conceptlearn.core.definitions import Rule
from conceptlearn.discovery.conjectures.agenda import Agenda
from conceptlearn.discovery.conjectures.concepts import NEARLY, VARIABLES, Concept, X, Y, Z
from conceptlearn.discovery.conjectures.implications import Finding
from conceptlearn.logic.subsumption import subsumes
from conceptlearn.matching.arrays import NO_INTS, Ints


def non_redundant(findings: Iterable[Finding], agenda: Agenda) -> Iterator[Finding]:
    known, reported = _declared(agenda.world.background), _Reported()
    spellings: defaultdict[Concept, list[Concept]] = defaultdict(list)
    for duplicate, first in agenda.duplicates.items():
        if duplicate.is_simple and duplicate.extension == first.extension:
            spellings[first].append(duplicate)
    for finding in findings:
        premise, conclusion, is_equivalence, *_ = finding
        if _is_inherited(premise, conclusion) or reported.repeats(finding):
            continue
        if is_equivalence and _is_part_of(conclusion, premise) and _is_part_of(premise, conclusion):
            continue
        if not is_equivalence and any(_is_part_of(one, premise) for one in (conclusion, *spellings[conclusion])):
            continue
        reported.add(finding)
        if not (_follows(premise, conclusion, known) or (is_equivalence and _follows(conclusion, premise, known))):
            yield finding


class _Reported:
    """What the findings so far have told the reader."""

    def __init__(self) -> None:
        self._forms: set[Hashable] = set()
        self._defined: set[Concept] = set()
        self._explained: dict[Concept, Ints] = {}
        self._concluded: defaultdict[Concept, list[Concept]] = defaultdict(list)

    def add(self, finding: Finding) -> None:
        premise, conclusion, is_equivalence, *_ = finding
        self._forms.add((_form(premise), _form(conclusion)))
        self._explained[conclusion] = np.union1d(self._explained.get(conclusion, NO_INTS), premise.cases)
        self._concluded[premise].append(conclusion)
        if is_equivalence:
            self._defined.add(conclusion)
            self._concluded[conclusion].append(premise)

    def repeats(self, finding: Finding) -> bool:
        premise, conclusion, is_equivalence, *_ = finding
        if premise.origin != "given" and (_form(premise), _form(conclusion)) in self._forms:
            return True
        if any(other.shared(conclusion) == len(other.cases) for other in self._concluded[premise]):
            return True
        if is_equivalence:
            return conclusion in self._concluded[premise] or (premise.origin != "given" and conclusion in self._defined)
        if premise.arity == 2 and all(part.origin == "given" for part in premise.parts):
            return False  # two laws of the given links may hold of the same pairs, and still be different laws
        explained = np.isin(premise.cases, self._explained.get(conclusion, NO_INTS))
        return bool(explained.mean() > 1 / 2)


def _form(concept: Concept) -> Hashable:
    """The same for concepts that differ only in a count, and for a chain and its mirror image."""
    if concept.origin in ("given", "reduced"):
        return concept.name
    return concept.origin, frozenset((_form(part), concept.arity == 1 and part.is_permuted) for part in concept.parts)


def _is_inherited(premise: Concept, conclusion: Concept) -> bool:
    """Whether it only repeats what holds of the links that both are made from: whoever has a son has a child."""
    if premise.origin != conclusion.origin or not premise.parts:
        return False
    link, other = premise.parts[0], conclusion.parts[0]
    if premise.origin == "reduced":
        return link is other and any(way.extension == link.extension for way in link.permutations)
    has_same_counts = premise.origin == "counted" and np.array_equal(link.columns[0], other.columns[0])
    return has_same_counts or link.shared(other) >= NEARLY * len(link.cases)


def _is_part_of(conclusion: Concept, premise: Concept) -> bool:
    head = VARIABLES[: premise.arity]
    return subsumes(Rule("", head, conclusion.of(*head)), Rule("", head, premise.of(*head)))


def _follows(premise: Concept, conclusion: Concept, known: Sequence[Rule]) -> bool:
    """Whether one of the known rules leads from the premise to the conclusion."""
    head = VARIABLES[: premise.arity]
    body = premise.of(*head)
    tests = [condition for condition in body if isinstance(condition, Test)]
    body += tuple(Link(test.attribute, (test.subject, *listed(test))) for test in tests)
    match conclusion.of(*head):
        case (Link(name, args),):
            claim = Rule(name, args, body)
        case (Kind(subject, kinds),):
            claim = Rule(min(kinds), (subject,), body)
        case _:
            return False
    return any(subsumes(rule, claim) for rule in known if rule.name == claim.name)


def _declared(background: Background) -> list[Rule]:
    """The user's rules, and those that the declarations stand for."""
    vocabulary, rules = background.vocabulary, list(background.rules)
    rules += (Rule(name, (X, Y), (Link(name, (Y, X)),)) for name in vocabulary.symmetric)
    rules += (Rule(name, (X, Y), (Link(name, (X, Z)), Link(name, (Z, Y)))) for name in vocabulary.transitive)
    for kind in vocabulary.children:
        rules += (Rule(kind, (X,), (Kind(X, frozenset({str(lower)})),)) for lower in vocabulary.below(kind))
    return rules
