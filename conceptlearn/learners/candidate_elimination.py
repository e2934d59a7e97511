"""Candidate elimination as a learner. Nothing here lists G, except to show its first members."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Answer, Verdict
from conceptlearn.hypotheses.version_space import boundary_text, pac, printed
from conceptlearn.hypotheses.version_space.rows import RowSpace, are_rows
from conceptlearn.hypotheses.version_space.scenes import space_of_scenes
from conceptlearn.hypotheses.version_space.space import Electorate, Space, Vote
from conceptlearn.learners.base import Learner, Start, name_and_place
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching import verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.trace import Step

_MAX_EXPLAINING = 8
_MAX_RETOLD = 50
"""In a longer lesson, an example that changes nothing is not followed by S and G."""


class VersionSpace(Learner):
    method = "version-space"

    def __init__(self, start: Start) -> None:
        if start.given:
            raise InputError("a version space cannot start from a hand-written concept; use --method near-miss")
        super().__init__(replace(start, blocks=None))
        self._space: Space = RowSpace([], self.background)
        self._is_unbuilt = bool(start.examples)
        self._unkept = 0
        self._is_printed = bool(start.blocks) and not start.examples
        """Whether it was read from its printed form, from whose blocks the hypotheses are rebuilt."""
        if self._is_printed:
            self._blocks, self._basis = list(start.blocks or ()), printed.basis_in(start.settings)
            self._rebuilt = printed.electorate(self._blocks, self.background, self._basis)

    @property
    def needs_its_method(self) -> bool:
        """Hand-written blocks are alternatives, but `yes` needs every member of S; and they guess without a vote."""
        return bool(self.blocks)

    @property
    def settings(self) -> Mapping[str, Term]:
        if not self.blocks:
            return {}
        return printed.settings_of(self._basis if self._is_printed else self.space.basis)

    @property
    def conditions(self) -> list[Condition]:
        return [*super().conditions, *self._electorate.wider_kinds] if self.blocks else []

    @property
    def _electorate(self) -> Electorate:
        return self._rebuilt if self._is_printed else self.space

    def _rest_on(self, background: Background) -> None:
        if self._is_printed:
            raise InputError(f"a printed version space has no examples, so resume {self.concept} from the saved model")
        super()._rest_on(background)

    def __getstate__(self) -> dict[str, object]:
        """A space holds an index, so a copy builds its own from the examples."""
        if not self.examples:
            return vars(self)
        return {**vars(self), "_space": RowSpace([], self.background), "_is_unbuilt": True, "_is_fitted": False}

    @property
    def space(self) -> Space:
        self.refit()
        return self._space

    def _space_of(self, examples: Sequence[Example]) -> Space:
        is_plain = are_rows(examples) and not self._rules_add_to(examples)
        return (RowSpace if is_plain else space_of_scenes)(examples, self.background)

    def _rules_add_to(self, rows: Sequence[Example]) -> bool:
        """Whether rules say more of the rows than their columns do. Only the space of scenes can use that."""
        if not self.background.rules or not len(rows):
            return False
        index = indexed(rows, self.background, self.concept)
        return any(len(index.relation(*one).scene_rows) for one in (index.knowledge.offered if index.knowledge else ()))

    def _refuse_collapse(self, space: Space, examples: Sequence[Example]) -> None:
        if space.has_collapsed:
            culprits = _least_conflict([examples[at] for at in space.essential()], self._collapses)
            listed = "".join(f"\n  {'positive' if e.label else 'negative'} {name_and_place(e)}" for e in culprits)
            raise NoAnswer(
                f"the version space of {self.concept} has collapsed: no conjunction fits these examples, though one "
                f"would if any of them were left out:{listed}\n{self._likely_cause(culprits)}: try --method rules",
                [example.name for example in culprits],
            )

    def _likely_cause(self, culprits: Sequence[Example]) -> str:
        background = self.background
        links = (args for name, args in background.world if name not in background.vocabulary.attributes)
        arguments = {arg for example in culprits for arg in example.args}
        if any(len(set(args)) > 1 and not arguments.isdisjoint(args) for args in links):
            return (
                "But a version space's conjunctions cannot mention an object of the world that is not an argument. "
                "The concept may need one, or alternatives, or a label may be wrong"
            )
        return "A label may be wrong, or the concept may need alternatives"

    def _collapses(self, examples: list[Example]) -> bool:
        return self._space_of(examples).has_collapsed

    def _keep_all(self, examples: Sequence[Example]) -> None:
        if not isinstance(examples, Table):
            return super()._keep_all(examples)
        space = self._space_of(examples)
        self._refuse_collapse(space, examples)
        if self.examples:
            return super()._keep_all(self._worth_keeping(examples, space))
        self._unlisted = self._worth_keeping(examples, space)
        self._space, self._blocks, self._is_fitted = space, space.blocks(self.concept), True

    def _tell(self, examples: Sequence[Example]) -> None:
        if isinstance(examples, Table) and len(examples) > self.memory_limit:
            examples = self._worth_keeping(examples, self._space_of(examples))
        super()._tell(examples)

    def _worth_keeping(self, table: Table, space: Space) -> Table:
        if len(table) <= self.memory_limit:
            return table
        needed = np.array(space.essential())
        sample = np.random.default_rng(0).choice(len(table), max(0, self.memory_limit - len(needed)), replace=False)
        rows = np.union1d(needed, sample)
        self._unkept += len(table) - len(rows)
        self.notes.append(
            f"All {len(table):,} rows were learned from; the model keeps {len(rows):,} that give the same space."
        )
        return table.take(rows)

    def pivotal(self) -> Iterable[int]:
        return self._space_of(self.kept).essential()

    def keep_only(self, examples: Sequence[Example]) -> None:
        self._unkept += self.count - len(examples)
        super().keep_only(examples)

    def undecided(self, index: Index) -> Mask:
        return self.space.answers(index, np.ones(index.size, bool))[1]

    def _settled(self) -> list[Block]:
        examples = list(self.examples)
        space = self._space_of(examples)
        self._refuse_collapse(space, examples)
        self._space, self._is_unbuilt = space, False
        return space.blocks(self.concept)

    def _step(self, example: Example) -> list[Step]:
        if self.count > _MAX_RETOLD and len(self._blocks) == 1 and self._plainly_fits(self._blocks, example):
            return [Step("no change", example, "every hypothesis agrees with it already")]
        alone, examples = indexed([example], self.background), list(self.examples)
        if self._is_unbuilt:
            self._space, self._is_unbuilt = self._space_of(examples[:-1]), False
        if len(examples) > _MAX_RETOLD:
            yes, maybe = self._space.answers(alone, np.ones(1, bool))
            if not maybe[0] and yes[0] == example.label:
                return [Step("no change", example, "every hypothesis agrees with it already")]
        before, after = self._space, self._space_of(examples)
        steps = list(boundary_text.changes(before, after, example, alone))
        if after.has_collapsed:
            self.trace += steps
        self._refuse_collapse(after, examples)
        self._space, self._blocks, self._is_fitted = after, after.blocks(self.concept), True
        return steps

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        yes, maybe = self._electorate.answers(index, np.ones(index.size, bool) if among is None else among)
        yes[maybe] = [vote.is_yes for vote in self._electorate.votes(index, maybe)]
        return yes

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        yes, maybe = self._electorate.answers(index, among)
        votes = dict(zip(np.flatnonzero(maybe).tolist(), self._electorate.votes(index, maybe), strict=True))
        count = None if self._is_printed else self.space.count
        details: dict[int, Verdict] = {}
        with suppress(InputError):  # The blocks only add to the reasons, and may have too many choices to match.
            details = verdicts.verdicts(index, self.blocks[:_MAX_EXPLAINING], among) if self.blocks else {}
        found = {}
        for at in np.flatnonzero(among).tolist():
            answer: Answer = "yes" if yes[at] else "maybe" if maybe[at] else "no"
            vote, detail = votes.get(at), details.get(at)
            reason = _tally(answer, vote, count)
            if detail is not None and detail.answer == answer:
                reason += f": {detail.reason}"
            prediction = vote.is_yes if vote else answer == "yes"
            if detail is None:
                found[at] = Verdict(answer, prediction, reason)
            else:
                broken = detail.broken if detail.answer == answer else ()
                found[at] = replace(detail, answer=answer, prediction=prediction, reason=reason, broken=broken)
        return found

    def suggest(self, asks: Sequence[Example]) -> Example | None:
        """The example on which the vote is most nearly even; one of the `asks` if it is as good."""
        candidates = [*asks, *self.space.questions(self.concept)]
        index = indexed(candidates, self.background)
        _, maybe = self.space.answers(index, np.ones(index.size, bool))
        votes = zip(np.flatnonzero(maybe).tolist(), self.space.votes(index, maybe), strict=True)
        ranked = [(abs(vote.yes - vote.no) / (vote.yes + vote.no), at) for at, vote in votes if vote.yes + vote.no]
        if not ranked:
            return None
        at = min(ranked)[1]
        return candidates[at] if at < len(asks) else self._as_question(candidates[at])

    def examples_needed(self, error: float, confidence: float) -> int:
        return pac.examples_needed(self.space.capacity, error, confidence)

    def error_bound(self, confidence: float) -> float:
        return pac.error_bound(self.space.capacity, len(self.examples) + self._unkept, confidence)

    def report(self) -> dict[str, object]:
        general = boundary_text.first_of_g(self.space, boundary_text.MAX_LISTED)
        return {
            "specific": list(map(boundary_text.said, self.space.specific)),
            "general": list(map(boundary_text.said, general.members)),
            "more_general": general.goes_on,
            "count": self.space.count,
            "converged": boundary_text.has_converged(self.space),
        }

    def __str__(self) -> str:
        summary = [] if self._is_printed else boundary_text.summary(self.space)
        return "".join(f"# {line}\n" for line in summary) + super().__str__()


def _tally(answer: Answer, vote: Vote | None, count: int | None) -> str:
    if vote and vote.is_exact and count is not None:
        undecided = count - vote.yes - vote.no
        rest = f", and {undecided:,} turn on an unknown" if undecided else ""
        return f"{vote.yes:,} of the {count:,} hypotheses cover it{rest}"
    if answer == "maybe":
        return "the hypotheses disagree"
    if count is None or count == 1:
        return "every hypothesis covers it" if answer == "yes" else "no hypothesis covers it"
    return f"all {count:,} hypotheses cover it" if answer == "yes" else f"none of the {count:,} hypotheses covers it"


def _least_conflict(examples: list[Example], collapses: Callable[[list[Example]], bool]) -> list[Example]:
    """Some that collapse the space, none of which can be left out. The last of the shortest such prefix is one."""
    culprits: list[Example] = []
    while examples and not collapses(culprits):
        low, high = 0, len(examples)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if collapses(culprits + examples[:middle]) else (middle, high)
        culprits, examples = [examples[low], *culprits], examples[:low]
    return culprits
