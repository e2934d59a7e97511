"""Labelled examples made ready for a search whose result depends on neither their order nor their names."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.canonical_form import canonical_numbers
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.terms import Fact, Term, leaves, replaced
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover

_BLANK = "\0"


class CanonicalForm(NamedTuple):
    """An example with its own objects renamed by their parts, and the way back to their `names`.

    Examples that differ only in their objects' names and their facts' order have the same `key`.
    """

    key: str
    anonymous: Example
    names: dict[Term, Term]


class TrainingSet:
    """The distinct examples, in an order fixed by their structure, and an index of their anonymous forms."""

    def __init__(
        self, examples: Sequence[Example], background: Background, forms: dict[Example, CanonicalForm] | None = None
    ) -> None:
        """`forms` remembers the examples' canonical forms from one lesson to the next on one background."""
        self.background = background
        self.plain = _plain_attributes(examples, background)
        """Attributes whose values are only named like objects. A form that was remembered may not allow for them."""
        self._forms = forms = {} if forms is None or self.plain else forms
        forms.update({e: canonical_form(e, background, self.plain) for e in examples if e not in forms})
        distinct: dict[tuple[str, bool | None], Example] = {}
        for example in sorted(examples, key=lambda e: (sorted(map(str, forms[e].names.values())), e.name)):
            distinct.setdefault((forms[example].key, example.label), example)
        self.numbers = {kind: number for number, kind in enumerate(sorted(distinct))}
        self.examples = [distinct[kind] for kind in self.numbers]
        self.forms = [forms[example] for example in self.examples]
        self.index = indexed(
            [form.anonymous for form in self.forms], background, examples[0].concept if examples else None
        )
        self.vocabulary = self.index.vocabulary
        self.positive: Mask = np.array([example.label is True for example in self.examples], bool)
        self.negative: Mask = ~self.positive
        self.vague: Mask = np.zeros(len(self.examples), bool)
        if self.index.has_unknowns:
            world_is_vague = Example("", facts=background.world).has_unknowns
            self.vague[:] = [world_is_vague or example.has_unknowns for example in self.examples]

    def false_positives(self, description: Description) -> Mask:
        """The negatives that the description lets in. One with unknowns may stay undecided."""
        false_positives = cover(self.index, description, possibly=True, among=self.negative & ~self.vague)
        return false_positives | cover(self.index, description, among=self.negative & self.vague)

    def true_positives(self, description: Description) -> Mask:
        """The positives that the description does not shut out."""
        return cover(self.index, description, possibly=True, among=self.positive)

    def number(self, example: Example) -> int:
        """Where the example, or its twin with the same label, stands."""
        return self.numbers[self._forms[example].key, example.label]

    def only(self, *numbers: int) -> Mask:
        chosen = np.zeros(len(self.examples), bool)
        chosen[list(numbers)] = True
        return chosen


def self_valued(examples: Iterable[Example], vocabulary: Vocabulary) -> set[str]:
    """The undeclared attributes that give some object its own name as a value, as in `db [role = db]`."""
    names = vocabulary.attributes.keys() - vocabulary.listed
    facts = (fact for example in (examples if names else ()) for fact in example.facts)
    return {link for link, args in facts if link in names and len(args) == 2 and args[0] == args[1]}


def _plain_attributes(examples: Sequence[Example], background: Background) -> frozenset[str]:
    """Such an attribute does not refer to objects if another of its values is a name that is no object."""
    suspects, plain = self_valued(examples, background.vocabulary), set[str]()
    for example in examples if suspects else ():
        objects = {name for fact in example.facts for name in objects_of(fact, background.vocabulary.attributes)}
        values = ((link, args[1]) for link, args in example.facts if link in suspects and len(args) == 2)
        plain.update(link for link, value in values if isinstance(value, str) and value not in objects)
    return frozenset(plain)


def canonical_form(example: Example, background: Background, plain: frozenset[str] = frozenset()) -> CanonicalForm:
    attributes, symmetric = background.vocabulary.attributes, background.vocabulary.symmetric
    facts = dict.fromkeys(example.facts)
    if symmetric:
        facts |= {Fact(link, args[::-1]): None for link, args in facts if link in symmetric and len(args) == 2}
    stated = [Fact("", example.args), *facts]
    own: set[Term] = {name for fact in stated for name in objects_of(fact, attributes)}
    # A name that a rule or a function may know is more than a name.
    own = set() if background.functions else own - background.names - background.rule_constants
    own.difference_update(background.shared_values)
    listed = background.vocabulary.listed | plain
    statements = [_statement(fact, own, listed) for fact in stated]
    numbers = canonical_numbers(statements)
    renaming: dict[Term, Term] = {name: f"{_BLANK}{number}" for name, number in numbers.items()}
    head, *rest = [_renamed(fact, renaming, listed) for fact in stated] if renaming else stated
    texts = [(said, [numbers[name] for name in names]) for said, names in statements]
    order = sorted(range(len(rest)), key=lambda i: texts[i + 1])
    anonymous = replace(example, facts=tuple([rest[i] for i in order]), args=head.args)
    return CanonicalForm(f"{len(rest):9} {sorted(texts)}", anonymous, {new: old for old, new in renaming.items()})


def holds_own_name(term: Term) -> bool:
    """Whether a term of an anonymous example names one of its own objects, and so means nothing elsewhere."""
    return any(isinstance(leaf, str) and leaf.startswith(_BLANK) for leaf in leaves(term))


def _renamed(fact: Fact, renaming: Mapping[Term, Term], listed: Container[str]) -> Fact:
    link, args = fact
    if len(args) == 2 and link in listed:
        return Fact(link, (replaced(args[0], renaming), args[1]))
    return Fact(link, tuple([replaced(arg, renaming) for arg in args]))


def _statement(fact: Fact, own: set[Term], listed: Container[str]) -> tuple[str, tuple[Term, ...]]:
    """What a fact says, with blanks for the scene's own objects, and those objects."""
    if not own:
        return repr(fact[:]), ()
    args = fact.args[:1] if len(fact.args) == 2 and fact.link in listed else fact.args
    names = tuple([leaf for arg in args for leaf in leaves(arg) if leaf in own])
    return repr(tuple(_renamed(fact, dict.fromkeys(names, _BLANK), listed))), names
