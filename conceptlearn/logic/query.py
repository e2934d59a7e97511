"""Answering a goal, in the world and in each example's scene, by whichever engine can."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Comparison, Condition, atoms, shared_variables, substituted, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.quantifiers import as_extreme
from conceptlearn.core.quoting import counted
from conceptlearn.core.renaming import renamed_conditions
from conceptlearn.core.terms import IT, Term, Variable, sort_key
from conceptlearn.logic.failure import ProofFailure, nearest_failure
from conceptlearn.logic.knowledge import Knowledge
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.prover import Answer, Prover, TooManyInferences
from conceptlearn.logic.semi_naive import MAX_FACTS, TooManyFacts
from conceptlearn.logic.theory import Theory, user_name
from conceptlearn.matching.arrays import NO_INTS, Ints, distinct_rows, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.executor import MAX_ROWS, solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plans
from conceptlearn.matching.symbols import Symbols

_FIRST_TRY = 50_000
"""The inferences that a goal with constants gets from the prover, before everything is derived for it."""


@dataclass(frozen=True)
class Answers:
    """A goal's answers, in order: a row each, with a column of places in `terms` for each variable.

    `scenes` gives each answer's place in `examples`, where 0 is the world alone.
    """

    query: Query
    terms: Sequence[Term]
    scenes: Ints
    columns: Sequence[Ints]

    def __len__(self) -> int:
        return len(self.scenes)

    def __iter__(self) -> Iterator[dict[str, Term]]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, at: int) -> dict[str, Term]:
        at = range(len(self))[at]
        return {v.name: self.terms[column[at]] for v, column in zip(self.query.variables, self.columns, strict=True)}

    def example(self, at: int) -> Example | None:
        """The example in whose scene the answer holds, or `None` if the world alone gives it."""
        return self.query.examples[self.scenes[at]] if self.scenes[at] else None

    def why(self, at: int) -> list[Proof]:
        """A proof for each of the goal's conditions."""
        aliases = self.query.background.aliases
        binding = {Variable(name): aliases.get(it, it) if isinstance(it, str) else it for name, it in self[at].items()}
        if self.query.uses_procedures:  # with its values filled in, the goal would be another call
            return list(self.query.found[int(self.scenes[at]), tuple(binding.values())].proofs)
        goal = [substituted(condition, binding) for condition in self.query.goal]
        return list(self.query.prover.solve(goal, self.example(at), first=True)[0].proofs)

    @property
    def strangers(self) -> list[str]:
        """A sentence for each predicate of the goal that has no fact and no rule: most likely a typing error."""
        background, theory = self.query.background, self.query.theory
        facts = chain(background.world, *(example.facts for example in self.query.examples))
        known = {*theory.rules, *((name, len(args)) for name, args in facts)}
        names = {user_name(name) for name, _ in known}
        said = []
        for atom in atoms(self.query.goal):
            if isinstance(atom, Comparison):
                continue
            used = [(user_name(name), arity) for (name, arity), _ in theory.mentioned([atom])]
            if used and known.isdisjoint(used) and (name := used[0][0]) not in theory.functions:
                hint = f" with {counted(used[0][1], 'argument')}" if name in names else did_you_mean(name, names)
                said.append(f"there is no fact or rule for '{name}'{hint}")
        return list(dict.fromkeys(said))

    @property
    def undecided(self) -> Answers:
        """The further answers that turn on an unknown."""
        return self.query.answers(possibly=True, besides=self)

    def why_not(self) -> ProofFailure:
        """The nearest failure: in the scene where least is missing, for a goal with no answer."""
        scenes = [None, *self.query.examples[1:21]]
        failures = [nearest_failure(self.query.prover, self.query.goal, scene) for scene in scenes]
        return min(
            failures[1:] + failures[:1] if self.query.is_about_scenes else failures, key=lambda f: len(f.missing)
        )


class Query:
    def __init__(self, goal: Sequence[Condition], background: Background, examples: Sequence[Example]) -> None:
        if aliases := background.aliases:
            goal = renamed_conditions(goal, lambda name: aliases.get(name, name))
        self.goal, self.background, self.theory = tuple(goal), background, Theory(background)
        self.examples = [Example(""), *(example for example in examples if example.facts)]
        # "?x has the greatest size" is a count, to which ?x would be local, but it plainly asks for ?x.
        subjects = variables_in(*(extreme.subject for extreme in map(as_extreme, self.goal) if extreme))
        self.variables = [v for v in dict.fromkeys([*shared_variables(self.goal), *subjects]) if v != IT]
        self.is_about_scenes = not background.world
        self._asked = {used for used, _ in self.theory.mentioned(self.goal)}
        self.needed = self._asked.union(self.theory.needed_by(self._asked))
        """The predicates that the goal calls, directly or through rules."""
        self.uses_procedures = not self.theory.procedures.isdisjoint(self.needed)
        self.found: dict[tuple[int, tuple[Term, ...]], Answer] = {}
        """With procedures, the prover's answer for each scene and row of values."""

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.theory)

    def refuse_calls_to(self, concepts: set[str]) -> None:
        """A goal cannot call what only a block defines, and would take it for false."""
        if called := concepts.intersection(name for name, _ in self.needed):
            facts = chain(self.background.world, *(example.facts for example in self.examples))
            if missing := called.difference((it.link for it in facts), (rule.name for rule in self.background.rules)):
                raise InputError(
                    f"'{min(missing)}' is defined by a block, and a goal can use only facts and rules; "
                    "use `conceptlearn classify MODEL FILE` for its verdict on each example"
                )

    def answers(self, possibly: bool = False, besides: Answers | None = None) -> Answers:
        if possibly and not any(e.has_unknowns for e in [Example("", facts=self.background.world), *self.examples]):
            return Answers(self, [], NO_INTS, [NO_INTS] * len(self.variables))
        symbols, rows = self._found(possibly)
        return self._ordered(symbols, _with_aliases(symbols, rows, self.background.aliases), besides)

    def _found(self, possibly: bool) -> tuple[Symbols, list[Ints]]:
        """The prover follows a goal's constants, and can take nested terms. Otherwise joins are far faster."""
        whole = Rule("the goal", tuple(self.variables), self.goal)
        if self.uses_procedures or not self.theory.can_list(whole, self.theory.on_request):
            return self._proved(possibly)
        has_constants = bool(
            Rule("", (), tuple(c for c in self.goal if not isinstance(c, Comparison))).constants - {IT}
        )
        if has_constants and not self._asked.isdisjoint(self.theory.rules):
            with suppress(TooManyInferences):
                return self._proved(possibly, _FIRST_TRY)
        try:
            return self._derived(possibly)
        except TooManyFacts:
            if has_constants:
                with suppress(TooManyInferences):
                    return self._proved(possibly)
            raise

    def _proved(self, possibly: bool, limit: int | None = None) -> tuple[Symbols, list[Ints]]:
        symbols, scenes = Symbols(), []
        cells: list[Term] = []
        for scene, example in enumerate(self.examples):
            for answer in self.prover.solve(
                self.goal,
                example if scene else None,
                possibly=possibly,
                limit=limit,
                first=not self.variables,
                head=self.variables,
                in_order=True,
            ):
                scenes.append(scene)
                cells += (values := tuple(answer.binding.get(variable, variable) for variable in self.variables))
                if self.uses_procedures:
                    self.found.setdefault((scene, values), answer)
        return symbols, [
            np.array(scenes, np.int64),
            *symbols.intern_all(cells).reshape(len(scenes), len(self.variables)).T,
        ]

    def _derived(self, possibly: bool) -> tuple[Symbols, list[Ints]]:
        index = Index(self.examples, self.background)
        index.knowledge = Knowledge(index, self.theory)
        start = Bindings.start(np.arange(index.size), {})
        with index.strictly(lambda what: InputError(f"in the goal: {what}")):
            steps = plans(index, self.goal, (), self.variables, possibly, needed=self.variables)
            parts, size = [], 0
            for part in (part for plan in steps for part in solutions(plan, start, self.variables)):
                parts.append(part if len(part) < MAX_ROWS else part.without_repeats())
                if (size := size + len(parts[-1])) > MAX_FACTS:
                    raise TooManyFacts(f"the goal has more than {MAX_FACTS:,} answers, which is the limit")
        if not parts:
            return index.symbols, [NO_INTS] * (1 + len(self.variables))
        table = Bindings.stacked(parts)
        return index.symbols, [table.goals, *(index.symbols_of(table[variable]) for variable in self.variables)]

    def _ordered(self, symbols: Symbols, rows: list[Ints], besides: Answers | None) -> Answers:
        """Sorted, each once, and in a scene only if the world alone does not give it."""
        known = 0 if besides is None else len(besides)
        if besides is not None:
            earlier = [besides.scenes, *(symbols.intern_all(besides.terms)[column] for column in besides.columns)]
            rows = [np.concatenate(pair) for pair in zip(earlier, rows, strict=True)]
        is_used = np.zeros(len(symbols), bool)
        for column in rows[1:]:
            is_used[column] = True
        used = sorted(np.flatnonzero(is_used).tolist(), key=lambda symbol: sort_key(symbols[symbol]))
        ranks = np.zeros(len(symbols), np.int64)
        ranks[used] = np.arange(len(used))
        scenes, columns = rows[0], [ranks[column] for column in rows[1:]]
        kept = distinct_rows([scenes, *columns])[0]
        if scenes.any():
            alike = distinct_rows([np.zeros_like(scenes), *columns])[1]
            kept = kept[(scenes[kept] == 0) | ~np.isin(alike[kept], alike[scenes == 0])]
        kept = kept[kept >= known]
        return Answers(self, [symbols[symbol] for symbol in used], scenes[kept], [column[kept] for column in columns])


def _with_aliases(symbols: Symbols, rows: list[Ints], aliases: Mapping[str, str]) -> list[Ints]:
    """Each answer under every name of its individuals."""
    if not aliases:
        return rows
    others, owners = symbols.intern_all(list(aliases)), symbols.intern_all(list(aliases.values()))
    everything = np.arange(len(symbols))
    owners, names = np.append(everything, owners), np.append(everything, others)
    names, counts = names[np.argsort(owners, kind="stable")], np.bincount(owners)
    starts = counts.cumsum() - counts
    for at in range(1, len(rows)):
        origins, places = ranges(starts[rows[at]], counts[rows[at]])
        rows = [names[places] if other == at else column[origins] for other, column in enumerate(rows)]
    return rows
