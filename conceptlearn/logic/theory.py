"""A background's rules, sorted by what they define and analysed for how they can be run."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

import networkx as nx

from conceptlearn.core.background import Background
from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import PrologClause, calls_in
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    atoms,
    conjunctions_in,
    inner,
    is_negation,
    mentioned,
    outside_aggregates,
    variables,
    variables_in,
    with_aggregates,
)
from conceptlearn.core.definitions import Rule, clause_of, is_clause
from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import CHAIN_MARK
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import IT, Compound, Variable

MAX_DIRECT_KINDS = 16
_HUB = -1
"""In place of an arity: a node of the graph that stands for more kinds than that, and is no predicate."""

_DIRECT = "\0"
_X, _Y, _Z = map(Variable, "xyz")


def direct(name: str) -> str:
    """The name under which a transitive link keeps its single steps: its facts and its own rules."""
    return name + _DIRECT


def user_name(name: str) -> str:
    """The name under which the user states a predicate's facts. For a chain, that is the link which it repeats."""
    return name.removesuffix(_DIRECT).removesuffix(CHAIN_MARK)


def is_chain(name: str) -> bool:
    return name.endswith(CHAIN_MARK)


def closure_rules(name: str, step: str) -> list[Rule]:
    """The rules by which one link is the transitive closure of another."""
    return [
        Rule(name, (_X, _Y), (Link(step, (_X, _Y)),)),
        Rule(name, (_X, _Z), (Link(name, (_X, _Y)), Link(step, (_Y, _Z)))),
    ]


def signature(rule: Rule) -> Signature:
    return rule.name, len(rule.head)


class Theory:
    """`rules` holds the user's, and those that `symmetric`, `transitive` and their chains stand for, with no place.

    `clauses` holds those for the Prolog interpreter. A predicate that only it can answer is one of the `procedures`,
    and is in `rules` too, though it may have none.
    """

    def __init__(self, background: Background) -> None:
        self.background, self.vocabulary = background, background.vocabulary
        self.functions = background.functions
        self.rules: dict[Signature, list[Rule]] = {}
        self._kinds: dict[frozenset[str], list[str]] = {}
        transitive = self.vocabulary.transitive
        self.clauses: dict[Signature, list[PrologClause]] = {}
        for rule in filter(is_clause, background.rules):
            self.clauses.setdefault(signature(rule), []).append(clause_of(rule))
        self.procedures = {one for one, its in self.clauses.items() if not all(clause.is_copy for clause in its)}
        self.rules |= {one: [] for one in self.clauses if one in self.procedures}
        for rule in filterfalse(is_clause, background.rules):
            is_step = rule.name in transitive and len(rule.head) == 2
            rule = replace(rule, name=direct(rule.name)) if is_step else rule
            self.rules.setdefault(signature(rule), []).append(rule)
        for name, arity in list(self.rules):
            if arity == 2 and user_name(name) in self.vocabulary.symmetric:
                self.rules[name, 2].append(Rule(name, (_X, _Y), (Link(name, (_Y, _X)),)))
        for name in sorted(transitive):
            self.rules[name, 2] = closure_rules(name, direct(name))
        # A chain that no rule uses is left to the matcher or the prover, as is a chain of calls of a function.
        links = (c for rule in background.rules for c in atoms(rule.body) if isinstance(c, Link))
        self._chains = {c.name: c.repeated for c in links if c.repeated and c.repeated not in self.functions}
        self.rules |= {(name, 2): closure_rules(name, step) for name, step in self._chains.items()}
        self._refuse_negation_through_recursion()

    def mentioned(self, conditions: Iterable[Condition]) -> Iterator[tuple[Signature, bool]]:
        """Each predicate asked about, with all the kinds below a kind, and whether under a negation or an aggregate.

        A chain that has rules is a predicate of its own. Any other asks about the link that it repeats.
        """
        return self._with_chains(conditions, False) if self._chains else mentioned(conditions, self._below)

    def _with_chains(self, conditions: Iterable[Condition], negated: bool) -> Iterator[tuple[Signature, bool]]:
        for condition in conditions:
            if isinstance(condition, Link) and condition.name in self._chains:
                yield (condition.name, 2), negated
            elif parts := inner(condition):
                yield from self._with_chains(parts, negated or is_negation(condition))
            else:
                yield from mentioned([condition], self._below, negated)

    def _below(self, kinds: frozenset[str]) -> list[str]:
        if kinds not in self._kinds:
            self._kinds[kinds] = sorted(name for name in self.vocabulary.below_any(kinds) if isinstance(name, str))
        return self._kinds[kinds]

    @cached_property
    def graph(self) -> nx.DiGraph[Signature]:
        """The dependency graph: an edge from each defined predicate to each that its rules ask about.

        The way to a kind with many below it leads through one shared node, or the edges would be quadratic in number.
        """
        graph: nx.DiGraph[Signature] = nx.DiGraph()
        graph.add_nodes_from(self.rules)
        hubs: dict[frozenset[str], Signature] = {}
        for head, rules in self.rules.items():
            for atom in atoms(condition for rule in rules for condition in rule.body):
                if not isinstance(atom, Kind) or len(self._below(atom.kinds)) <= MAX_DIRECT_KINDS:
                    graph.add_edges_from((head, used) for used, _ in self.mentioned([atom]))
                    continue
                if atom.kinds not in hubs:
                    hubs[atom.kinds] = f"\0{len(hubs)}", _HUB
                    graph.add_edges_from((hubs[atom.kinds], (name, 1)) for name in self._below(atom.kinds))
                graph.add_edge(head, hubs[atom.kinds])
                if graph.has_edge(hubs[atom.kinds], head):
                    graph.add_edge(head, head)
        for head, clauses in self.clauses.items():
            bodies = (clause.body for clause in clauses if not clause.is_copy)
            graph.add_edges_from((head, used) for body in bodies for used in calls_in(body) if used)
        return graph

    @cached_property
    def groups(self) -> dict[Signature, frozenset[Signature]]:
        """Each predicate's strongly connected component, its mutually recursive group. Dependencies come first."""
        condensed = nx.condensation(self.graph)
        order = reversed(list(nx.topological_sort(condensed)))
        groups = (frozenset(_without_hubs(condensed.nodes[node]["members"])) for node in order)
        return {member: group for group in groups for member in sorted(group)}

    @cached_property
    def _order(self) -> dict[Signature, int]:
        return {one: at for at, one in enumerate(self.groups)}

    def needed_by(self, wanted: Iterable[Signature], done: Container[Signature] = ()) -> list[Signature]:
        """The predicates, and all that their rules lead to, each after all that it needs.

        Those that are `done` are left out, with whatever only they lead to.
        """
        needed = reachable_from(filter(self.graph.has_node, wanted), self.graph.succ, done)
        return sorted(_without_hubs(needed), key=self._order.__getitem__)

    def resting_on(self, used: Iterable[Signature]) -> set[Signature]:
        """The predicates, and all whose rules lead to them."""
        return _without_hubs(reachable_from(filter(self.graph.has_node, used), self.graph.pred))

    def resting_on_name(self, name: str) -> set[Signature]:
        """The same for the predicates that the user calls by this name, with any number of arguments."""
        return self.resting_on(one for one in self.graph if user_name(one[0]) == name)

    def _refuse_negation_through_recursion(self) -> None:
        for head, rules in self.rules.items():
            for rule in rules:
                for condition in filter(_may_negate, rule.body):
                    for used, negated in self.mentioned([condition]):
                        if negated and used in self.groups[head]:
                            raise _unstratified(rule, condition, used)

    @cached_property
    def on_request(self) -> set[Signature]:
        """The defined predicates whose facts cannot be listed, and are proved a goal at a time instead."""
        found: set[Signature] = set()
        if not self.procedures and all(self.can_list(rule, found) for rules in self.rules.values() for rule in rules):
            return found  # without the graph, which is large under a deep hierarchy of kinds
        for group in dict.fromkeys(self.groups.values()):
            rules = (rule for member in group for rule in self.rules.get(member, ()))
            if not group.isdisjoint(self.procedures) or not all(self.can_list(rule, found) for rule in rules):
                found |= group
        return found

    def can_list(self, rule: Rule, on_request: set[Signature]) -> bool:
        """Whether the rule is safe (range-restricted) as in Datalog, so that it can be run bottom-up."""
        sides = [side for c in atoms(rule.body) if isinstance(c, Comparison) for side in (c.left, c.right)]
        if any(isinstance(term, Compound) and variables_in(term) for term in (*rule.head, *sides)):
            return False
        given = self._given(rule.body, {IT}, on_request)
        return given is not None and (given | self._ranging(rule.body)).issuperset(variables_in(*rule.head))

    def _ranging(self, body: Sequence[Condition]) -> set[Variable]:
        """The variables that range over the objects if nothing gives them a value."""
        ranging = {v for c in body if isinstance(c, Not | Count) or _is_disequality(c) for v in variables(c)}
        aggregated = [part for c in body if isinstance(c, Comparison) for part in inner(c)]
        return ranging.union(*map(variables, aggregated)) - self.value_variables(aggregated)

    def value_variables(self, conditions: Iterable[Condition]) -> set[Variable]:
        """Those that stand for an attribute's value. They are no objects, so an aggregate has to be given them."""
        links = (c for c in atoms(conditions) if isinstance(c, Link) and c.name in self.vocabulary.attributes)
        return {v for link in links for v in variables_in(*link.args[1:])}

    def _given(
        self, body: Sequence[Condition], known: set[Variable], on_request: set[Signature]
    ) -> set[Variable] | None:
        """The variables that the conditions give a value, or `None` if one needs a value that it never gets."""
        given, asking = set(known), []
        for condition in body:
            if isinstance(condition, Link | Kind | Test):
                if not on_request or on_request.isdisjoint(used for used, _ in self.mentioned([condition])):
                    given.update(variables(condition))
                else:
                    asking.append(condition)
        equations = [
            (a, variables_in(with_aggregates(b, lambda _: 0)))
            for c in body
            if isinstance(c, Comparison) and c.sign == "="
            for a, b in [(c.left, c.right), (c.right, c.left)]
        ]
        for _ in range(len(body)):
            before = len(given)
            given |= {one for one, needs in equations if isinstance(one, Variable) and given.issuperset(needs)}
            for choice in body:
                if isinstance(choice, OneOf) and choice.options:
                    options = [self._given(option, given, on_request) or set() for option in choice.options]
                    given |= set.intersection(*options)
            if len(given) == before:
                break
        needing = [*asking, *(c for c in body if isinstance(c, Comparison) and not _is_disequality(c))]
        if not all(given.issuperset(outside_aggregates(c)) for c in needing):
            return None
        nested_bodies = (group for condition in body for group in conjunctions_in(condition))
        return given if all(self._given(group, given, on_request) for group in nested_bodies) else None


def _without_hubs(nodes: Iterable[Signature]) -> set[Signature]:
    return {one for one in nodes if one[1] != _HUB}


def _may_negate(condition: Condition) -> bool:
    return is_negation(condition) or any(map(_may_negate, inner(condition)))


def _unstratified(rule: Rule, condition: Condition, used: Signature) -> InputError:
    name = user_name(used[0])
    is_own = (name, used[1]) == (user_name(rule.name), len(rule.head))
    if isinstance(condition, Not | OneOf):
        loop = "itself" if is_own else f"{name}, which depends on it"
        return rule_error(rule, f"negation through recursion has no one meaning, and it negates {loop}")
    what = "an aggregate" if isinstance(condition, Comparison) else "negation"
    if isinstance(condition, Count) and condition.side == "exactly":
        what = "an exact count"
    loop = f"{name} itself" if is_own else f"{name}, which depends on {user_name(rule.name)}"
    return rule_error(rule, f"{what} through recursion has no one meaning, and `{condition}` asks about {loop}")


def _is_disequality(condition: Condition) -> bool:
    return isinstance(condition, Comparison) and condition.sign == "!=" and not condition.has_arithmetic


def rule_error(rule: Rule, what: str) -> InputError:
    """An error that names the rule and its line."""
    return InputError(f"in the rule for {user_name(rule.name)}: {what}", rule.place)
