"""The candidate elimination algorithm (Mitchell 1982; Mitchell 1997, ch. 2).

A version space lies between two boundaries: S, its most specific hypotheses, and G, its most general. G can be
exponentially large, so it is represented by the negatives that it must exclude (Hirsh, Mishra and Pitt 1997), and
its members are listed only to be shown.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.version_space import boundary_text
from conceptlearn.hypotheses.version_space.hypothesis import PrintedVersionSpace, VersionSpace, space_of
from conceptlearn.learners.base import Fit, Learner, LearningTask, Tags, name_and_place
from conceptlearn.learners.example_store import SHORT_LESSON
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


def candidate_elimination(before: VersionSpace, example: Example, task: LearningTask) -> Fit:
    """One step of the algorithm: eliminate the hypotheses that are inconsistent with the task's latest example.

    A positive removes the members of G that do not cover it, and generalizes S as little as will cover it.
    A negative removes the members of S that cover it, and specializes G as little as will exclude it.
    If the boundaries pass each other, no hypothesis is left and the space has collapsed.

    Unlike the book, this builds the new boundaries from all the examples, which gives the same result without listing
    G. The steps then report how they differ from the old ones.
    """
    after = VersionSpace(task.concept, task.examples, task.background)
    steps = list(boundary_text.changes(before.space, after.space, example, indexed([example], task.background)))
    return Fit(after, steps, failure=_collapse(after))


class CandidateElimination(Learner):
    method = "version-space"
    tags = Tags(trusts_labels=True, is_incremental=True, traces_updates=True, is_lazy=True, saves_examples=True)

    def restore(self, task: LearningTask, saved: Statements) -> VersionSpace:
        if task.given:
            raise InputError("a version space cannot start from a hand-written concept; use --method near-miss")
        if task.prior.blocks:
            return PrintedVersionSpace.read(task.concept, saved, task.background)
        return VersionSpace(task.concept, task.examples, task.background)

    def check_resumable(self, task: LearningTask) -> None:
        if task.prior.blocks:
            raise InputError(f"a printed version space has no examples, so resume {task.concept} from the saved model")

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        """The result does not depend on the order of the examples, so the boundaries are built from all at once."""
        space = VersionSpace(task.concept, task.examples, task.background)
        return Fit(space, failure=_collapse(space))

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        assert isinstance(current, VersionSpace)
        if len(task.store) > SHORT_LESSON and _all_agree(current, example, task.background):
            step = Step("no change", example, "every hypothesis agrees with it already")
            return Fit(current, [step], is_provisional=True)
        return candidate_elimination(current, example, task)

    def condense(self, task: LearningTask, examples: Sequence[Example]) -> tuple[Sequence[Example], Fit] | None:
        if not isinstance(examples, Table) or (task.is_traced and len(examples) <= self.memory):
            return None
        whole = VersionSpace(task.concept, examples, task.background)
        if not task.is_traced and (failure := _collapse(whole)):
            raise failure
        if len(examples) <= self.memory:
            return examples, Fit(whole)
        needed = np.array(whole.space.essential())
        sample = np.random.default_rng(0).choice(len(examples), max(0, self.memory - len(needed)), replace=False)
        kept = examples.take(np.union1d(needed, sample))
        note = f"All {len(examples):,} rows were learned from; the model keeps {len(kept):,} that give the same space."
        return kept, Fit(whole.with_sufficient(kept), notes=[note])

    def pivotal(self, task: LearningTask, hypothesis: Hypothesis) -> Iterable[int]:
        return space_of(task.concept, task.examples, task.background).essential()

    def suggest(self, task: LearningTask, hypothesis: VersionSpace, candidates: Sequence[Example]) -> Example | None:
        """The example on which the vote is most nearly even; one of the candidates if it is as good."""
        space = hypothesis.space
        questions = [*candidates, *space.questions(task.concept)]
        index = indexed(questions, task.background)
        _, maybe = space.answers(index, np.ones(index.size, bool))
        votes = zip(np.flatnonzero(maybe).tolist(), space.votes(index, maybe), strict=True)
        ranked = [(abs(vote.yes - vote.no) / (vote.yes + vote.no), at) for at, vote in votes if vote.yes + vote.no]
        if not ranked:
            return None
        at = min(ranked)[1]
        return questions[at] if at < len(candidates) else task.as_question(questions[at])


def _all_agree(space: VersionSpace, example: Example, background: Background) -> bool:
    """Whether every hypothesis gives the example its label, so that it eliminates none."""
    if len(space.blocks) == 1 and space.boundary.is_consistent_with_row(example, background):
        return True
    yes, maybe = space.space.answers(indexed([example], background), np.ones(1, bool))
    return bool(not maybe[0] and yes[0] == example.label)


def _collapse(whole: VersionSpace) -> NoAnswer | None:
    """If no hypothesis is left, the error that names the examples to blame."""
    if not whole.space.has_collapsed:
        return None
    suspects = [whole.examples[at] for at in whole.space.essential()]
    culprits = _minimal_conflict(suspects, lambda some: replace(whole, examples=some).space.has_collapsed)
    listed = "".join(f"\n  {'positive' if e.label else 'negative'} {name_and_place(e)}" for e in culprits)
    return NoAnswer(
        f"the version space of {whole.concept} has collapsed: no conjunction fits these examples, though one "
        f"would if any of them were left out:{listed}\n{_likely_cause(culprits, whole.background)}: try --method rules",
        [example.name for example in culprits],
    )


def _likely_cause(culprits: Sequence[Example], background: Background) -> str:
    links = (args for name, args in background.world if name not in background.vocabulary.attributes)
    arguments = {arg for example in culprits for arg in example.args}
    if any(len(set(args)) > 1 and not arguments.isdisjoint(args) for args in links):
        return (
            "But a version space's conjunctions cannot mention an object of the world that is not an argument. "
            "The concept may need one, or alternatives, or a label may be wrong"
        )
    return "A label may be wrong, or the concept may need alternatives"


def _minimal_conflict(examples: list[Example], collapses: Callable[[list[Example]], bool]) -> list[Example]:
    """Examples that collapse the space, none of which can be left out. They are found by bisection."""
    culprits: list[Example] = []
    while examples and not collapses(culprits):
        low, high = 0, len(examples)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if collapses(culprits + examples[:middle]) else (middle, high)
        culprits, examples = [examples[low], *culprits], examples[:low]
    return culprits
