"""A PDDL problem, in the words of its domain."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import EQUAL, TOTAL_COST, Domain, Task, bracketed
from conceptlearn.core.terms import Compound, Fact, Number, Variable
from conceptlearn.formats.pddl.declarations import TypedLists, cost_of, sections_by_name
from conceptlearn.formats.pddl.domains import read_domain
from conceptlearn.formats.pddl.names import DomainNames, Spelling, refusal
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.language.source import Source, source_from_path

_SECTIONS = [":domain", ":requirements", ":objects", ":init", ":goal", ":metric"]


def read_problem(
    path: str | os.PathLike[str], domain: Domain | str | os.PathLike[str], *, encoding: str | None = None
) -> Task:
    domain = domain if isinstance(domain, Domain) else read_domain(domain, encoding=encoding)
    return _task(Document(source_from_path(path, encoding)), domain)


def parse_problem(text: str, domain: Domain, name: str = "<problem>") -> Task:
    return _task(Document(Source(name, text)), domain)


def _task(document: Document, domain: Domain) -> Task:
    name, groups = document.definition("problem")
    sections = sections_by_name(document, groups, _SECTIONS)
    if not sections[":goal"]:
        raise document.error("the problem has no (:goal …)", document.top, document.top.items[0])
    constants = Spelling(domain.constants)
    objects = TypedLists(document, domain.types).objects(sections[":objects"])
    objects = {name: types for name, types in objects.items() if name.lower() not in constants}
    names = DomainNames(document, domain, objects)
    start = _contents(names, sections[":init"])
    for group in start:
        if group.head == "at" and isinstance(group.items[-1], SExpression):
            raise document.error(refusal("at TIME (fact)") + ": it is a timed initial literal", group)
    facts, goals = [group for group in start if group.head != EQUAL], _contents(names, sections[":goal"])
    init, denied = names.literals(facts)
    if both := set(init).intersection(denied):
        raise _error_at(names, facts, min(both), f"the start says that {bracketed(*min(both))} is true and false")
    amounts = dict(_amount(names, group) for group in start if group.head == EQUAL)
    goal, avoid = names.literals(goals)
    for metric in sections[":metric"]:
        match metric.items:
            case [_, str(way), SExpression([str(what)])] if (way.lower(), what.lower()) == ("minimize", TOTAL_COST):
                continue
        raise document.error(f"{refusal(':metric')}, except for minimize ({TOTAL_COST})", metric)
    task = Task(name, domain, objects, init, goal, avoid, amounts, bool(sections[":metric"]), document.name)
    _check_types(task, names, facts + goals)
    return task


def _check_types(task: Task, names: DomainNames, groups: Iterable[SExpression]) -> None:
    """Refuses a fact that fits neither its predicate nor any action's use of it, as when its objects are swapped."""
    domain = task.domain
    declared = {name: list(parameters.values()) for name, parameters in domain.predicates.items()}
    allowed = {(name, place): types for name, its in declared.items() for place, types in enumerate(its)}
    for action in domain.actions.values():
        for name, args in action.needs + action.forbids + action.adds + action.deletes:
            for place, arg in enumerate(args if name != EQUAL else ()):
                allowed[name, place] += (
                    action.parameters[arg] if isinstance(arg, Variable) else domain.constants[str(arg)]
                )
    fits = cache(lambda types, name, place: domain.fits(types, allowed[name, place]))
    for fact in task.init + task.goal + task.avoid:
        for place, arg in enumerate(fact.args if fact.link != EQUAL else ()):
            if not fits(task.everything[str(arg)], fact.link, place):
                wanted = " or ".join(declared[fact.link][place])
                raise _error_at(names, groups, fact, f"in {bracketed(*fact)}, '{arg}' is not of type {wanted}")


def _error_at(names: DomainNames, groups: Iterable[SExpression], fact: Fact, message: str) -> InputError:
    return names.document.error(message, next(it for it in groups if (fact,) in names.literals([it])))


def _contents(names: DomainNames, sections: Iterable[SExpression]) -> list[SExpression]:
    return [group for section in sections for item in section.items[1:] for group in names.conjuncts(item, section)]


def _amount(names: DomainNames, group: SExpression) -> tuple[Compound, Number]:
    match group.items:
        case [_, SExpression() as what, str(value)]:
            is_total = what.head == TOTAL_COST and TOTAL_COST not in Spelling(names.domain.functions)
            return Compound(TOTAL_COST, ()) if is_total else names.amount(what), cost_of(names.document, value, group)
    raise names.document.error("expected (= (FUNCTION …) NUMBER)", group)
