"""Link modes: the ways to write a link that is entered by one of a component's variables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.language_bias import LanguageBias, Role, Sort


class Scope(NamedTuple):
    """A component's variables with their sorts, those that are not the head's, and how many more it may have."""

    sorts: tuple[tuple[Variable, Sort], ...]
    own: tuple[Variable, ...]
    room: int


class LinkMode(NamedTuple):
    args: tuple[Variable | None, ...]
    """With `None` for a new variable."""
    fresh: tuple[int, ...]
    waits: bool
    """Whether it only tests a new thing, which another link has to find."""
    is_own: bool
    """Whether it belongs to this component. A link from the head alone is a component by itself."""
    bound: tuple[tuple[int, Variable], ...]
    """The known variables other than the entry, and their positions."""


class ModeTable:
    """Many components have the same sorts, so their modes are remembered."""

    def __init__(self, language: LanguageBias) -> None:
        self.language = language
        self._known: dict[tuple[Scope, Variable], list[tuple[Role, list[LinkMode]]]] = {}

    def of(self, scope: Scope, entry: Variable) -> list[tuple[Role, list[LinkMode]]]:
        if (scope, entry) not in self._known:
            roles = self.language.roles.get(dict(scope.sorts)[entry], ())
            self._known[scope, entry] = [(role, list(_modes(self.language, scope, role, entry))) for role in roles]
        return self._known[scope, entry]


def _modes(language: LanguageBias, scope: Scope, role: Role, entry: Variable) -> Iterator[LinkMode]:
    """The ways to fill the link's other positions, where no variable there would be a better entry."""
    fan_outs, own = role.relation.fan_outs, scope.own
    choices: list[list[Variable | None]] = []
    for at, sort in enumerate(role.sorts):
        if at == role.position:
            choices.append([entry])
            continue
        is_wider = role.is_symmetric or (fan_outs[at], at) > (fan_outs[role.position], role.position)
        known = [v for v, its in scope.sorts if its == sort and v != entry and role.name and not language.only_trees]
        # Only a component's own variables enter links, so one of the head's is never the better entry.
        closing = [v for v in known if entry in own and v not in own]
        known = [v for v in known if (v > entry if role.is_symmetric else is_wider or role.is_attribute)]
        known += [v for v in closing if v not in known and (role.inputs or len(role.sorts) == 2)]
        is_test = len(role.inputs) == len(role.sorts) == 2 and role.name != language.concept
        may_be_new = (is_test or at not in role.inputs) and sort not in language.bias.single_types
        choices.append([*known, None] if may_be_new else [*known])
    limit = language.effort.modes
    fillings = list(islice(_fillings(choices), limit + 1))
    if len(fillings) > limit:
        language.hit_limit(f"only {limit:,} ways to fill in the arguments of {role.name} were tried")
    for args in sorted(fillings[:limit], key=lambda args: list(map(list.index, choices, args))):
        fresh = tuple([at for at, arg in enumerate(args) if arg is None])
        if len(fresh) <= scope.room + 1:
            bound = tuple([(at, arg) for at, arg in enumerate(args) if arg is not None and at != role.position])
            yield LinkMode(args, fresh, not role.inputs.isdisjoint(fresh), not set(own).isdisjoint(args), bound)


def _fillings(choices: list[list[Variable | None]]) -> Iterator[tuple[Variable | None, ...]]:
    """A choice for each position, with no variable twice. Those that reuse the fewest variables come first."""
    known = [[arg for arg in options if arg is not None] for options in choices]
    optional = [at for at, options in enumerate(choices) if None in options and known[at]]
    fixed = [[None] if None in options else options for options in choices]
    for count in range(min(len(optional), len(set().union(*known))) + 1):
        for reusing in combinations(optional, count):
            for args in product(*(known[at] if at in reusing else options for at, options in enumerate(fixed))):
                if len(set(args) - {None}) + args.count(None) == len(args):
                    yield args
