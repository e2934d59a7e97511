"""The one concept that an export is of, and the rules that hold where the model predicts it true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.attribute_value import YES
from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Not, predicates, substituted, variables
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.terms import Variable, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.prolog.blocks import rules_of
from conceptlearn.logic.theory import signature


class ExportedConcept(NamedTuple):
    """`rules` are the concept's own and those of the background, by what they define."""

    concept: str
    head: tuple[Variable, ...]
    rules: dict[Signature, list[Rule]]
    vocabulary: Vocabulary


def definition_of(model: Dataset) -> ExportedConcept:
    iris = model.vocabulary.iris
    if not iris:
        raise NotExpressible("it was not learned from a graph, so its names have no IRIs")
    concept = _concept(model)
    own = _own_rules(model, concept)
    if len({len(rule.head) for rule in own}) > 1 or not all(rule.head for rule in own):
        raise NotExpressible(f"{spell(concept)} must have arguments, and the same number in every rule")
    others = [
        *model.background.rules,
        *(rule for rule in model.learned if model.methods.get(rule.name) != "explain"),
        *(block.as_rule(block.expected) for block in model.blocks if block.head),
        *(Rule(fact.link, fact.args, ()) for fact in model.background.world if fact.link not in iris),
    ]
    head = _head(own)
    rules = {(concept, len(head)): own}
    for rule in others:
        if rule.name != concept:
            rules.setdefault(signature(rule), []).append(rule)
    return ExportedConcept(concept, head, rules, model.vocabulary)


def _concept(model: Dataset) -> str:
    """The one that no other rests on. What the graph's own axioms define is no rival to it."""
    concepts = list(dict.fromkeys([*model.methods, *(decision.target for decision in model.decisions)]))
    concepts = [name for name in concepts if name not in model.vocabulary.iris] or concepts
    bodies = [(rule.name, rule.body) for rule in (*model.background.rules, *model.learned)]
    bodies += [(block.concept, block.whole.conditions) for block in model.blocks]
    bodies += [(it.target, case.conditions) for it in model.decisions for _, case in it.walk()]
    uses: dict[str, set[str]] = {}
    for name, body in bodies:
        uses.setdefault(name, set()).update(predicates(body))
    for concept in reversed(concepts):
        reached, waiting = {concept}, [concept]
        while waiting:
            found = uses.get(waiting.pop(), set()) - reached
            reached |= found
            waiting += found
        if reached.issuperset(concepts):
            return concept
    if not concepts:
        raise NotExpressible("it has no rule or concept")
    raise NotExpressible(
        f"it has unrelated concepts ({', '.join(map(spell, concepts))}); learn and export one at a time"
    )


def _own_rules(model: Dataset, concept: str) -> list[Rule]:
    method = model.methods.get(concept)
    decisions = [decision for decision in model.decisions if decision.target == concept]
    if method == "version-space" or len(decisions) > 1:
        raise NotExpressible(f"{spell(concept)} is predicted by a vote; learn it with --method rules or tree")
    rules = [rule for rule in model.learned if rule.name == concept]
    if method == "explain" and model.settings.get(concept, {}).get("theory") != "refuted":
        rules += [rule for rule in model.background.rules if rule.name == concept and rule not in rules]
    for block in (block for block in model.blocks if block.concept == concept):
        try:
            rules += rules_of(block, model.vocabulary)
        except InputError:
            why = "has objects that no link ties to its arguments, or too many `one of`s"
            raise NotExpressible(f"the concept {spell(concept)} {why}") from None
    for decision in decisions:
        target = model.targets.get(concept)
        positive = target.positive if target else YES
        if positive is None or (not target and any(leaf.value not in (YES, "no") for leaf in decision.outcomes)):
            raise NotExpressible(f"{spell(concept)} is a class or a number, not true or false")
        rules += [Rule(concept, decision.head, way) for way in _ways(decision, decision.cases, (), positive)]
    return rules


def _ways(
    decision: Decision, cases: Sequence[Case], above: tuple[Condition, ...], positive: str
) -> Iterator[tuple[Condition, ...]]:
    """To each positive leaf: the conditions that are met, and a `not` for each case that is passed over."""
    passed: tuple[Condition, ...] = ()
    for case in cases:
        met = (*above, *case.conditions)
        if not isinstance(case.then, Leaf):
            yield from ((*way, *passed) for way in _ways(decision, case.then, met, positive))
        elif case.then.value == positive:
            yield *met, *passed
        goes_on = not _chosen(above, decision).isdisjoint(_chosen(case.conditions, decision))
        failed = met if goes_on else case.conditions
        apart = {old: Variable(f"{old.name} {len(above)} {len(passed)}") for old in _chosen(failed, decision)}
        passed += (Not(tuple(substituted(condition, apart) for condition in failed)),)


def _chosen(conditions: Sequence[Condition], decision: Decision) -> set[Variable]:
    return {variable for condition in conditions for variable in variables(condition) if variable not in decision.head}


def _head(rules: Sequence[Rule]) -> tuple[Variable, ...]:
    head = rules[0].head if rules else (Variable("x"),)
    named = tuple(dict.fromkeys(term for term in head if isinstance(term, Variable)))
    return named if named == head else tuple(Variable(f"x{at + 1}") for at in range(len(head)))
