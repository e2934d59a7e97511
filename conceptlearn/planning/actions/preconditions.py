"""A precondition as a concept: successful steps are its positives, and failed steps its near misses.

The conditions that all successes share are found here, by weighing noisy observations. The version space then says
which of them are needed to exclude the failures.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from conceptlearn.core.strips import EQUAL, Action, Domain, bound, bracketed, holds
from conceptlearn.core.terms import IT, Fact, Term
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.planning.actions.beliefs import Beliefs
from conceptlearn.planning.actions.effects import Effects, frequency_prior
from conceptlearn.planning.actions.evidence import ActionSteps, ObservedStep
from conceptlearn.planning.actions.settings import ActionSettings


class Literal(NamedTuple):
    fact: Fact
    is_true: bool

    def __str__(self) -> str:
        return bracketed(*self.fact) if self.is_true else f"(not {bracketed(*self.fact)})"


class Precondition(NamedTuple):
    """Each condition with its mark, and the failures that nothing sets apart from the successes."""

    marks: dict[Literal, str]
    unexplained: list[ObservedStep]


def learn_precondition(
    domain: Domain,
    action: Action,
    successes: ActionSteps,
    failures: ActionSteps,
    beliefs: Beliefs,
    effects: Effects,
    settings: ActionSettings,
) -> Precondition:
    odds = beliefs.posterior[successes.before]
    always = _always(odds, np.take(settings.precondition_odds, effects.chosen), settings)
    needs = {Literal(successes.candidates[at], True): at for at in np.flatnonzero(always).tolist()}
    if not failures.attempts:
        return Precondition(dict.fromkeys(needs, "usually"), [])
    met = {literal: beliefs.posterior[failures.before[:, at]] for literal, at in needs.items()}
    # Negative conditions and (in)equalities are kept only where nothing else explains a failure.
    optional = {
        Literal(successes.candidates[at], False): 1 / beliefs.posterior[failures.before[:, at]]
        for at in np.flatnonzero(_always(1 / odds, 1, settings) & ~always).tolist()
    }
    optional |= _identities(domain, action, successes.attempts, failures.attempts)
    is_unexplained = _meets_all(met.values(), len(failures.attempts), settings.certain_odds)
    suspects = {literal: odds[is_unexplained] < 1 / settings.certain_odds for literal, odds in optional.items()}
    met |= {literal: optional[literal] for choice in _must_lines(suspects) for literal in choice}
    must_lines = _must_lines({literal: odds < settings.certain_odds for literal, odds in met.items()})
    inseparable = is_unexplained & _meets_all(optional.values(), len(is_unexplained), settings.certain_odds)
    return Precondition(
        {literal: _mark(literal, must_lines) for literal in met}, [*failures.where(inseparable).attempts]
    )


def _always(odds: Floats, prior_odds: Floats | float, settings: ActionSettings) -> Mask:
    """Which columns are likely enough to be true in every row."""
    frequencies, prior = frequency_prior(len(odds))
    scores = np.array([np.log((it * odds + (1 - it)) / (1 + odds)).sum(axis=0) for it in frequencies]) + prior[:, None]
    least = settings.min_precondition_probability
    always: Mask = scores[-1] + np.log(prior_odds) - np.logaddexp.reduce(scores[:-1]) > np.log(least / (1 - least))
    return always


def _meets_all(conditions: Iterable[Floats], count: int, certain_odds: float) -> Mask:
    meets: Mask = np.all([np.ones(count, bool), *(odds >= certain_odds for odds in conditions)], axis=0)
    return meets


def _identities(
    domain: Domain, action: Action, successes: Sequence[ObservedStep], failures: Sequence[ObservedStep]
) -> dict[Literal, Floats]:
    """The equalities and inequalities of terms that hold in every success, with their odds in each failure."""
    pairs: list[tuple[Term, Term]] = [
        *combinations(action.parameters, 2),
        *product(action.parameters, [*domain.constants]),
    ]
    facts = [Fact(EQUAL, pair) for pair in pairs]

    def values(attempts: Sequence[ObservedStep]) -> Mask:
        bindings = (dict(zip(action.parameters, attempt.call.args, strict=True)) for attempt in attempts)
        return np.array([[holds(fact, frozenset()) for fact in bound(facts, binding)] for binding in bindings], bool).T

    return {
        Literal(fact, bool(usual[0])): np.where(failed == usual[0], np.inf, 0)
        for fact, usual, failed in zip(facts, values(successes), values(failures), strict=True)
        if (usual == usual[0]).all()
    }


def _must_lines(broken: dict[Literal, Mask]) -> list[list[Literal]]:
    """The version space's `must` lines, given which failures break each condition. Each line is a disjunction."""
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


def _mark(literal: Literal, must_lines: Sequence[Sequence[Literal]]) -> str:
    choice = min((choice for choice in must_lines if literal in choice), key=len, default=())
    others = " or ".join(str(other) for other in choice if other != literal)
    if others:
        return f"usually; a failure demands this or {others}"
    return "must" if choice else "usually"
