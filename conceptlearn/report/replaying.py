"""A lesson taken again, one example at a time, with the model as it stood before and after each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.base import Learner, Start
from conceptlearn.search.record import Step

METHODS = ("near-miss", "version-space", "current-best", "explain")
"""Those that learn from one example after another."""

MOST_EXAMPLES = 2000
MOST_CHANGES = 60
"""A change may cost a search over all the examples so far."""

_QUIET = {"no change", "keep"}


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
    """The `turns` may stop short of the `total` number of examples."""

    concept: str
    turns: list[Turn]
    total: int


def replayed(like: Learner, examples: Sequence[Example], stops_at_refusal: bool) -> Replay:
    """The turns of a new learner of the same method, which starts where that one did."""
    learner = type(like)(Start(like.concept, like.background, like.given, settings=like.chosen_by_user))
    state, changes = State("\n".join(map(str, like.given)), like.given), 0
    turns: list[Turn] = []
    for example in examples[:MOST_EXAMPLES]:
        turns.append(turn := _turn(learner, example, state))
        state, changes = turn.after, changes + turn.is_change
        if changes == MOST_CHANGES or (turn.refusal and stops_at_refusal):
            break
    return Replay(like.concept, turns, len(examples))


def _turn(learner: Learner, example: Example, before: State) -> Turn:
    try:
        steps = learner.observe(example, learner.background)
    except NoAnswer as refusal:
        return Turn(example, [], before, before, str(refusal))
    # Printing a learner settles it, which for near-miss is a search that would hide what the step did.
    blocks = tuple(learner._blocks)
    if learner.method == "near-miss":
        after = before if blocks == before.blocks else State("\n".join(map(str, blocks)), blocks)
    else:
        after = before if all(step.operator in _QUIET for step in steps) else State(str(learner), blocks)
    told = [replace(step, change=step.change.removesuffix(after.text)) for step in steps if step.operator != "space"]
    if not told and after.text == before.text:
        told = [Step("no change", example, "every hypothesis agrees with it already")]
    return Turn(example, told, before, after)
