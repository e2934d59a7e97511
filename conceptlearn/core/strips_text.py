"""A domain and a problem as PDDL. The requirement flags are those of what is used."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from conceptlearn.core.strips import ANYTHING, EQUAL, TOTAL_COST, Action, Domain, Parameters, Task, Types, bracketed
from conceptlearn.core.terms import Compound, Fact, Term

_MARK = ";conceptlearn"
"""Starts a comment that is read back."""


def domain_text(domain: Domain) -> str:
    functions = dict(domain.functions)
    if any(action.costs for action in domain.actions.values()) and TOTAL_COST not in map(str.lower, functions):
        functions[TOTAL_COST] = {}
    kinds = [(kind, (parent,)) for kind, parents in domain.types.items() for parent in parents]
    sections = [
        f"(:requirements {' '.join(_requirements(domain, bool(functions)))})",
        _section(":types", _typed(kinds, True)),
        _section(":constants", _typed(domain.constants.items(), bool(domain.types))),
        _section(":predicates", [_signature(domain, *it) for it in domain.predicates.items()]) or "(:predicates)",
        _section(":functions", [f"{_signature(domain, *it)} - number" for it in functions.items()]),
        *(f"{_MARK} (:supplied {' '.join(filter(None, [name, *it]))})" for name, it in domain.supplied.items()),
        *(f"\n{_action(domain, action)}" for action in domain.actions.values()),
    ]
    return _definition(f"domain {domain.name}", sections)


def task_text(task: Task) -> str:
    amounts = [f"(= {bracketed(*what)} {_amount(value)})" for what, value in task.amounts.items()]
    flags = _condition_flags(task.goal, task.avoid)
    sections = [
        f"(:domain {task.domain.name})",
        f"(:requirements {' '.join(flags)})" if flags else "",
        _section(":objects", _typed(task.objects.items(), bool(task.domain.types))) or "(:objects)",
        _section(":init", [*(bracketed(*fact) for fact in task.init), *amounts]) or "(:init)",
        f"(:goal {_conjunction(_literals(task.goal, task.avoid, {}))})",
        f"(:metric minimize ({TOTAL_COST}))" if task.minimizes_cost else "",
    ]
    return _definition(f"problem {task.name}", sections)


def _requirements(domain: Domain, has_costs: bool) -> list[str]:
    needs = [fact for action in domain.actions.values() for fact in action.needs]
    forbids = [fact for action in domain.actions.values() for fact in action.forbids]
    typing, costs = [":typing"] * bool(domain.types), [":action-costs"] * has_costs
    return [":strips", *typing, *_condition_flags(needs, forbids), *costs]


def _condition_flags(needs: Sequence[Fact], forbids: Sequence[Fact]) -> list[str]:
    used = {
        ":equality": any(fact.link == EQUAL for fact in (*needs, *forbids)),
        ":negative-preconditions": any(fact.link != EQUAL for fact in forbids),
    }
    return [flag for flag, is_used in used.items() if is_used]


def _action(domain: Domain, action: Action) -> str:
    costs = [f"(increase ({TOTAL_COST}) {_amount(cost)})" for cost in action.costs]
    parts = [
        *([f"{_MARK} :steps ({' '.join(map(str, action.steps))})"] if action.steps else []),
        f":parameters ({' '.join(_typed(action.parameters.items(), bool(domain.types)))})",
        f":precondition {_conjunction(_literals(action.needs, action.forbids, action.remarks))}",
        f":effect {_conjunction([*_literals(action.adds, action.deletes, {}), *costs])}",
    ]
    comments = "".join(f"; {line}\n" for line in action.remarks.get(None, "").splitlines())
    return f"{comments}(:action {action.name}\n{_indented(parts)})"


def _literals(stated: Iterable[Fact], denied: Iterable[Fact], remarks: Mapping[Fact | None, str]) -> list[str]:
    lines = [(fact, bracketed(*fact)) for fact in stated] + [(fact, f"(not {bracketed(*fact)})") for fact in denied]
    return [f"{line}  ; {' '.join(remarks[fact].split())}" if fact in remarks else line for fact, line in lines]


def _conjunction(lines: Sequence[str]) -> str:
    return _section("and", lines) or "(and)"


def _amount(amount: Term) -> str:
    return bracketed(*amount) if isinstance(amount, Compound) else f"{Decimal(str(amount)):f}"


def _signature(domain: Domain, name: str, parameters: Parameters) -> str:
    return bracketed(name, _typed(parameters.items(), bool(domain.types)))


def _typed(names: Iterable[tuple[Any, Types]], is_typed: bool) -> list[str]:
    """Runs of names with one type. In a typed domain `object` is said too, lest the next run's type be taken."""
    runs = []
    for types, run in groupby(names, key=lambda pair: pair[1]):
        kind = types[0] if len(types) == 1 else bracketed("either", types)
        runs.append(" ".join(str(name) for name, _ in run) + (f" - {kind}" if is_typed or types != ANYTHING else ""))
    return runs


def _section(name: str, lines: Sequence[str]) -> str:
    if not lines:
        return ""
    return f"({name}\n{_indented(lines)}" + ("\n)" if ";" in lines[-1] else ")")


def _definition(head: str, sections: Iterable[str]) -> str:
    return f"(define ({head})\n{_indented(filter(None, sections))}\n)"


def _indented(parts: Iterable[str]) -> str:
    return "\n".join(line and f"  {line}" for part in parts for line in part.split("\n"))
