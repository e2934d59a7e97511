"""A lesson taken again, one example at a time, with the model as it stood before and after each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.near_miss.learner import NearMiss
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.verdicts import answers
from conceptlearn.model.concept import ConceptModel
from conceptlearn.search.trace import Step

MAX_EXAMPLES = 2000
MAX_CHANGES = 60
MAX_WORK = 2_500_000
"""Of the searches in a long lesson, since each goes over all the examples so far."""
SHORT_LESSON = 100

_QUIET = {"no change", "keep"}
_AHEAD = 100


class State(NamedTuple):
    """A model between two examples."""

    text: str
    blocks: tuple[Block, ...] = ()


class Turn(NamedTuple):
    """What one example did. `refusal` is why nothing fitted it."""

    example: Example
    steps: list[Step]
    before: State
    after: State
    refusal: str = ""

    @property
    def is_change(self) -> bool:
        return self.before.text != self.after.text or bool(self.refusal)


class Replay(NamedTuple):
    """The `turns` may stop short of the `total` number of examples. The first so many were taken `singly`."""

    concept: str
    turns: list[Turn]
    total: int
    singly: int


def replayed(like: ConceptModel, examples: Sequence[Example], is_fitted: bool) -> Replay:
    """The turns of a new learner that starts where that of `like` did.

    If that one `is_fitted` to these examples, a replay that grows too costly skips to its hypothesis.
    If not, nothing fits them, and the replay ends at the first refusal.
    """
    shown, task, learner = list(examples[:MAX_EXAMPLES]), like.task, type(like.learner)(like.learner.settings)
    if isinstance(learner, NearMiss):
        learner = Forewarned(shown, task.background)
    concept = ConceptModel(learner, like.name, task.background, given=task.given)
    state, changes = _state_of(task.given), 0
    turns: list[Turn] = []
    for example in shown:
        turns.append(turn := _turn(concept, example, state))
        state, changes = turn.after, changes + turn.is_change
        is_costly = changes >= MAX_CHANGES or (len(shown) > SHORT_LESSON and concept.budget.work > MAX_WORK)
        if is_costly or (turn.refusal and not is_fitted):
            break
    singly = len(turns)
    if is_fitted:
        turns += _taken_together(shown[singly:], state, _fitted_state(like))
    return Replay(like.name, turns, len(examples), singly)


def _taken_together(examples: Sequence[Example], before: State, settled: State) -> Iterator[Turn]:
    for example in examples:
        step = Step("no change", example, "the settled model has taken it into account")
        if before.text != settled.text:
            step = Step("settle", example, "this example and all the rest are taken together")
        yield Turn(example, [step], before, settled)
        before = settled


def _turn(concept: ConceptModel, example: Example, before: State) -> Turn:
    try:
        steps = concept.observe(example, concept.task.background)
    except NoAnswer as refusal:
        return Turn(example, [], before, before, str(refusal))
    if isinstance(concept.learner, Forewarned):
        blocks = tuple(concept.latest.statements.blocks)  # asking for the hypothesis would set off a search
        after = before if blocks == before.blocks else _state_of(blocks)
    else:
        after = before if all(step.operator in _QUIET for step in steps) else _fitted_state(concept)
    # The page shows the model beside the steps, so they need not quote it.
    told = [replace(step, change=step.change.removesuffix(after.text)) for step in steps if step.operator != "space"]
    if not told and after.text == before.text:
        told = [Step("no change", example, "every hypothesis agrees with it already")]
    return Turn(example, told, before, after)


def _state_of(blocks: Sequence[Block]) -> State:
    return State("\n".join(map(str, blocks)), tuple(blocks))


def _fitted_state(concept: ConceptModel) -> State:
    return State(str(concept.hypothesis), tuple(concept.hypothesis.statements.blocks))


class Forewarned(NearMiss):
    """A near-miss learner that knows which examples are coming, and so matches many of them at once."""

    def __init__(self, coming: Sequence[Example], background: Background) -> None:
        super().__init__()
        self._index, self._numbers = indexed(coming, background), {id(e): at for at, e in enumerate(coming)}
        self._positive = np.array([example.label for example in coming], bool)
        self._matched: Blocks | None = None
        self._fitting: dict[int, bool] = {}

    def is_consistent(self, current: Blocks, example: Example, background: Background) -> bool:
        at, blocks = self._numbers[id(example)], current.blocks
        if current is not self._matched or at not in self._fitting:
            near = np.zeros(self._index.size, bool)
            near[at : at + _AHEAD] = True
            covered = cover_any(self._index, (b.whole for b in blocks), possibly=True, among=near & self._positive)
            yes, maybe = answers(self._index, blocks, near & ~self._positive)
            fits = np.where(self._positive, covered, ~(yes | maybe))
            self._matched, self._fitting = current, dict(enumerate(fits[near].tolist(), at))
        return self._fitting[at]
