"""A model as a program that SWI-Prolog, given the same facts, runs with the same answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import BUILT_IN
from conceptlearn.core.conditions import Condition, Count, Link, atoms, inner, predicates, with_inner
from conceptlearn.core.definitions import Rule, clause_of, is_clause
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.prolog_syntax import spell_term
from conceptlearn.core.terms import UNKNOWN, Compound, Variable, leaves
from conceptlearn.exporters.prolog.goals import Calls, ClauseWriter, Unbound, operand
from conceptlearn.exporters.prolog.helpers import HELPERS, helper_texts
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.formats.files import is_prolog
from conceptlearn.formats.prolog.program import spelled
from conceptlearn.formats.prolog.reserved import is_reserved
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.hypotheses.block_rules import BlockNotExpressible
from conceptlearn.logic.theory import Theory, closure_rules, signature

_OPENING = """\
% Written by conceptlearn for SWI-Prolog. Load it with the facts, and ask about ground arguments.
:- style_check(-singleton), style_check(-no_effect), style_check(-discontiguous)."""
_X, _Y, _Z = map(Variable, "xyz")


def program_of(model: ExportedModel) -> str:
    background, vocabulary = model.background, model.vocabulary
    own, hypotheses = _definitions(model), model.by_concept
    rules = [
        *own,
        *(rule for rule in background.rules if _counts(rule, hypotheses.get(rule.name))),
        *_closures(background),
    ]
    asked = list(dict.fromkeys(signature(rule) for rule in rules if rule.name in hypotheses))
    # A second copy of these would give each answer twice, which their callers can tell.
    clauses = {signature(rule): clause_of(rule) for rule in rules if is_clause(rule)}
    rules = [rule for rule in rules if signature(rule) not in clauses or rule in own]
    rules = _with_chains_defined(rules, background)
    theory = Theory(Background(replace(vocabulary, symmetric=frozenset(), transitive=frozenset()), rules=tuple(rules)))
    if not asked:
        raise InputError("the model has no rule or concept to write in Prolog")
    needed = theory.needed_by(asked)
    written = {one: [rule for rule in theory.rules.get(one, ()) if not _is_foreign(rule)] for one in needed}
    foreign = {one for one in needed if one in clauses or any(map(_is_foreign, theory.rules.get(one, ())))}
    facts = [fact for fact in background.world if (fact.link, len(fact.args)) in written]
    stated = [one for one in needed if one not in theory.rules and one not in clauses]
    defined = [one for one in dict.fromkeys([*asked, *reversed(needed)]) if written.get(one)]
    _refuse_predicates([*stated, *defined], background)
    if unknown := next((fact for fact in facts if UNKNOWN in leaves(Compound(*fact))), None):
        raise InputError(f"the fact {unknown} cannot be written in Prolog, which has no unknown value")
    calls = _calls(theory, needed, Calls(theory.vocabulary, {}, foreign, clauses.keys()))
    helpers: set[str] = set()
    texts = ["\n".join(_clause(rule, calls, theory, helpers) for rule in written[one]) for one in defined]
    theirs = [one for one in sorted({*needed, *asked}) if one in clauses and clauses[one].number != BUILT_IN]
    declarations = [
        f"% Load the Prolog files that define {', '.join(map(spelled, theirs))} too." if theirs else "",
        _directive("dynamic", stated),
        # Otherwise the file that is loaded last would take a predicate's other clauses away.
        _directive("multifile", [*defined, *((fact.link, len(fact.args)) for fact in facts)]),
        _directive("table", [one for one in defined if _is_recursive(one, theory)]),
    ]
    parts = [
        "\n".join(filter(None, [_OPENING, *declarations])),
        *texts,
        "\n".join(f"{spell_term(Compound(*fact)) if fact.args else operand(fact.link)}." for fact in facts),
        *helper_texts(helpers, vocabulary),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _definitions(model: ExportedModel) -> list[Rule]:
    for column in (*model.targets, *(it.concept for it in model.hypotheses if it.statements.decisions)):
        raise InputError(f"'{column}' cannot be written in Prolog: it is a table's column, and has no arguments")
    rules: list[Rule] = []
    for hypothesis in sorted(model.hypotheses, key=lambda it: bool(it.statements.blocks)):
        try:
            rules += hypothesis.as_rules(model.vocabulary)
        except BlockNotExpressible as why:
            message = f"the concept {hypothesis.concept} cannot be written in Prolog: {why}"
            raise InputError(message, why.block.place) from None
        except NotExpressible as why:
            raise InputError(f"{hypothesis.concept} cannot be written in Prolog: {why}") from None
    return rules


def _counts(rule: Rule, hypothesis: Hypothesis | None) -> bool:
    """Whether a background rule has a say, given the model's hypothesis for what it concludes."""
    if hypothesis is None or hypothesis.trusts_theory:
        return True
    if _is_foreign(rule):
        raise _refusal(rule, "the model overrules this rule, which Prolog would still use")
    return False


def _closures(background: Background) -> Iterator[Rule]:
    for name in sorted(background.vocabulary.symmetric):
        yield Rule(name, (_X, _Y), (Link(name, (_Y, _X)),))
    for name in sorted(background.vocabulary.transitive):
        yield Rule(name, (_X, _Z), (Link(name, (_X, _Y)), Link(name, (_Y, _Z))))


def _with_chains_defined(rules: Sequence[Rule], background: Background) -> list[Rule]:
    """Each chain becomes a predicate such as `'inside+'`. It is recursive, so it is tabled, and ends on cycles."""
    taken = {name for rule in rules for name in (rule.name, *predicates(rule.body))}
    taken.update(fact.link for fact in background.world)
    names: dict[str, str] = {}

    def plain(condition: Condition) -> Condition:
        if not isinstance(condition, Link) or condition.repeated is None:
            return with_inner(condition, lambda parts: tuple(map(plain, parts)))
        if condition.repeated not in names:
            name = f"{condition.repeated}+"
            while name in taken or name in names.values():
                name += "+"
            names[condition.repeated] = name
        return Link(names[condition.repeated], condition.args)

    def has_chain(rule: Rule) -> bool:
        return any(isinstance(atom, Link) and atom.repeated for atom in atoms(rule.body))

    rules = [replace(rule, body=tuple(map(plain, rule.body))) if has_chain(rule) else rule for rule in rules]
    return [*rules, *(rule for step, name in names.items() for rule in closure_rules(name, step))]


def _is_foreign(rule: Rule) -> bool:
    """Whether Prolog has it already, from the user's file."""
    return is_clause(rule) or (rule.place is not None and is_prolog(rule.place.file))


def _refuse_predicates(used: Iterable[Signature], background: Background) -> None:
    for name, arity in used:
        if name in background.functions:
            why = "it is a Python function"
        elif is_reserved((name, arity)) or name in HELPERS:
            why = "SWI-Prolog reserves that name; rename it"
        else:
            continue
        raise InputError(f"{spelled((name, arity))} cannot be written in Prolog: {why}")


def _calls(theory: Theory, needed: Sequence[Signature], calls: Calls) -> Calls:
    """Each defined predicate starts by demanding all its arguments, and gives up those that it can do without."""
    demands: dict[Signature, frozenset[int]] = {}
    calls = calls._replace(demands=demands)
    for group in dict.fromkeys(theory.groups[one] for one in needed if one in theory.rules):
        rules = [rule for member in group for rule in theory.rules[member]]
        demands |= {member: frozenset(range(member[1])) for member in group}
        places = [(member, place) for member in sorted(group) for place in reversed(range(member[1]))]
        # Recursive predicates may be able to give a place up only all together.
        for given_up in [places, *([one] for one in places)]:
            before = dict(demands)
            for member, place in given_up:
                demands[member] -= {place}
            if not all(_can_order(rule, calls) for rule in rules):
                demands |= before
    return calls


def _can_order(rule: Rule, calls: Calls) -> bool:
    try:
        ClauseWriter(rule, calls).clause()
    except NotExpressible as why:
        return not isinstance(why, Unbound)
    return True


def _clause(rule: Rule, calls: Calls, theory: Theory, helpers: set[str]) -> str:
    counted = (used for count in _counts_in(rule.body) for used, _ in theory.mentioned(count.conditions))
    if not theory.groups[signature(rule)].isdisjoint(counted):
        raise _refusal(rule, "it counts its own results, which a table cannot give before it is complete")
    try:
        writer = ClauseWriter(rule, calls)
        text = writer.clause()
    except NotExpressible as why:
        raise _refusal(rule, str(why)) from None
    helpers |= writer.helpers
    return text if rule.right is None else f"% Right on {rule.right:,} of {rule.rows:,} examples.\n{text}"


def _counts_in(conditions: Iterable[Condition]) -> Iterator[Count]:
    for condition in conditions:
        yield from [condition] if isinstance(condition, Count) else _counts_in(inner(condition))


def _is_recursive(one: Signature, theory: Theory) -> bool:
    return len(theory.groups[one]) > 1 or theory.graph.has_edge(one, one)


def _directive(word: str, declared: Iterable[Signature]) -> str:
    listed = ", ".join(f"{operand(name)}/{arity}" for name, arity in sorted(set(declared)))
    return listed and f":- {word} {listed}."


def _refusal(rule: Rule, why: str) -> InputError:
    return InputError(f"the rule for {rule.name} cannot be written in Prolog: {why}", rule.place)
