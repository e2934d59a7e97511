"""Lint: warnings about text that is valid, but probably not what was meant."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from conceptlearn.core.conditions import Comparison, Condition, Not, atoms, variables, variables_in
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.terms import IT, Fact, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.page import Page
from conceptlearn.language.parser import located
from conceptlearn.language.statements import (
    DefinitionStatement,
    ExampleStatement,
    Facts,
    Statement,
    StatementWithConditions,
)
from conceptlearn.language.tokens import shown

_MIN_COMPARED_LENGTH = 3
_MAX_COMPARED_LENGTH = 60
_MAX_WARNINGS_OF_A_KIND = 100


class _Use(NamedTuple):
    """A name in the text: at an offset, or as one of some facts, whose spots cost time to find."""

    page: Page
    where: int | tuple[Facts, Fact]

    @property
    def at(self) -> int:
        if isinstance(self.where, int):
            return self.where
        facts, wanted = self.where
        return next((spot.link for fact, spot in located(facts, self.page) if fact == wanted), 0)

    def warn(self, message: str) -> None:
        self.page.warn(self.at, message)


class _Tally:
    """How often each name is used with each number of arguments, and where first."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, int]] = Counter()
        self.firsts: dict[tuple[str, int], _Use] = {}

    def add(self, name: str, arity: int, page: Page, where: int | tuple[Facts, Fact]) -> None:
        self.counts[name, arity] += 1
        if (name, arity) not in self.firsts:
            self.firsts[name, arity] = _Use(page, where)


def lint(statements: Sequence[tuple[Statement, Page]], vocabulary: Vocabulary) -> None:
    """Adds the warnings to the statements' pages."""
    links, concepts = _tallied(statements)
    kinds = {it for it in vocabulary.kinds if isinstance(it, str)}
    attributes = {name for name, domain in vocabulary.attributes.items() if domain.type != "any"}
    declared = kinds | attributes | vocabulary.symmetric | vocabulary.transitive | vocabulary.operational
    for name, arity, meant in _misspellings(links, declared):
        sort = "kind" if arity == 1 else "attribute" if name in vocabulary.attributes else "link"
        links.firsts[name, arity].warn(_used_once(sort, name, meant))
    for name, arity, meant in _misspellings(concepts, set()):
        concepts.firsts[name, arity].warn(_used_once("concept", name, meant))
    _warn_of_arities(links)
    _warn_of_arities(concepts)
    _warn_of_shared_names(statements)
    for statement, page in statements:
        if isinstance(statement, DefinitionStatement):
            defined = statement.defined
            conditions = defined.body if isinstance(defined, Rule) else defined.whole.conditions
            for message in chain(
                _tied_negations(defined.head, conditions), _unbound_comparisons(defined.head, conditions)
            ):
                page.warn(statement.at, message)


def _tallied(statements: Iterable[tuple[Statement, Page]]) -> tuple[_Tally, _Tally]:
    links, concepts = _Tally(), _Tally()
    arities: dict[str, int] = {}  # blocks that disagree are an error already
    for statement, page in statements:
        if isinstance(statement, StatementWithConditions):
            for name, arity, at in statement.notes.mentions:
                links.add(name, arity, page, at)
            defined = statement.defined
            if isinstance(defined, Block):
                concepts.add(
                    defined.concept, arities.setdefault(defined.concept, len(defined.head)), page, statement.at
                )
        elif isinstance(statement, ExampleStatement) and (statement.args or not statement.like):
            concepts.add(statement.concept.name, len(statement.args or ()), page, statement.concept.at)
        for part in statement.changes if isinstance(statement, ExampleStatement) else [statement]:
            if isinstance(part, Facts):
                for fact in part.facts:
                    links.add(fact.link, len(fact.args), page, (part, fact))
    return links, concepts


def _used_once(sort: str, name: str, meant: str) -> str:
    return f"the {sort} {shown(name)} is used only here; did you mean {shown(meant)}?"


def _misspellings(tally: _Tally, declared: set[str]) -> list[tuple[str, int, str]]:
    """Each name used once, with its arity, and the common or declared name that it is close to."""
    uses: Counter[str] = Counter()
    for (name, _), count in tally.counts.items():
        uses[name] += count
    common: dict[str, list[str]] = {}
    for name in sorted(declared | {name for name in uses if uses[name] > 1}):
        for key in _deletions(name):
            common.setdefault(key, []).append(name)
    found: list[tuple[str, int, str]] = []
    for name, arity in tally.counts:
        if uses[name] == 1 and name not in declared and len(found) < _MAX_WARNINGS_OF_A_KIND:
            near = [it for key in _deletions(name) for it in common.get(key, ()) if _is_typo(name, it)]
            if near:
                found.append((name, arity, max(near, key=lambda it: (uses[it], it))))
    return found


def _deletions(name: str) -> Iterator[str]:
    """The name with at most one letter deleted. Names one edit apart share one, so not every pair is compared."""
    yield (name := name.casefold())
    if _MIN_COMPARED_LENGTH <= len(name) <= _MAX_COMPARED_LENGTH:
        yield from (name[:i] + name[i + 1 :] for i in range(len(name)) if not name[i].isdigit())


def _is_typo(name: str, other: str) -> bool:
    """Whether they differ by case, or by one letter added, dropped, changed or swapped with the next."""
    one, two = name.casefold(), other.casefold()
    same = next((i for i, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), None)
    if same is None:
        return abs(len(one) - len(two)) <= 1
    one, two = one[same:], two[same:]
    return one[1:] in (two, two[1:]) or one == two[1:] or (one[:2] == two[1::-1] and one[2:] == two[2:])


def _warn_of_arities(links: _Tally) -> None:
    usual: dict[str, int] = {}
    warnings = 0
    for (name, arity), _ in links.counts.most_common():
        if usual.setdefault(name, arity) != arity and (warnings := warnings + 1) <= _MAX_WARNINGS_OF_A_KIND:
            arguments = "1 argument" if arity == 1 else f"{arity} arguments"
            links.firsts[name, arity].warn(f"{shown(name)} has {arguments} here, but {usual[name]} elsewhere")


def _warn_of_shared_names(statements: Iterable[tuple[Statement, Page]]) -> None:
    firsts: dict[str, tuple[Page, int]] = {}
    for statement, page in statements:
        if isinstance(statement, ExampleStatement) and statement.own_name:
            name, at = statement.own_name
            first_page, first_at = firsts.setdefault(name, (page, at))
            if (first_page, first_at) != (page, at):
                page.warn(at, f"the example at {first_page.place(first_at)} is also called {shown(name)}")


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
