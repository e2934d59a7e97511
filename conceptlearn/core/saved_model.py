"""The statements with which a file defines concepts. A saved model has them, and so may a hand-written file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rival, Rule
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import Term, spell
from conceptlearn.core.weights import Measure, Weights

FORMAT = 1
"""The format of a saved model that needs no later one, so that earlier releases can still read it."""
COLUMNS_FORMAT = 2
"""It adds the `column` statement."""
NEWEST_FORMAT = 3
"""It adds rivals, ordered values, aggregates, the spellings of quantifiers, chains and `abs`."""


@dataclass(frozen=True)
class SavedModel:
    format: int | None = None
    """`None` in a file that was not saved by the program."""
    methods: Mapping[str, str] = field(default_factory=dict)
    """The method that learned each concept."""
    settings: Mapping[str, Mapping[str, Term]] = field(default_factory=dict)
    """Those of each concept in `methods` that has any."""
    targets: Mapping[str, Target] = field(default_factory=dict)
    """By column, what a table model predicts."""
    blocks: tuple[Block, ...] = ()
    given: tuple[Block, ...] = ()
    """The hand-written blocks that the learning started from."""
    learned: tuple[Rule, ...] = ()
    decisions: tuple[Decision, ...] = ()
    weights: tuple[Weights, ...] = ()
    rivals: tuple[Rival, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", {concept: dict(own) for concept, own in self.settings.items() if own})

    def conditions(self) -> Iterator[Condition]:
        """The outermost conditions of everything that is defined."""
        for block in (*self.blocks, *self.given, *(rival.block for rival in self.rivals)):
            yield from (line.condition for line in block.lines)
        for rule in self.learned:
            yield from rule.body
        for decision in self.decisions:
            yield from (condition for _, case in decision.walk() for condition in case.conditions)
        for weights in self.weights:
            yield from (condition for _, on in weights.terms if not isinstance(on, Measure) for condition in on)

    def __str__(self) -> str:
        """Everything but the format, which must open the file."""
        parts = [
            "\n".join(map(str, self.targets.values())),
            "\n".join(_spell_method(name, by, self.settings.get(name, {})) for name, by in self.methods.items()),
            "\n".join(map(_spell_learned, self.learned)),
            *map(str, (*self.blocks, *self.rivals, *self.decisions, *self.weights)),
            *(f"given {block}" for block in self.given),
        ]
        return "\n\n".join(filter(None, parts))


def _spell_method(concept: str, method: str, settings: Mapping[str, Term]) -> str:
    chosen = ", ".join(f"{spell_name(name)} = {spell(value)}" for name, value in settings.items())
    return f"learned {spell_name(concept)} by {spell_name(method)}" + (f" [{chosen}]" if chosen else "")


def _spell_learned(rule: Rule) -> str:
    text = f"learned {rule}"
    # Unquoted, `learned rule by if` would give the method of a concept called `rule`.
    return text.replace("by", '"by"', 1) if rule.name == "by" and not rule.head else text
