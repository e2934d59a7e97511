"""Candidate inferences: what the base says that the target, by analogy, should say too."""

from collections.abc import Mapping

from conceptlearn.core.terms import Compound, Fact, Term, leaves
from conceptlearn.discovery.analogy.structure import Function, Grammar, Part, all_nested, nested


def inferences(
    base: list[Compound], target: list[Compound], partners: Mapping[Part, Part], grammar: Grammar
) -> list[Fact]:
    """The base's facts that hold a matched term, or share a statement with one that is carried over.

    That its things are mapped is not enough: the sun's being hotter has no bearing on the atom.
    """
    translation = _Translation(target, partners, grammar)
    known = {order for term in all_nested(target) for order in grammar.orders(term)}
    matched = [term for term in all_nested(base) if translation.is_mapped(term) and translation.of(term) in known]
    connected = _connected_facts(matched, base, grammar)
    carried = [translation.of(fact) for fact in base if fact in connected and not grammar.is_attribute(fact)]
    return [
        Fact(*fact)
        for fact in carried
        if fact not in known and not (fact.functor == "not" and fact.args and fact.args[0] in known)
    ]


def _connected_facts(matched: list[Compound], base: list[Compound], grammar: Grammar) -> set[Compound]:
    holders: dict[Compound, list[Compound]] = {}
    for fact in base:
        for term in nested(fact):
            holders.setdefault(term, []).append(fact)
    connected: set[Compound] = set()
    frontier = list(matched)
    while frontier:
        for fact in holders.pop(frontier.pop(), ()):
            if fact not in connected:
                connected.add(fact)
                frontier += grammar.statements([fact])
    return connected


class _Translation:
    """Puts the base's terms in the target's words, and makes up a name for each thing that it lacks."""

    def __init__(self, target: list[Compound], partners: Mapping[Part, Part], grammar: Grammar) -> None:
        self._partners, self._grammar = partners, grammar
        self._taken = set(partners.values())
        self._things = {leaf for fact in target for leaf in leaves(fact)}
        self._names = self._things | {term.functor for term in all_nested(target)}
        self._made_up: dict[Part, str] = {}

    def is_mapped(self, term: Compound) -> bool:
        return all(part in self._partners for part in self._grammar.flat(term).parts)

    def of(self, term: Compound) -> Compound:
        name = term.functor if self._grammar.is_statement(term) else self._function(Function(term.functor))
        return Compound(name, tuple(self.of(a) if isinstance(a, Compound) else self._thing(a) for a in term.args))

    def _function(self, function: Function) -> str:
        if isinstance(partner := self._partners.get(function), Function):
            return partner.name
        return self._new(function, function.name) if function in self._taken else function.name

    def _thing(self, thing: Term) -> Term:
        partner = self._partners.get(thing)
        if partner is not None and not isinstance(partner, Function):
            return partner
        if not isinstance(thing, str) or (thing in self._things and thing not in self._taken):
            return thing
        return self._new(thing, thing)

    def _new(self, part: Part, name: str) -> str:
        if part not in self._made_up:
            name = f"new_{name}"
            while name in self._names:
                name = f"new_{name}"
            self._names.add(name)
            self._made_up[part] = name
        return self._made_up[part]
