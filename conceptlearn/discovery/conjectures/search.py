"""From facts to conjectures: run the agenda, compare what it invented, and keep the most interesting."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from conceptlearn.core.conditions import Link
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.terms import spell
from conceptlearn.discovery.conjectures.agenda import MIN_CASES, Agenda
from conceptlearn.discovery.conjectures.concepts import VARIABLES, Concept
from conceptlearn.discovery.conjectures.implications import Finding, implications
from conceptlearn.discovery.conjectures.redundancy import non_redundant
from conceptlearn.discovery.conjectures.results import Conjecture, Conjectures, Invention
from conceptlearn.discovery.conjectures.world import MAX_VALUES, World
from conceptlearn.formats.in_memory import Examples, as_dataset, start_of

_MIN_SHOWN = 10


def find_conjectures(data: Examples, *, top: int = 20) -> Conjectures:
    """The `top` implications and equivalences among the facts, and the concepts invented on the way."""
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    dataset = as_dataset(data)
    world = World(dataset)
    if not world.background.world and not world.given:
        raise InputError("there are no facts to explore: write some, such as `likes(ann, bob)`", start_of(dataset))
    agenda = Agenda(world)
    agenda.run()
    notes = list(world.notes)
    if world.measures:
        names = ", ".join(map(spell, world.measures[:5])) + (", …" if len(world.measures) > 5 else "")
        notes.append(
            f"Attributes with more than {MAX_VALUES} values were left out: {names}. "
            "For measurements, use `discover laws` or `discover kinds`."
        )
    if not agenda.taken:
        raise NoAnswer(" ".join([f"nothing to build on: no link, kind or value has {MIN_CASES} cases.", *notes]))
    chosen = list(islice(non_redundant(implications(agenda), agenda), top + 1))
    if agenda.limits_met:
        notes.append(f"The search met its limit on {', '.join(sorted(agenda.limits_met))}, so it may have missed some.")
    if chosen[top:]:
        notes.append(f"These are the first {top} conjectures; a larger --top gives more.")
    inventions = (Invention(one.rule, world.terms(one.cases, one.arity)) for one in _shown(agenda, chosen[:top], top))
    return Conjectures(tuple(_stated(one, world) for one in chosen[:top]), tuple(inventions), tuple(notes))


def _shown(agenda: Agenda, chosen: list[Finding], top: int) -> list[Concept]:
    """The concepts that the conjectures name, and the first new concepts of the agenda."""
    new = (one for one in agenda.taken if one.origin != "given" and one not in agenda.duplicates)
    everything = len(agenda.world.things)
    wanted = list(islice((one for one in new if len(one.cases) < everything**one.arity), max(top // 2, _MIN_SHOWN)))
    used = [side for finding in chosen for side in (finding.conclusion, finding.premise)]
    names = {one.name for one in wanted + used[::2]} | {name for one in used + wanted for name in _counts_in(one)}
    return [one for one in agenda.taken if one.name in names and one.origin != "given"]


def _counts_in(concept: Concept) -> Iterator[str]:
    if concept.origin == "counted":
        yield concept.name
    for part in concept.parts:
        yield from _counts_in(part)


def _stated(finding: Finding, world: World) -> Conjecture:
    premise, conclusion = finding.premise, finding.conclusion
    exceptions = np.setdiff1d(premise.cases, conclusion.possible)
    if finding.is_equivalence:
        exceptions = np.union1d(exceptions, np.setdiff1d(conclusion.cases, premise.possible))
    head = VARIABLES[: premise.arity]
    return Conjecture(
        conclusion.of(*head) if conclusion.origin == "given" else (Link(conclusion.name, head),),
        premise.of(*head),
        finding.is_equivalence,
        finding.support,
        world.terms(exceptions, premise.arity),
        finding.interest,
        _remark(finding),
    )


def _remark(finding: Finding) -> str:
    """The usual word for the conjecture's form, if there is one."""
    premise, conclusion = finding.premise, finding.conclusion
    if premise.arity > 1 and premise.origin == conclusion.origin == "given":
        if premise.name == conclusion.name:
            return "symmetric"
        if premise.arity == 2 and finding.is_equivalence and premise.is_permuted != conclusion.is_permuted:
            return "inverses"
    steps = [(part.name, part.is_permuted) for part in premise.parts]
    return "transitive" if premise.arity == 2 and steps == [(conclusion.name, premise.is_permuted)] * 2 else ""
