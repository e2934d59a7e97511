"""Slips with the variables of rules and concepts: a missing `?`, two spellings, or one that nothing gives a value."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Not,
    arguments_of,
    atoms,
    inner,
    operands,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule, is_clause
from conceptlearn.core.terms import IT, Term, Variable, leaves, spell
from conceptlearn.language.lint.usage import Usage, find_word
from conceptlearn.language.statements import DefinitionStatement
from conceptlearn.language.tokens import shown
from conceptlearn.language.typos import Nearness, nearness

_MAX_VARIABLES_COMPARED = 30


def warn(usage: Usage) -> None:
    for statement, page in usage.definitions:
        if not isinstance(statement, DefinitionStatement) or statement.is_learned or page.errors:
            continue
        defined = statement.defined
        if isinstance(defined, Rule) and is_clause(defined):
            continue  # Prolog spells its names and variables otherwise
        conditions = defined.body if isinstance(defined, Rule) else defined.whole.conditions
        terms = [
            *defined.head,
            *(it for atom in atoms(conditions) for arg in arguments_of(atom) for it in operands(arg)),
        ]
        uses = Counter(leaf for term in terms for leaf in leaves(term) if leaf != IT)
        slips = [*_unmarked(uses, usage, isinstance(defined, Rule)), *_misspelt(uses)]
        for term, message in slips:
            page.warn(next(find_word(page.text, spell(term), statement.at, len(page.text)), statement.at), message)
        others = chain(
            _tied_negations(defined.head, conditions),
            _unbound_comparisons(defined.head, conditions),
            _empty_aggregates(conditions),
        )
        for message in () if slips else others:
            page.warn(statement.at, message)


def _unmarked(uses: Counter[Term], usage: Usage, is_rule: bool) -> Iterator[tuple[Term, str]]:
    """One warning for all the names that were probably meant as variables."""
    marked = {term.name.lower() for term in uses if isinstance(term, Variable)}

    def is_variable(name: str) -> bool:
        if name in usage.vocabulary.kinds or name in usage.vocabulary.iris or name in usage.world_terms:
            return False
        if any(name in counts for counts in usage.values.values()):
            return False
        is_letter = re.fullmatch(r"[A-Za-z][0-9]?", name) is not None
        if marked:
            return name.lower() in marked or name[:1] == "_" or (is_letter and (uses[name] > 1 or name[0] in "XYZ"))
        return is_letter or name[:1] == "_" or uses[name] > 1 or not is_rule

    if names := [term for term in uses if isinstance(term, str) and is_variable(term)]:
        meant = ", ".join(shown(Variable(name.lower().lstrip("_") or "any")) for name in names)
        prolog = ", not with a capital as in Prolog" if names[0][:1].isupper() else ""
        yield (
            names[0],
            f"{shown(names[0])} names one object, since a variable starts with '?'{prolog}; did you mean {meant}?",
        )


def _misspelt(uses: Counter[Term]) -> Iterator[tuple[Term, str]]:
    names = [term for term in uses if isinstance(term, Variable)]
    for name in names if len(names) <= _MAX_VARIABLES_COMPARED else ():
        for other in names if uses[name] == 1 else ():
            near = nearness(name.name, other.name)
            is_near = near in (Nearness.LIKELY, Nearness.VARIANT) or name.name.lower() == other.name.lower()
            if is_near and other != name and (uses[other] > 1 or names.index(other) < names.index(name)):
                yield name, f"the variable {shown(name)} is used only here; did you mean {shown(other)}?"
                break


def _tied_negations(head: Sequence[Term], conditions: Sequence[Condition]) -> Iterator[str]:
    negated = Counter(v for it in conditions if isinstance(it, Not) for v in variables(it))
    elsewhere = {v for it in conditions if not isinstance(it, Not) for v in variables(it)}
    elsewhere.update(variables_in(IT, *head))
    for variable, count in negated.items():
        if count > 1 and variable not in elsewhere:
            yield (
                f"{shown(variable)} is in {count} 'not's and nowhere else, so it is one chosen object; "
                "to mean 'any object', give it a different name in each"
            )


def _unbound_comparisons(head: Sequence[Term], conditions: Sequence[Condition]) -> Iterator[str]:
    parts = list(atoms(conditions))
    ordered = [it for it in parts if isinstance(it, Comparison) and it.sign not in ("=", "!=")]
    given = {v for it in parts if it not in ordered for v in variables(it)}.union(variables_in(*head))
    for variable in dict.fromkeys(v for it in ordered for v in variables(it) if v not in given):
        yield f"{shown(variable)} is compared, but no attribute or link gives it a value"


def _empty_aggregates(conditions: Iterable[Condition]) -> Iterator[str]:
    """A count may range over all the objects, but nothing else can be worked out from those."""
    for condition in conditions:
        for it in condition.aggregates if isinstance(condition, Comparison) else ():
            if it.function != "count" and all(it.variable not in variables(part) for part in it.conditions):
                example = f"{it.function} {it.variable} {{ ?item [price = {it.variable}] }}"
                yield f"nothing in the braces of '{it.function}' gives {shown(it.variable)} a value, as in '{example}'"
        yield from _empty_aggregates(inner(condition))
