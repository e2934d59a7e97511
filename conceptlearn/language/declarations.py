"""Gathering declarations into a vocabulary."""

from graphlib import CycleError, TopologicalSorter

from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Term, sort_key
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary, order_clash
from conceptlearn.language.page import MAX_ERRORS, Page
from conceptlearn.language.statements import (
    AttributeDeclaration,
    ColumnDeclaration,
    Declaration,
    Identity,
    KindDeclaration,
    LinkDeclaration,
    OperationalDeclaration,
)
from conceptlearn.language.tokens import shortened, shown

_MAX_CYCLE_SHOWN_LENGTH = 8


class Declarations:
    """What has been declared so far, on top of a model's `known` vocabulary."""

    def __init__(self, known: Vocabulary) -> None:
        self._children = {kind: dict.fromkeys(sorted(under, key=sort_key)) for kind, under in known.children.items()}
        self._attributes = dict(known.attributes)
        self._notations = dict(known.notations)
        self._further_values: dict[str, list[Term]] = {}
        self._properties = {"symmetric": set(known.symmetric), "transitive": set(known.transitive)}
        self._operational = set(known.operational)
        self._meanings = {"iri": dict(known.iris), "literal": dict(known.texts)}
        self._edges: dict[tuple[str, Term], tuple[int, Page, int]] = {}
        self._origins: dict[str, Place] = {}

    def add(self, declaration: Declaration, page: Page) -> None:
        match declaration:
            case KindDeclaration(kind, children):
                for child, at in children:
                    self._children.setdefault(kind, {})[child] = None
                    self._edges.setdefault((kind, child), (len(self._edges), page, at))
            case AttributeDeclaration(name, domain, at):
                self._add_attribute(name, domain, page, at)
            case ColumnDeclaration(name, notation):
                self._notations[name] = self._notations.get(name, notation).joined(notation)
            case LinkDeclaration(name, properties):
                for word in properties:
                    self._properties[word].add(name)
            case OperationalDeclaration(names):
                self._operational.update(names)
            case Identity(word, name, meaning, at):
                if (first := self._meanings[word].setdefault(name, meaning)) != meaning:
                    page.error(at, f"{shown(name)} already stands for {shown(first)}")

    def vocabulary(self) -> Vocabulary:
        """Everything declared, once each cycle of kinds is reported and cut."""
        for _ in range(MAX_ERRORS):
            if not self._cut_a_cycle():
                break
        self._edges.clear()  # a later cycle needs a later edge, and these hold on to their pages
        for name in list(self._further_values):
            self._join_further_values(name)
        return Vocabulary(
            {kind: frozenset(under) for kind, under in self._children.items()},
            dict(self._attributes),
            frozenset(self._properties["symmetric"]),
            frozenset(self._properties["transitive"]),
            frozenset(self._operational),
            dict(self._meanings["iri"]),
            dict(self._meanings["literal"]),
            dict(self._notations),
        )

    def _join_further_values(self, name: str) -> None:
        if values := self._further_values.pop(name, None):
            listed = dict.fromkeys((*self._attributes[name].values, *values))
            self._attributes[name] = AttributeDomain("values", tuple(listed))

    def _add_attribute(self, name: str, domain: AttributeDomain, page: Page, at: int) -> None:
        if domain.is_ordered:
            self._join_further_values(name)
            if clash := order_clash(name, domain, self._attributes):
                page.error(at, clash)
        earlier = self._attributes.get(name, AttributeDomain())
        if domain.type == "any" and name in self._attributes:
            return
        if earlier.type == domain.type == "values" and not (earlier.is_ordered or domain.is_ordered):
            # They are joined later and at once, to keep the time linear.
            self._further_values.setdefault(name, []).extend(domain.values)
            return
        if joined := earlier.joined(domain):
            self._attributes[name] = joined
            if earlier.type == "any" != domain.type:
                self._origins[name] = page.place(at)
            return
        origin = self._origins.get(name)
        where = f"at {origin}" if origin else "in the model"
        here, there = shortened(str(domain)), shortened(str(earlier))
        page.error(at, f"attribute {shown(name)} is declared as '{here}' here, but as '{there}' {where}")

    def _cut_a_cycle(self) -> bool:
        # The standard library, not networkx, whose import would outlast the reading of most files.
        try:
            TopologicalSorter(self._children).prepare()
        except CycleError as error:
            upward: list[str] = error.args[1][:-1]
        else:
            return False
        edges = [(upward[(i + 1) % len(upward)], child) for i, child in enumerate(upward)]
        written = [edge for edge in edges if edge in self._edges]
        if not written:
            return False
        kind, child = last = max(written, key=lambda edge: self._edges[edge][0])
        start = edges.index(last)
        names = [shown(name) for name in (upward[start:] + upward[:start])[:_MAX_CYCLE_SHOWN_LENGTH]]
        if len(upward) > len(names):
            names.append("...")
        chain = " is a kind of ".join([*names, shown(child)])
        _, page, at = self._edges[last]
        page.error(at, f"the kinds form a cycle: {chain}")
        del self._children[kind][child]
        return True
