"""The warnings and the score that `classify` gives for its whole input, gathered a part at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Fact, Term
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.model import Model
from conceptlearn.model.unfamiliar import KnownNames, Name
from conceptlearn.model.unseen import Unseen, notes_on_unseen


@dataclass
class Findings:
    """Signs of a forgotten file or a misspelt name, which the closed-world assumption would turn into a `no`."""

    missing: list[str]
    """The links that the model uses, and of which there is no fact."""
    are_tuples: bool
    """Whether every example has only arguments, so that all that is known of it must be in the world."""
    has_world: bool
    unmentioned: set[str]
    """The examples' arguments that no fact mentions."""
    empty: list[str]
    """The tested columns in which every cell is unknown."""
    rows: int
    unseen: Unseen
    slips: dict[Name, Problem]
    labelled: int
    errors: int

    def add(self, other: "Findings") -> None:
        self.missing = [link for link in self.missing if link in other.missing]
        self.are_tuples &= other.are_tuples
        self.has_world |= other.has_world
        self.unmentioned |= other.unmentioned
        self.empty = [name for name in self.empty if name in other.empty]
        self.rows += other.rows
        self.unseen.update(other.unseen)
        self.slips |= {name: slip for name, slip in other.slips.items() if name not in self.slips}
        self.labelled += other.labelled
        self.errors += other.errors

    @property
    def lacks_facts(self) -> bool:
        return self.are_tuples and not self.has_world and bool(self.missing)

    def check(self, start: Place | None) -> None:
        if self.lacks_facts:
            message = f"the model asks about {', '.join(self.missing)}, but the files have only examples and no facts"
            raise InputError(f"{message}; give the file of facts too", start)

    def notes(self) -> Iterator[str]:
        yield from map(str, self.slips.values())
        if self.are_tuples and self.unmentioned:
            yield f"No fact mentions {spell_list(sorted(self.unmentioned))}. Is a name misspelt, or a file missing?"
        if self.missing:
            yield f"The model uses {', '.join(self.missing)}, of which the files have no fact. Is a file missing?"
        for name in self.empty if self.rows > 1 else ():
            yield f"The model tests column '{name}', which is empty or unknown in all {self.rows:,} rows."
        yield from notes_on_unseen(self.unseen)
        if self.labelled:
            yield f"{self.labelled - self.errors:,} of {self.labelled:,} labels predicted."


class Survey:
    """Gives the findings of one part. It can be pickled, to run where the part is classified."""

    def __init__(self, is_scored: bool) -> None:
        self._is_scored = is_scored
        self._world: tuple[Fact, ...] = ()
        self._mentioned: set[Term] = set()
        self._known: KnownNames | None = None

    def __call__(self, model: Model, data: Dataset) -> Findings:
        are_tuples = not (data.has_rows or data.vocabulary.iris) and all(it.args and not it.facts for it in data)
        is_scored = self._is_scored and all(target.classes for target in model.targets.values())
        return Findings(
            model.missing_links(data),
            are_tuples,
            bool(data.background.world),
            self._unmentioned(data) if are_tuples else set(),
            _empty_columns(model, data),
            len(data),
            model.unseen_values(data),
            self._slips(model, data),
            *(model.score(data) if is_scored and model.rmse(data) is None else (0, 0)),
        )

    def _slips(self, model: Model, data: Dataset) -> dict[Name, Problem]:
        if data.has_rows:
            return {}
        self._known = self._known or KnownNames(model.definitions)
        return self._known.slips(data)

    def _unmentioned(self, data: Dataset) -> set[str]:
        world = data.background.world
        if not world or data.background.rules:
            return set()
        if world is not self._world:  # The batches of a stream share one world.
            self._world, self._mentioned = world, {arg for fact in world for arg in fact.args}
        return {arg for example in data for arg in example.args if isinstance(arg, str)} - self._mentioned


def _empty_columns(model: Model, data: Dataset) -> list[str]:
    if not isinstance(table := data.examples, Table):
        return []
    empty = [name for name, column in table.cells.items() if column.unknown.all()]
    tested = model.missing_links(Dataset()) if empty else []
    return [name for name in matched_names(empty, tested).values() if name in tested]
