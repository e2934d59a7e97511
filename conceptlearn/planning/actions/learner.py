"""Action-model learning: estimate the noise, find the effects, set outliers aside, and find the preconditions."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.strips import Action, Domain, bracketed
from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Trace
from conceptlearn.formats.pddl import read_domain
from conceptlearn.planning.actions.beliefs import Beliefs, forward_backward
from conceptlearn.planning.actions.contradictions import Contradiction, contradicting_steps
from conceptlearn.planning.actions.effects import ADD, DELETE, Effects, likeliest_effects
from conceptlearn.planning.actions.evidence import ActionSteps, Evidence, ObservedStep
from conceptlearn.planning.actions.inputs import TraceSource, load_traces
from conceptlearn.planning.actions.noise import Noise, estimated_noise
from conceptlearn.planning.actions.preconditions import Literal, Precondition, learn_precondition
from conceptlearn.planning.actions.settings import ActionSettings

_MAX_SHOWN = 20
_IMPOSSIBLE = "never-seen"
_DEFAULTS = ActionSettings()

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class ActionModel:
    """A learned `domain`. Its `unseen` actions never succeeded, and need a fact that nothing makes true."""

    domain: Domain
    steps: int
    failures: int
    noise: Noise
    contradictions: tuple[Contradiction, ...]
    unseen: tuple[str, ...]
    notes: tuple[str, ...]

    def report(self) -> dict[str, object]:
        """All of it, ready for JSON."""
        actions = {name: _report(it) for name, it in self.domain.actions.items() if name not in self.unseen}
        outliers = [
            {"step": str(it.step), "place": str(it.place or it.trace), "number": it.number, "reason": it.reason}
            for it in self.contradictions
        ]
        record = {"domain": str(self), "actions": actions, "steps": self.steps, "failures": self.failures}
        return record | {"noise": self.noise._asdict(), "contradictions": outliers, "unseen": list(self.unseen)}

    def __str__(self) -> str:
        return str(self.domain)


def _report(action: Action) -> dict[str, list[str]]:
    literals = [Literal(fact, fact in action.needs) for fact in action.needs + action.forbids]
    return {
        "must": [str(it) for it in literals if action.remarks[it.fact] == "must"],
        "usually": [str(it) for it in literals if action.remarks[it.fact] != "must"],
        "adds": [bracketed(*fact) for fact in action.adds],
        "deletes": [bracketed(*fact) for fact in action.deletes],
    }


def learn_actions(
    domain: Domain | Path,
    traces: Iterable[TraceSource] | Trace | Path,
    *,
    encoding: str | None = None,
    settings: ActionSettings = _DEFAULTS,
) -> ActionModel:
    """Learn the preconditions and effects of a domain's actions. Those that it has are ignored.

    Problems may be given among the traces, for the static facts that those leave out.
    """
    if not isinstance(domain, Domain):
        domain = read_domain(domain, bodies=False, encoding=encoding)
    read, notes = load_traces(domain, [traces] if isinstance(traces, Trace | str | os.PathLike) else traces, encoding)
    evidence = Evidence(domain, read, settings)
    seen = [name for name in domain.actions if name in evidence.successes and evidence.successes[name].attempts]
    unseen = [name for name in domain.actions if name not in seen]
    if not seen:
        raise NoAnswer("the traces hold no successful step, so there is nothing to learn from")
    if all(state is None for trace in read for state in trace.states[1:]):
        raise NoAnswer("the traces hold no state after a step, so no effect can be told")
    noise = estimated_noise(evidence, settings)
    beliefs, effects = _beliefs_and_effects(evidence, noise, settings)
    outliers = contradicting_steps(evidence, beliefs, noise, effects, settings)
    impossible = next(name for at in count() if (name := _IMPOSSIBLE + "-yet" * at) not in domain.predicates)
    actions = {name: _unusable(action, impossible) for name, action in domain.actions.items()}
    for name in seen:
        successes, failures = _trusted(evidence.successes[name], outliers), _trusted(evidence.failures[name], outliers)
        successes = successes if successes.attempts else evidence.successes[name]
        precondition = learn_precondition(domain, actions[name], successes, failures, beliefs, effects[name], settings)
        actions[name] = _learned(actions[name], successes, len(failures.attempts), precondition, effects[name])
        reason = "it failed, though it meets every condition that the successes share"
        outliers |= {attempt: Contradiction.of(attempt, reason) for attempt in precondition.unexplained}
    attempts = [attempt for matrix in evidence.matrices for attempt in matrix.attempts]
    contradictions = tuple(outliers[attempt] for attempt in attempts if attempt in outliers)
    predicates = {**domain.predicates, impossible: {}} if unseen else domain.predicates
    return ActionModel(
        replace(domain, predicates=predicates, actions=actions, supplied={}),
        len(attempts),
        sum(attempt.has_failed for attempt in attempts),
        noise,
        contradictions,
        tuple(unseen),
        (*notes, *_notes(noise, contradictions, unseen)),
    )


def _beliefs_and_effects(
    evidence: Evidence, noise: Noise, settings: ActionSettings
) -> tuple[Beliefs, dict[str, Effects]]:
    """Estimate each from the other in turn, as in EM. Complete states with no noise need one pass."""
    beliefs = forward_backward(evidence, noise, {}, settings)
    is_certain = not any(noise) and evidence.seen.all()
    for _ in range(settings.rounds):
        effects = {name: likeliest_effects(steps, beliefs, settings) for name, steps in evidence.successes.items()}
        if is_certain:
            break
        beliefs = forward_backward(evidence, noise, {name: it.probabilities for name, it in effects.items()}, settings)
    return beliefs, effects


def _trusted(steps: ActionSteps, outliers: Container[ObservedStep]) -> ActionSteps:
    """The steps without the outliers. If one of those changes nothing, all such steps may be unmarked failures."""
    hides_failures = any(attempt.is_idle and attempt in outliers for attempt in steps.attempts)
    return steps.where([it not in outliers and not (hides_failures and it.is_idle) for it in steps.attempts])


def _unusable(action: Action, impossible: str) -> Action:
    remark = "Never seen to succeed, so it needs a fact that nothing makes true."
    return Action(action.name, action.parameters, (Fact(impossible, ()),), remarks={None: remark})


def _learned(
    action: Action, successes: ActionSteps, failures: int, precondition: Precondition, effects: Effects
) -> Action:
    remarks: dict[Fact | None, str] = {literal.fact: mark for literal, mark in precondition.marks.items()}
    remarks[None] = f"Steps learned from: {len(successes.attempts):,} successful, {failures:,} failed."
    pairs = list(zip(successes.candidates, effects.chosen, strict=True))
    return replace(
        action,
        needs=tuple(fact for fact, is_true in precondition.marks if is_true),
        forbids=tuple(fact for fact, is_true in precondition.marks if not is_true),
        adds=tuple(fact for fact, effect in pairs if effect == ADD),
        deletes=tuple(fact for fact, effect in pairs if effect == DELETE),
        remarks=remarks,
    )


def _notes(noise: Noise, outliers: Sequence[Contradiction], unseen: Sequence[str]) -> Iterable[str]:
    if any(noise):
        rates = f"{noise.dropped:.2%} of true facts are missing, and {noise.invented:.2%} of false ones are listed"
        yield f"The states look noisy: about {rates}."
    yield from map(str, outliers[:_MAX_SHOWN])
    if len(outliers) > _MAX_SHOWN:
        yield f"{len(outliers):,} steps in all contradict the rest: an action may change more than its arguments."
    yield from (f"'{name}' is never seen to succeed, so no planner can use it." for name in unseen)
