"""A precondition as a concept: successful steps are its positives, and failed steps its near misses.

What the successes share is settled here, since it is a matter of weighing sightings. The version space then says
which of those conditions the failures demand.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from conceptlearn.core.strips import EQUAL, Action, Domain, bound, bracketed, holds
from conceptlearn.core.terms import IT, Fact, Term
from conceptlearn.planning.actions.beliefs import Beliefs
from conceptlearn.planning.actions.effects import ADD, DELETE, KEEP, Effects, shares
from conceptlearn.planning.actions.evidence import Flags, Floats, ObservedStep, Uses

_SURE = 200
"""The odds at which a failure is taken to meet a condition, or to break it."""
_DOUBT = 0.02
"""A condition is kept if it has this chance, since to lose one makes plans invalid."""
_PRIOR_ODDS = {KEEP: 1, ADD: 0.1, DELETE: 10}
"""An action mostly needs what it deletes, and seldom what it adds."""


class Literal(NamedTuple):
    fact: Fact
    is_true: bool

    def __str__(self) -> str:
        return bracketed(*self.fact) if self.is_true else f"(not {bracketed(*self.fact)})"


class Precondition(NamedTuple):
    """Each condition with its mark, and the failures that nothing sets apart from the successes."""

    marks: dict[Literal, str]
    unexplained: list[ObservedStep]


def precondition(
    domain: Domain, action: Action, successes: Uses, failures: Uses, beliefs: Beliefs, effects: Effects
) -> Precondition:
    odds = beliefs.whole[successes.before]
    always = _always(odds, np.array([_PRIOR_ODDS[effect] for effect in effects.chosen]))
    needs = {Literal(successes.candidates[at], True): at for at in np.flatnonzero(always).tolist()}
    if not failures.attempts:
        return Precondition(dict.fromkeys(needs, "usually"), [])
    met = {literal: beliefs.whole[failures.before[:, at]] for literal, at in needs.items()}
    spare = {
        Literal(successes.candidates[at], False): 1 / beliefs.whole[failures.before[:, at]]
        for at in np.flatnonzero(_always(1 / odds, 1) & ~always).tolist()
    }
    spare |= _identities(domain, action, successes.attempts, failures.attempts)
    is_puzzling = _meets_all(met.values(), len(failures.attempts))
    suspects = {literal: odds[is_puzzling] < 1 / _SURE for literal, odds in spare.items()}
    met |= {literal: spare[literal] for choice in _demands(suspects) for literal in choice}
    demands = _demands({literal: odds < _SURE for literal, odds in met.items()})
    hopeless = is_puzzling & _meets_all(spare.values(), len(is_puzzling))
    return Precondition({literal: _mark(literal, demands) for literal in met}, [*failures.where(hopeless).attempts])


def _always(odds: Floats, prior_odds: Floats | float) -> Flags:
    """Which columns may well be true in every row."""
    share, prior = shares(len(odds))
    fits = np.array([np.log((it * odds + (1 - it)) / (1 + odds)).sum(axis=0) for it in share]) + prior[:, None]
    always: Flags = fits[-1] + np.log(prior_odds) - np.logaddexp.reduce(fits[:-1]) > np.log(_DOUBT / (1 - _DOUBT))
    return always


def _meets_all(conditions: Iterable[Floats], count: int) -> Flags:
    meets: Flags = np.all([np.ones(count, bool), *(odds >= _SURE for odds in conditions)], axis=0)
    return meets


def _identities(
    domain: Domain, action: Action, successes: Sequence[ObservedStep], failures: Sequence[ObservedStep]
) -> dict[Literal, Floats]:
    """That two terms differ, or are one object, in every success; with the odds of that in each failure."""
    pairs: list[tuple[Term, Term]] = [
        *combinations(action.parameters, 2),
        *product(action.parameters, [*domain.constants]),
    ]
    facts = [Fact(EQUAL, pair) for pair in pairs]

    def values(attempts: Sequence[ObservedStep]) -> Flags:
        bindings = (dict(zip(action.parameters, attempt.call.args, strict=True)) for attempt in attempts)
        return np.array([[holds(fact, frozenset()) for fact in bound(facts, binding)] for binding in bindings], bool).T

    return {
        Literal(fact, bool(usual[0])): np.where(failed == usual[0], np.inf, 0)
        for fact, usual, failed in zip(facts, values(successes), values(failures), strict=True)
        if (usual == usual[0]).all()
    }


def _demands(broken: dict[Literal, Flags]) -> list[list[Literal]]:
    """The version space's `must` lines, given which failures break each condition: each lists one or a choice."""
    misses = sorted({row for row in zip(*(flags.tolist() for flags in broken.values()), strict=True) if any(row)})
    if not misses:
        return []
    from conceptlearn.core.background import Background
    from conceptlearn.core.conditions import Test, atoms
    from conceptlearn.core.definitions import Mark
    from conceptlearn.core.example import Example
    from conceptlearn.hypotheses.version_space.rows import RowSpace

    named = {f"condition-{at}": literal for at, literal in enumerate(broken)}

    def example(row: Sequence[bool]) -> Example:
        facts = [Fact(name, (IT, "broken" if is_broken else "met")) for name, is_broken in zip(named, row, strict=True)]
        return Example("succeeds", not any(row), tuple(facts))

    [block] = RowSpace([example(row) for row in [[False] * len(named), *misses]], Background()).blocks("succeeds")
    lines = block.marked(Mark.MUST)
    return [[named[test.attribute] for test in atoms([line]) if isinstance(test, Test)] for line in lines]


def _mark(literal: Literal, demands: Sequence[Sequence[Literal]]) -> str:
    choice = min((choice for choice in demands if literal in choice), key=len, default=())
    others = " or ".join(str(other) for other in choice if other != literal)
    return f"usually; a failure demands this or {others}" if others else "must" if choice else "usually"
