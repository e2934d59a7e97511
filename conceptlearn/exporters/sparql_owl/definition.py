"""The one concept that an export is of, and the rules that hold where the model predicts it true."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Link, atoms, predicates
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Variable, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.hypotheses.block_rules import BlockNotExpressible
from conceptlearn.logic.theory import signature


class ExportedConcept(NamedTuple):
    """`rules` are the concept's own and those of the background, by what they define."""

    concept: str
    head: tuple[Variable, ...]
    rules: dict[Signature, list[Rule]]
    vocabulary: Vocabulary


def definition_of(model: ExportedModel) -> ExportedConcept:
    iris = model.vocabulary.iris
    if not iris:
        raise NotExpressible("it was not learned from a graph, so its names have no IRIs")
    concept = _concept(model)
    own = _own_rules(model, model.by_concept[concept])
    hypotheses = sorted(model.hypotheses, key=lambda it: bool(it.statements.blocks))
    if len({len(rule.head) for rule in own}) > 1 or not all(rule.head for rule in own):
        raise NotExpressible(f"{spell(concept)} must have arguments, and the same number in every rule")
    others = [
        *model.background.rules,
        *(rule for hypothesis in hypotheses for rule in hypothesis.as_background),
        *(Rule(fact.link, fact.args, ()) for fact in model.background.world if fact.link not in iris),
    ]
    head = _head(own)
    rules = {(concept, len(head)): own}
    for rule in others:
        if rule.name != concept:
            rules.setdefault(signature(rule), []).append(rule)
    links = [atom for found in rules.values() for rule in found for atom in atoms(rule.body) if isinstance(atom, Link)]
    rules |= {(link.name, 2): _chain_rules(link.name, link.repeated) for link in links if link.repeated}
    return ExportedConcept(concept, head, rules, model.vocabulary)


def _chain_rules(name: str, step: str) -> list[Rule]:
    """A chain as a transitive link that includes its step, which is the form that becomes a path with `+`."""
    x, y, z = map(Variable, "xyz")
    return [Rule(name, (x, y), (Link(step, (x, y)),)), Rule(name, (x, z), (Link(name, (x, y)), Link(name, (y, z))))]


def _concept(model: ExportedModel) -> str:
    """The one that no other rests on. What the graph's own axioms define is no rival to it."""
    concepts = [name for name in model.by_concept if name not in model.vocabulary.iris] or list(model.by_concept)
    bodies: list[tuple[str, Sequence[Condition]]] = [(rule.name, rule.body) for rule in model.background.rules]
    bodies += [(rule.name, rule.body) for it in model.hypotheses for rule in it.statements.rules]
    bodies += [(it.concept, it.conditions) for it in model.hypotheses if not it.statements.rules]
    uses: dict[str, set[str]] = {}
    for name, body in bodies:
        uses.setdefault(name, set()).update(predicates(body))
    for concept in reversed(concepts):
        if reachable_from([concept], uses).issuperset(concepts):
            return concept
    if not concepts:
        raise NotExpressible("it has no rule or concept")
    raise NotExpressible(
        f"it has unrelated concepts ({', '.join(map(spell, concepts))}); learn and export one at a time"
    )


def _own_rules(model: ExportedModel, hypothesis: Hypothesis) -> list[Rule]:
    concept = hypothesis.concept
    if hypothesis.is_vote:
        raise NotExpressible(f"{spell(concept)} is predicted by a vote; learn it with --method rules or tree")
    try:
        rules = [rule for rule in hypothesis.as_rules(model.vocabulary) if rule.name == concept]
    except BlockNotExpressible:
        why = "has objects that no link ties to its arguments, or too many `one of`s"
        raise NotExpressible(f"the concept {spell(concept)} {why}") from None
    if hypothesis.trusts_theory:
        rules += [rule for rule in model.background.rules if rule.name == concept and rule not in rules]
    return rules


def _head(rules: Sequence[Rule]) -> tuple[Variable, ...]:
    head = rules[0].head if rules else (Variable("x"),)
    named = tuple(dict.fromkeys(term for term in head if isinstance(term, Variable)))
    return named if named == head else tuple(Variable(f"x{at + 1}") for at in range(len(head)))
