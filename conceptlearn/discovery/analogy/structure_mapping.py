"""The best mapping between two descriptions, and what it is worth."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, leaves, sort_key, spell
from conceptlearn.discovery.analogy.assignment import align
from conceptlearn.discovery.analogy.candidate_inferences import inferences
from conceptlearn.discovery.analogy.match_hypotheses import TIES, Pairings
from conceptlearn.discovery.analogy.structure import MAX_ORDERS, Flat, Function, Grammar, Part
from conceptlearn.formats.in_memory import start_of

_IN_A_SYSTEM = 0.5
"""What a relation gains by standing inside another statement of the base."""


@dataclass(frozen=True)
class Analogy:
    """`score` is the matched share of the weight of the base's relations, from 0 to 1."""

    things: Mapping[Term, Term]
    functions: Mapping[str, str]
    inferences: tuple[Fact, ...]
    score: float
    notes: tuple[str, ...] = ()

    @property
    def mapping(self) -> dict[str, str]:
        """Things and functions together, as `.concept` text. A function that shares a thing's name is `name()`."""
        things = {spell(ours): spell(theirs) for ours, theirs in self.things.items()}
        return things | {
            spell(ours) + ("()" if ours in self.things else ""): spell(theirs)
            for ours, theirs in self.functions.items()
        }

    def record(self) -> dict[str, object]:
        """What `--json` prints."""
        return {"mapping": self.mapping, "inferences": list(map(str, self.inferences)), "score": self.score}

    def __str__(self) -> str:
        pairs = [
            f"  {spell(ours)} = {spell(theirs)}" for ours, theirs in [*self.things.items(), *self.functions.items()]
        ]
        inferred = (
            ["Inferences:", *(f"  {fact}" for fact in self.inferences)] if self.inferences else ["No inferences."]
        )
        return "\n".join([f"Mapping (score {self.score:.2f}):", *pairs, *inferred])


def find_analogy(base: Dataset, target: Dataset) -> Analogy:
    """Map the things and functions of `base` onto those of `target`, one to one, and carry over what follows.

    >>> import conceptlearn as cl
    >>> print(find_analogy(cl.parse("cause(pulls(sun, mars), orbits(mars, sun))"), cl.parse("pulls(earth, moon)")))
    Mapping (score 0.25):
      mars = moon
      sun = earth
    Inferences:
      cause(pulls(earth, moon), orbits(moon, earth))
    """
    ours, theirs = _facts(base, "base"), _facts(target, "target")
    grammar = Grammar(ours, theirs, base.vocabulary.symmetric | target.vocabulary.symmetric)
    ours = grammar.distinct(ours)
    weights, offered = _weights(ours, grammar), _links(theirs, grammar)
    shapes = {link.shape for link in offered}
    if not (possible := [link for link in weights if link.shape in shapes]):
        raise NoAnswer(
            "no analogy: the base and the target have no relation in common. Relations match only under the "
            "same name, with arguments of the same form, and attributes alone do not count."
        )
    ties = _ties(ours, possible, grammar)
    pairings = Pairings(weights | dict.fromkeys(ties, TIES / len(ties)), offered + _names(offered))
    partners, has_converged = align(pairings)
    stated = set(offered)
    matched = [link for link in possible if (link.shape, tuple(map(partners.get, link.parts))) in stated]
    if not matched:
        raise NoAnswer("no analogy: the search met its limit before it matched a relation")
    partners = {part: partners[part] for link in matched for part in link.parts}
    notes = {
        "The search met its limit, so a better mapping may exist.": not has_converged,
        f"Only {MAX_ORDERS} orders of a statement's symmetric links were tried.": grammar.has_skipped_orders,
        "Rules were not used: only stated facts are compared.": base.background.rules or target.background.rules,
    }
    return Analogy(
        *_things_and_functions(partners),
        tuple(inferences(ours, theirs, partners, grammar)),
        round(sum(weights[link] for link in matched) / sum(weights.values()), 4),
        tuple(text for text, applies in notes.items() if applies),
    )


def _facts(data: Dataset, role: str) -> list[Compound]:
    """The world and the one scene. An attribute with its value is a kind, so that a value is never mapped."""
    place = start_of(data)
    if len(data) > 1:
        raise InputError(f"the {role} has {len(data):,} examples; an analogy needs plain facts, or one scene", place)
    facts = [
        Compound(f"{name} = {spell(args[1])}", args[:1])
        if len(args) == 2 and name in data.vocabulary.attributes
        else Compound(name, args)
        for name, args in (*data.background.world, *(fact for example in data for fact in example.facts))
        if {IT, UNKNOWN}.isdisjoint(leaves(Compound(name, args)))
    ]
    if not facts:
        raise InputError(f"the {role} is empty: it needs facts about things, such as `attracts(sun, planet)`", place)
    return facts


def _weights(base: list[Compound], grammar: Grammar) -> dict[Flat, float]:
    """Systematicity: a relation weighs as much as all the statements in it, itself included."""
    inner = set(grammar.statements(arg for fact in base for arg in fact.args))
    return {
        link: len(grammar.statements([statement])) + (_IN_A_SYSTEM if statement in inner else 0)
        for statement in sorted(grammar.distinct(grammar.statements(base)), key=spell)
        if (statement in inner or not grammar.is_attribute(statement)) and (link := grammar.flat(statement)).parts
    }


def _links(target: list[Compound], grammar: Grammar) -> list[Flat]:
    orders = {order for statement in grammar.statements(target) for order in grammar.orders(statement)}
    return [grammar.flat(order) for order in sorted(orders, key=spell) if isinstance(order, Compound)]


def _ties(base: list[Compound], relations: list[Flat], grammar: Grammar) -> list[Flat]:
    """What decides between mappings of equal structure: the attributes and names of the relations' parts."""
    parts = {part for link in relations for part in link.parts}
    attributes = map(grammar.flat, sorted(filter(grammar.is_attribute, grammar.statements(base)), key=spell))
    return [link for link in attributes if link.parts and parts.issuperset(link.parts)] + _names(relations)


def _names(links: list[Flat]) -> list[Flat]:
    return [Flat(f"= {part!r}", (part,)) for part in dict.fromkeys(part for link in links for part in link.parts)]


def _things_and_functions(partners: Mapping[Part, Part]) -> tuple[dict[Term, Term], dict[str, str]]:
    things: dict[Term, Term] = {}
    functions: dict[str, str] = {}
    for ours, theirs in partners.items():
        if isinstance(ours, Function) and isinstance(theirs, Function):
            functions[ours.name] = theirs.name
        elif not isinstance(ours, Function) and not isinstance(theirs, Function):
            things[ours] = theirs
    return {thing: things[thing] for thing in sorted(things, key=sort_key)}, dict(sorted(functions.items()))
