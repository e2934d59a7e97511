"""SPARQL property paths, and the derived links whose rules can be written as one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Term, Variable, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.sparql_owl.names import nameless


@dataclass(frozen=True, order=True)
class PathStep:
    name: str
    is_inverse: bool = False


@dataclass(frozen=True)
class PathAlternative:
    paths: tuple[PropertyPath, ...]


@dataclass(frozen=True)
class Chain:
    paths: tuple[PropertyPath, ...]


@dataclass(frozen=True)
class Repeated:
    """Once or more."""

    path: PropertyPath


PropertyPath: TypeAlias = PathStep | PathAlternative | Chain | Repeated


def choice(paths: Iterable[PropertyPath]) -> PropertyPath:
    options = tuple(
        dict.fromkeys(one for path in paths for one in (path.paths if type(path) is PathAlternative else [path]))
    )
    return options[0] if len(options) == 1 else PathAlternative(options)


def first_steps(path: PropertyPath) -> PropertyPath:
    """A simpler path that leads somewhere from the same nodes."""
    if isinstance(path, Repeated):
        return first_steps(path.path)
    return choice(map(first_steps, path.paths)) if isinstance(path, PathAlternative) else path


def last_steps(path: PropertyPath) -> Iterator[PathStep]:
    if isinstance(path, PathStep):
        yield path
    elif isinstance(path, Repeated):
        yield from last_steps(path.path)
    else:
        for part in path.paths if isinstance(path, PathAlternative) else path.paths[-1:]:
            yield from last_steps(part)


def all_steps(path: PropertyPath) -> Iterator[PathStep]:
    if isinstance(path, PathStep):
        yield path
    else:
        for part in [path.path] if isinstance(path, Repeated) else path.paths:
            yield from all_steps(part)


def inverted(path: PropertyPath) -> PropertyPath:
    if isinstance(path, PathStep):
        return PathStep(path.name, not path.is_inverse)
    if isinstance(path, Repeated):
        return Repeated(inverted(path.path))
    parts = tuple(map(inverted, path.paths))
    return PathAlternative(parts) if isinstance(path, PathAlternative) else Chain(parts[::-1])


def passes_through(path: PropertyPath, properties: Collection[str]) -> str | None:
    """One of these properties, if the path may follow it to a literal and go on backwards from there."""
    if isinstance(path, PathAlternative):
        return next(filter(None, (passes_through(part, properties) for part in path.paths)), None)
    steps = [step for step in all_steps(path) if step.name in properties]
    return steps[0].name if len({step.is_inverse for step in steps}) > 1 else None


def walk(start: Term, conditions: Sequence[Condition], end: Term) -> list[PathStep] | None:
    """The steps from one variable to another, if the conditions say nothing else."""
    waiting, visited, steps = list(conditions), [start], []
    while waiting:
        link = next((c for c in waiting if isinstance(c, Link) and len(c.args) == 2 and visited[-1] in c.args), None)
        if link is None:
            return None
        waiting.remove(link)
        steps.append(PathStep(link.name, link.args[0] != visited[-1]))
        visited.append(link.args[not steps[-1].is_inverse])
    is_simple = len({term for term in visited if isinstance(term, Variable)}) == len(visited)
    return steps if steps and is_simple and visited[-1] == end else None


def steps_of(rule: Rule, is_inverse: bool = False) -> list[PathStep] | None:
    return walk(rule.head[is_inverse], rule.body, rule.head[not is_inverse])


def recursion(name: str) -> NotExpressible:
    return NotExpressible(f"{spell(name)} is recursive, in a way that no property path can follow")


class Paths:
    """Sub-properties, inverses and symmetry only include one step in another, so they may form any cycle."""

    def __init__(self, rules: Mapping[Signature, Sequence[Rule]], vocabulary: Vocabulary) -> None:
        self._rules, self._vocabulary = rules, vocabulary

    def split(
        self, step: PathStep, within: tuple[str, ...] = ()
    ) -> tuple[PropertyPath | None, list[tuple[Rule, bool]]]:
        """A link as a path over stated triples, and the rules (each maybe inverted) that add to that path."""
        if step.name in within:
            raise recursion(step.name)
        included = self.included(step)
        closures = {frozenset(self.included(one)) for one in included if self._is_transitive(one.name)}
        widest = sorted(sorted(steps) for steps in closures if not any(steps < other for other in closures))
        single = [one for one in included if not any(one in steps for steps in widest)]
        paths: list[PropertyPath] = [one for one in single if self._is_stated(one.name)]
        for steps in widest:
            stated = [one for one in steps if self._is_stated(one.name)]
            chains = [self._chain(*other, (*within, step.name)) for other in self._others(steps)]
            if stated or chains:
                paths.append(Repeated(choice([*stated, *chains])))
        return choice(paths) if paths else None, self._others(single)

    def along(self, steps: Sequence[PathStep], within: tuple[str, ...]) -> PropertyPath:
        """The steps one after another, for the recursive link that is last `within`."""
        paths = []
        for step in steps:
            path, others = self.split(step, within)
            options = [*([path] if path else []), *(self._chain(*other, (*within, step.name)) for other in others)]
            if not options:
                raise recursion(step.name)
            paths.append(choice(options))
        return paths[0] if len(paths) == 1 else Chain(tuple(paths))

    def _chain(self, rule: Rule, is_inverse: bool, within: tuple[str, ...]) -> PropertyPath:
        if not (steps := steps_of(rule, is_inverse)):
            raise recursion(within[0])
        return self.along(steps, within)

    def included(self, step: PathStep) -> list[PathStep]:
        found = [step]
        for one in found:
            inner = [PathStep(one.name, not one.is_inverse)] if one.name in self._vocabulary.symmetric else []
            walks = (steps_of(rule, one.is_inverse) for rule in self._rules.get((one.name, 2), ()))
            inner += [steps[0] for steps in walks if steps and len(steps) == 1]
            found += [other for other in dict.fromkeys(inner) if other not in found]
        return found

    def _others(self, steps: Iterable[PathStep]) -> list[tuple[Rule, bool]]:
        return [
            (rule, step.is_inverse)
            for step in steps
            for rule in self._rules.get((step.name, 2), ())
            if len(steps_of(rule) or ()) != 1 and not _says_transitive(rule)
        ]

    def _is_transitive(self, name: str) -> bool:
        return name in self._vocabulary.transitive or any(map(_says_transitive, self._rules.get((name, 2), ())))

    def _is_stated(self, name: str) -> bool:
        if name not in self._vocabulary.iris and (name, 2) not in self._rules:
            raise nameless(name)
        return name in self._vocabulary.iris


def _says_transitive(rule: Rule) -> bool:
    return steps_of(rule) == [PathStep(rule.name)] * 2
