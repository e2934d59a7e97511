"""The nearest scenes: the distance is the number of statements that the closest alignment leaves unmatched."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from zlib import crc32

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Between, Comparison, Condition, Test, has_value, link, variables_in
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.terms import UNKNOWN, Fact, Term, Variable, replaced, sort_key, spell
from conceptlearn.hypotheses.nearest.votes import Neighbours
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.arrays import Floats, Ints
from conceptlearn.matching.index import Index
from conceptlearn.search.training_set import canonical_form, holds_own_name

_SHORTLIST = 4
"""How many more scenes are aligned than are wanted."""

_BUCKETS = 1024
_AT_A_TIME = 128
_MAX_ROLES = 64
MAX_WORLD_FACTS = 24
_NEARNESS = (0.1, 0.3)
"""A number is also said to lie within these shares of its attribute's range, so that a near one matches in part."""


class Scenes:
    """The kept scenes, without their objects' names."""

    def __init__(self, examples: Sequence[Example], background: Background) -> None:
        self.background = Background(background.vocabulary)
        self._lacks_world_facts = False
        forms = self._forms(examples, background)
        amounts: dict[str, list[float]] = {}
        for name, args in (fact for form in forms for fact in form.facts):
            if len(args) == 2 and isinstance(args[1], int | float):
                amounts.setdefault(name, []).append(args[1])
        self._ranges = {name: max(found) - min(found) for name, found in amounts.items()}
        self._descriptions = list(map(self._described, forms))
        self._profiles = np.array(list(map(_profile, forms)))

    def limits(self, count: int) -> Iterator[str]:
        """A sentence for each limit that may hide one of the `count` nearest scenes."""
        if len(self._descriptions) > count + _SHORTLIST:
            yield (
                f"An example is aligned only with the {count + _SHORTLIST} kept examples whose facts are most like "
                "its own, so a nearer one may be missed."
            )
        if self._lacks_world_facts:
            yield (
                f"Examples are compared on at most {MAX_WORLD_FACTS} of the world's facts about each object, and "
                f"{2 * MAX_WORLD_FACTS} about those linked to them; some have more. --method rules uses them all."
            )

    def neighbours(self, examples: Sequence[Example], background: Background, count: int) -> Neighbours:
        forms = self._forms(examples, background)
        index = Index(forms, self.background)
        sizes = np.array([len(self._described(form).conditions) for form in forms])
        shortlists = np.array(list(self._shortlists(forms, count + _SHORTLIST)))
        found = []
        for kept in np.unique(shortlists).tolist():
            description, among = self._descriptions[kept], (shortlists == kept).any(axis=1)
            size, matched = len(description.conditions), np.zeros(len(forms))
            if size:
                attempts = closest_alignment(index, description, [1] * size, among)
                matched[attempts.table.goals] = size - attempts.broken.sum(axis=1)
            distances = size - matched + np.maximum(0, sizes - matched)
            found.append((np.flatnonzero(among), np.full(among.sum(), kept), distances[among]))
        return Neighbours(*map(np.concatenate, zip(*found, strict=True))).nearest(count)

    def _shortlists(self, forms: Sequence[Example], length: int) -> Iterator[Ints]:
        """For each form, the kept scenes with the likest profiles. A tie goes to the earlier."""
        lengths, last = np.square(self._profiles).sum(axis=1), min(length, len(self._profiles)) - 1
        for start in range(0, len(forms), _AT_A_TIME):
            for gaps in lengths - 2 * (
                np.array(list(map(_profile, forms[start : start + _AT_A_TIME]))) @ self._profiles.T
            ):
                near = np.flatnonzero(gaps <= np.partition(gaps, last)[last])
                yield near[np.argsort(gaps[near], kind="stable")[:length]]

    def _forms(self, examples: Sequence[Example], background: Background) -> list[Example]:
        """Each with what the world says of its objects, and of those linked to them, as part of its scene."""
        attributes = background.vocabulary.attributes
        about: dict[Term, list[Fact]] = {}
        # A number that facts are about, as in `piece(7, p1)`, names an object.
        subjects = {fact.args[0] for fact in background.world if fact.args}
        naming: dict[Term, Term] = {it: f"#{it}" for it in subjects if isinstance(it, int)}
        examples = [replace(e, args=tuple(naming.get(arg, arg) for arg in e.args)) for e in examples]
        for said, args in sorted(background.world, key=lambda fact: (len(fact.args), fact.link)):
            fact = Fact(said, (*(naming.get(arg, arg) for arg in args[:1]), *args[1:]))
            for name in objects_of(fact, attributes):
                about.setdefault(name, []).append(fact)
        led = {name: [fact for fact in facts if fact.args[0] == name] for name, facts in about.items()}
        forms = []
        for example in examples:
            names = [*example.args, *(name for fact in example.facts for name in objects_of(fact, attributes))]
            shared = [fact for name in dict.fromkeys(names) for fact in about.get(name, [])[:MAX_WORLD_FACTS]]
            reached = dict.fromkeys(name for fact in shared for name in objects_of(fact, attributes))
            further = [fact for name in reached for fact in led.get(name, [])[:MAX_WORLD_FACTS]]
            taken = set(shared)
            further = [fact for fact in dict.fromkeys(further) if fact not in taken]
            shared += further[: 2 * MAX_WORLD_FACTS]
            known = [*(about.get(name, []) for name in names), *(led.get(name, []) for name in reached)]
            self._lacks_world_facts |= len(further) > 2 * MAX_WORLD_FACTS or any(
                len(facts) > MAX_WORLD_FACTS for facts in known
            )
            facts = (*example.facts, *(fact for fact in shared if fact.link != example.concept))
            forms.append(canonical_form(replace(example, facts=facts), self.background).anonymous)
        return forms

    def _described(self, form: Example) -> Description:
        attributes = self.background.vocabulary.attributes
        names = (name for fact in (Fact("", form.args), *form.facts) for name in objects_of(fact, attributes))
        own = dict.fromkeys(filter(holds_own_name, names))
        parts: dict[Term, Term] = {name: Variable(f"v{at}") for at, name in enumerate(own)}
        facts = (Fact(name, tuple(replaced(arg, parts) for arg in args)) for name, args in form.facts)
        conditions = dict.fromkeys(it for fact in facts if UNKNOWN not in fact.args for it in self._statements(fact))
        head = [replaced(arg, parts) for arg in form.args]
        for at, arg in enumerate(head):
            # A value among the arguments is one more statement, and no bar to aligning the rest.
            if not variables_in(arg):
                head[at] = Variable(f"argument{at}")
                conditions[Comparison(head[at], "=", arg)] = None
        return Description(tuple(head), tuple(conditions))

    def _statements(self, fact: Fact) -> Iterator[Condition]:
        """A kind or value also says those above it, so that a wedge is nearer to a brick than to a ball."""
        (name, args), vocabulary = fact, self.background.vocabulary
        if len(args) == 1:
            yield from (link(str(kind), *args) for kind in sorted(vocabulary.above(name), key=sort_key))
        elif len(args) != 2 or name not in vocabulary.attributes or isinstance(args[1], Variable):
            yield link(name, *args)
        else:
            subject, value = args
            yield from (has_value(subject, name, kind) for kind in sorted(vocabulary.above(value), key=sort_key))
            if isinstance(value, int | float):
                reaches = (share * (self._ranges.get(name) or 1) for share in _NEARNESS)
                yield from (Test(subject, name, Between(value - reach, value + reach)) for reach in reaches)


def _profile(form: Example) -> Floats:
    """Counts of the facts, and of the pairs of facts that share an object: a quick likeness for the shortlist."""
    roles: dict[Term, list[str]] = {}
    for name, args in Fact("", form.args), *form.facts:
        said = f"{name}({['' if holds_own_name(arg) else spell(arg) for arg in args]})"
        for at, arg in enumerate(args):
            if holds_own_name(arg):
                roles.setdefault(arg, []).append(f"{said}{at}")
        roles.setdefault(said, [said])
    some = (sorted(set(own))[:_MAX_ROLES] for own in roles.values())
    pairs = (" ".join(pair) for own in some for pair in combinations_with_replacement(own, 2))
    return np.bincount([crc32(pair.encode()) % _BUCKETS for pair in pairs], minlength=_BUCKETS).astype(float)
