"""A PDDL domain. Its requirement flags are not trusted: what it uses decides whether it is read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace

from conceptlearn.core.strips import EQUAL, TOTAL_COST, Action, Domain, Parameters, Supply
from conceptlearn.core.terms import Term
from conceptlearn.formats.pddl.declarations import TypedLists, cost_of, hierarchy, sections_by_name
from conceptlearn.formats.pddl.names import DomainNames, Spelling, refusal
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.language.source import Source, source_from_path

_SECTIONS = [":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":supplied"]
_PARTS = [":parameters", ":precondition", ":effect", ":steps"]


def read_domain(path: str | os.PathLike[str], *, encoding: str | None = None, bodies: bool = True) -> Domain:
    """The domain in a file. Without `bodies`, its actions' preconditions and effects are not even checked."""
    return _domain(Document(source_from_path(path, encoding)), bodies)


def parse_domain(text: str, name: str = "<domain>", *, bodies: bool = True) -> Domain:
    return _domain(Document(Source(name, text)), bodies)


def _domain(document: Document, bodies: bool) -> Domain:
    name, groups = document.definition("domain")
    sections = sections_by_name(document, groups, _SECTIONS)
    types = hierarchy(document, sections[":types"])
    declared = TypedLists(document, types)
    predicates = _signatures(declared, sections[":predicates"], "predicate")
    functions = _signatures(declared, sections[":functions"], "function")
    domain = Domain(name, types, declared.objects(sections[":constants"]), predicates, functions)

    actions, parts, spelling = {}, {}, Spelling()
    for section in sections[":action"]:
        name = _new_name(document, section, 1, "action", spelling)
        parts[name] = _parts(document, section)
        listed = parts[name][":parameters"]
        actions[name] = Action(name, declared.parameters(listed, listed.items))
    domain = replace(domain, actions=actions)
    if not bodies:
        return domain
    names = DomainNames(document, domain, ())
    actions = {name: _action(names.within(it.parameters), it, parts[name]) for name, it in actions.items()}
    for name, action in actions.items():
        if any(actions[step.name].steps for step in action.steps):
            raise document.error("a macro's steps must be plain actions", parts[name][":steps"])
    supplied = dict(_supply(document, section, Spelling(predicates)) for section in sections[":supplied"])
    return replace(domain, actions=actions, supplied=supplied)


def _signatures(declared: TypedLists, sections: Iterable[SExpression], what: str) -> dict[str, Parameters]:
    found, spelling = {}, Spelling()
    for section in sections:
        for item in section.items[1:]:
            if what == "function" and isinstance(item, str):
                if item.lower() not in ("-", "number", "-number"):
                    raise declared.document.error(refusal(f"- {item}") + ": a function is a number", section, item)
                continue
            group = declared.document.group(item, section, f"a {what}")
            name = _new_name(declared.document, group, 0, what, spelling)
            found[name] = declared.parameters(group, group.items[1:], may_repeat=True)
    return found


def _new_name(document: Document, group: SExpression, position: int, what: str, spelling: Spelling) -> str:
    name = group.items[position] if position < len(group.items) else None
    if not isinstance(name, str) or name[0] in ":?" or name.lower() in ("and", "not", EQUAL):
        raise document.error(f"expected the {what}'s name", group, name)
    if name.lower() in spelling:
        raise document.error(f"the {what} '{name}' is declared twice", group, name)
    return spelling.declare(name)


def _parts(document: Document, section: SExpression) -> dict[str, SExpression]:
    found: dict[str, SExpression] = {}
    rest = iter(section.items[2:])
    for key in rest:
        if isinstance(key, SExpression):
            raise document.error(
                "expected :parameters, :precondition or :effect before this; is an 'and' missing?", key
            )
        if key.lower() not in _PARTS:
            raise document.error(Spelling(_PARTS[:3]).unknown("part of an action", key), section, key)
        value = next(rest, None)
        if not isinstance(value, SExpression) or key.lower() in found:
            raise document.error(f"{key} must stand once, with brackets after it", section, key)
        found[key.lower()] = value
    return dict.fromkeys(_PARTS, SExpression((), section.at)) | found


def _action(names: DomainNames, signature: Action, parts: Mapping[str, SExpression]) -> Action:
    condition, effect, macro = parts[":precondition"], parts[":effect"], parts[":steps"]
    needs, forbids = names.literals(names.conjuncts(condition, condition))
    effects = names.conjuncts(effect, effect)
    adds, deletes = names.literals(group for group in effects if group.head != "increase")
    if any(fact.link == EQUAL for fact in adds + deletes):
        raise names.document.error("'=' cannot be an effect", effect, EQUAL)
    costs = tuple(_cost(names, group) for group in effects if group.head == "increase")
    steps = tuple(names.call(names.document.group(step, macro, "a step")) for step in macro.items)
    return Action(signature.name, signature.parameters, needs, forbids, adds, deletes, costs, steps)


def _cost(names: DomainNames, group: SExpression) -> Term:
    match group.items:
        case [_, SExpression() as total, amount] if total.head == TOTAL_COST and len(total.items) == 1:
            if isinstance(amount, str):
                return cost_of(names.document, amount, group)
            if amount.head != TOTAL_COST:
                return names.amount(amount)
    raise names.document.error(f"{refusal('increase')}, except for adding a cost to ({TOTAL_COST})", group)


def _supply(document: Document, section: SExpression, predicates: Spelling) -> tuple[str, Supply]:
    match [word.lower() for word in document.words(section)[1:]]:
        case [name, "distinct"] if name in predicates:
            return predicates[name], Supply("distinct")
        case [name, "goal" | "init" as source, original] if name in predicates and original in predicates:
            return predicates[name], Supply("goal" if source == "goal" else "init", predicates[original])
    raise document.error("this line does not say where a guard's facts come from; learn the macros again", section)
