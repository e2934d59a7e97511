"""The rules that OWL says as axioms, and an unfolding that leaves those to a reasoner."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NoReturn

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Aggregate, Comparison, Kind, Link, OneOf, all_variables, atoms, predicates
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.quantifiers import is_invented
from conceptlearn.core.terms import Term, Variable, spell
from conceptlearn.exporters.sparql_owl.class_expressions import inverse, listing, named
from conceptlearn.exporters.sparql_owl.definition import ExportedConcept
from conceptlearn.exporters.sparql_owl.formulas import Exists, Typed, any_of
from conceptlearn.exporters.sparql_owl.names import IriNames
from conceptlearn.exporters.sparql_owl.paths import PathStep, steps_of
from conceptlearn.exporters.sparql_owl.unfolding import Unfolder
from conceptlearn.formats.rdf.expressions import included_kinds


class NamingUnfolder(Unfolder):
    """A class or property that rests on axioms alone stays a name."""

    def __init__(self, definition: ExportedConcept) -> None:
        super().__init__(definition)
        self._axiomatic: dict[Signature, bool] = {}

    def kind(self, subject: Term, kinds: Iterable[str]) -> Exists:
        kept = sorted(name for name in kinds if self._is_axiomatic((name, 1)))
        stated = [Exists((Typed(subject, tuple(kept)),))] if kept else []
        return any_of([*stated, super().kind(subject, set(kinds).difference(kept))])

    def link(self, name: str, start: Term, end: Term) -> Exists:
        if not self._is_axiomatic((name, 2)):
            return super().link(name, start, end)
        if isinstance(end, Variable) and self.holds_literals(name):
            self.values.add(end)
            self.literals.add(end)
        return self.edge(start, PathStep(name), end)

    def aggregate(self, aggregate: Aggregate, scope: Mapping[Variable, Term]) -> NoReturn:
        is_implicit = any(map(is_invented, all_variables(aggregate.conditions)))
        what = "compares the values of several things" if is_implicit else f"works out `{aggregate}`"
        raise NotExpressible(f"it {what}, and OWL can only compare a count with a constant")

    def holds_literals(self, name: str) -> bool:
        return name in self.vocabulary.attributes or any(
            step.name in self.vocabulary.attributes for step in self.paths.included(PathStep(name))
        )

    def beneath(self, wanted: Iterable[Signature]) -> list[Signature]:
        """The predicates, and all whose facts can make theirs true."""
        found = list(wanted)
        for name, arity in found:
            children = self.vocabulary.children.get(name, ()) if arity == 1 else ()
            inner = {(child, 1) for child in children if isinstance(child, str)}
            for rule in self.rules.get((name, arity), ()):
                for atom in atoms(rule.body):
                    inner |= {(used, 1 if isinstance(atom, Kind) else 2) for used in predicates([atom])}
            found += sorted(inner.difference(found))
        return found

    def axioms(self, predicate: Signature, names: IriNames, general: Callable[[Rule], str]) -> Iterator[str]:
        """What the model holds of one class or property. `general` writes a rule that needs a class expression."""
        name, arity = predicate
        for rule in self.rules.get(predicate, ()):
            if simple := _axioms(rule, names):
                yield from simple
            elif self._is_axiomatic(predicate):
                yield general(rule)
        if arity == 1:
            children = sorted(filter(names.is_iri, self.vocabulary.children.get(name, ())), key=spell)
            yield from (f"{names.iri(child)} rdfs:subClassOf {names.iri(name)} ." for child in children)
            return
        for word, links in ("Symmetric", self.vocabulary.symmetric), ("Transitive", self.vocabulary.transitive):
            yield from [f"{names.iri(name)} a owl:{word}Property ."] if name in links else []

    def _is_axiomatic(self, predicate: Signature) -> bool:
        if predicate not in self._axiomatic:
            beneath, names = self.beneath([predicate]), IriNames(self.vocabulary)
            rules = (rule for one in beneath for rule in self.rules.get(one, ()))
            self._axiomatic[predicate] = all(name in self.vocabulary.iris for name, _ in beneath) and all(
                _axioms(rule, names) or _is_inclusion(rule) for rule in rules
            )
        return self._axiomatic[predicate]


def _is_inclusion(rule: Rule) -> bool:
    """Whether it says, without negation, that some things are in a class or have a certain value."""
    is_positive = all(isinstance(it, Kind | Link | OneOf | Comparison) for it in rule.body)
    return is_positive and len(rule.head) <= 2 and sum(isinstance(it, Variable) for it in rule.head) == 1


def _axioms(rule: Rule, names: IriNames) -> list[str] | None:
    if not all(map(names.is_iri, [rule.name, *predicates(rule.body)])):
        return None
    own = names.iri(rule.name)
    if kinds := included_kinds(rule):
        return [f"{names.iri(kind)} rdfs:subClassOf {own} ." for kind in sorted(kinds)]
    match rule.head, rule.body:
        case (Variable() as it,), (Link(name, (Variable() as start, Variable() as end)),) if (it == start) != (
            it == end
        ):
            return [f"{names.iri(name)} rdfs:{'domain' if it == start else 'range'} {own} ."]
        case (_, _), _ if steps := steps_of(rule):
            links = [(named(names.iri(step.name)), step.is_inverse) for step in steps]
            first, *others = ((inverse(link) if is_inverse else link).turtle for link, is_inverse in links)
            if others:
                return [f"{own} owl:propertyChainAxiom {listing([first, *others])} ."]
            return [f"{first} rdfs:subPropertyOf {own} ."]
    return None
