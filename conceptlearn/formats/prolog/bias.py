"""Popper's declarations and Aleph's modes, as a language bias."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import Comparison, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.prolog_syntax import parts_of, spell_term, subterms
from conceptlearn.core.terms import Compound, Term, Variable, leaves, replaced
from conceptlearn.formats.prolog.clauses import SourceClause

_LIMITS = ("max_vars", "max_body", "max_clauses")
POPPER = frozenset(
    {("head_pred", 2), ("body_pred", 2), ("enable_recursion", 0), ("enable_pi", 0), *((name, 1) for name in _LIMITS)}
)
"""What marks a file as one with a Popper bias."""
AMBIGUOUS = frozenset({("type", 2), ("direction", 2), ("constant", 2)})
"""What may as well be a fact of the background."""
ALEPH = frozenset({("modeh", 2), ("modeb", 2), ("mode", 2), ("determination", 2), ("set", 2), ("aleph_set", 2)})


def derived(rule: SourceClause, stated: Sequence[SourceClause]) -> list[SourceClause] | None:
    """The declarations that a rule such as `body_pred(P,1) :- constant(P,_)` makes, if it is that simple."""
    assert isinstance(rule.term, Compound)
    head, body = rule.term.args
    bindings: list[dict[Variable, Term]] = [{}]
    for goal in parts_of(body):
        if not isinstance(goal, Compound) or (goal.functor, len(goal.args)) not in POPPER | AMBIGUOUS:
            return None
        tried = ((dict(binding), one.term) for binding in bindings for one in stated)
        bindings = [binding for binding, term in tried if _matches(goal, term, binding)]
    made = [replaced(head, binding) for binding in bindings]
    if any(isinstance(leaf, Variable) for term in made for leaf in leaves(term)):
        return None
    return [rule._replace(term=term) for term in made]


def _matches(pattern: Term, term: Term, binding: dict[Variable, Term]) -> bool:
    if isinstance(pattern, Variable):
        return pattern.name == "_" or binding.setdefault(pattern, term) == term
    if isinstance(pattern, Compound) and isinstance(term, Compound):
        is_alike = pattern.functor == term.functor and len(pattern.args) == len(term.args)
        return is_alike and all(_matches(a, b, binding) for a, b in zip(pattern.args, term.args, strict=True))
    return pattern == term


def popper_bias(declarations: Sequence[SourceClause], single_types: frozenset[str]) -> Bias:
    heads: dict[Signature, None] = {}
    body: set[Signature] = set()
    types: dict[Signature, tuple[str, ...]] = {}
    inputs: dict[Signature, frozenset[int]] = {}
    limits: dict[str, int] = {}
    for term, page, at in declarations:
        match term:
            case Compound("head_pred", (str(name), int(arity))) if arity >= 0:
                heads[name, arity] = None
            case Compound("body_pred", (str(name), int(arity))) if arity >= 0:
                body.add((name, arity))
            case Compound("head_pred" | "body_pred" as word):
                page.error(at, f"{word} takes a name and a number of arguments, as in {word}(parent,2)")
            case Compound("type", (str(name), listed)):
                names = tuple(map(_type_name, parts_of(listed)))
                types[name, len(names)] = names
            case Compound("direction", (str(name), listed)):
                ways = list(parts_of(listed))
                if not {"in", "out"}.issuperset(ways):
                    page.error(at, "a direction is `in` or `out`, as in direction(parent,(in,out))")
                inputs[name, len(ways)] = frozenset(place for place, way in enumerate(ways) if way == "in")
            case Compound(word, (limit,)) if word in _LIMITS:
                if isinstance(limit, int) and limit > 0:
                    limits[word] = limit
                else:
                    page.error(at, f"{word} takes a whole number above 0, not {spell_term(limit)}")
    said = {one.term for one in declarations}
    return Bias(
        tuple(heads),
        frozenset(body) or None,
        types,
        inputs,
        {},
        single_types,
        limits.get("max_vars"),
        limits.get("max_body"),
        limits.get("max_clauses"),
        recursion="enable_recursion" in said,
        invention="enable_pi" in said,
        can_declare_constants=False,
    )


def aleph_bias(directives: Sequence[SourceClause]) -> tuple[Bias | None, list[Rule]]:
    """The bias, and a rule for each mode that has a pattern, such as `+list = [-any|-list]`."""
    patterns: dict[Rule, Signature] = {}
    heads: dict[Signature, None] = {}
    moded: set[Signature] = set()
    determined: set[Signature] = set()
    modes: dict[Signature, list[list[tuple[str, str]]]] = {}
    max_body = None
    for term, page, at in directives:
        match term:
            case Compound("modeh" | "modeb" | "mode" as word, (_, Compound() | str() as atom)):
                name, args = atom if isinstance(atom, Compound) else (atom, ())
                if word != "modeh" and (name == "=" or any(map(_is_pattern, args))):
                    rule, marked = _pattern_rule(name, args)
                    patterns[rule] = name, len(args)
                    name, args = rule.name, marked
                if word == "modeh":
                    heads[name, len(args)] = None
                else:
                    moded.add((name, len(args)))
                modes.setdefault((name, len(args)), []).append(list(map(_mode, args)))
            case Compound(
                "determination", (Compound("/", (str(head), int(count))), Compound("/", (str(name), int(arity))))
            ):
                heads[head, count] = None
                determined.add((name, arity))
            case Compound("set" | "aleph_set", ("clauselength", length)):
                if isinstance(length, int) and length > 0:
                    max_body = length - 1  # Aleph counts the head
                else:
                    page.error(at, f"clauselength takes a whole number above 0, not {spell_term(length)}")
            case Compound("determination"):
                page.error(at, "a determination names two predicates, as in determination(active/1, atom/2)")
            case Compound("modeh" | "modeb" | "mode" as word):
                page.error(at, f"{word} takes a count and a predicate, as in {word}(*, parent(+person, -person))")
    if not modes and not determined:
        return None if max_body is None else Bias(max_body=max_body), []
    determined |= {(rule.name, len(rule.head)) for rule, called in patterns.items() if called in determined}
    body = (moded & determined if moded else determined) if determined else moded
    bias = Bias(tuple(heads), frozenset(body) if moded or determined else None, max_body=max_body, invention=False)
    bias = replace(
        bias,
        types=dict(_types(modes)),
        inputs={one: frozenset.intersection(*(_marked(mode, "+") for mode in its)) for one, its in modes.items()},
        constants={one: places for one, its in modes.items() if (places := frozenset().union(*map(_constants, its)))},
        recursion=not body.isdisjoint(heads),
    )
    return bias, [rule for rule in patterns if (rule.name, len(rule.head)) in body]


def _is_marked(term: Term) -> bool:
    return isinstance(term, Compound) and term.functor in ("+", "-", "#") and len(term.args) == 1


def _is_pattern(term: Term) -> bool:
    return not _is_marked(term) and any(map(_is_marked, subterms(term)))


def _pattern_rule(name: str, args: Sequence[Term]) -> tuple[Rule, tuple[Term, ...]]:
    """A predicate with an argument for each `+`, `-` and `#` of the mode, named as the goal is written; and those."""
    marked: dict[Variable, Term] = {}

    def general(term: Term) -> Term:
        if _is_marked(term):
            marked[variable := Variable(chr(ord("A") + len(marked) % 26) * (len(marked) // 26 + 1))] = term
            return variable
        return Compound(term.functor, tuple(map(general, term.args))) if isinstance(term, Compound) else term

    goal = Compound(name, tuple(map(general, args)))
    if name == "=" and len(args) == 2:
        rule = Rule(" = ".join(map(spell_term, goal.args)), (*marked,), (Comparison(goal.args[0], "=", goal.args[1]),))
    else:
        rule = Rule(spell_term(goal), (*marked,), (link(name, *goal.args),))
    return rule, tuple(marked.values())


def _types(modes: dict[Signature, list[list[tuple[str, str]]]]) -> Iterator[tuple[Signature, tuple[str, ...]]]:
    """A predicate whose modes give a variable's place two types has none: it takes either."""
    for signature, its in modes.items():
        places = [{type for sign, type in column if sign != "#"} or {column[0][1]} for column in zip(*its, strict=True)]
        if all(len(types) == 1 for types in places):
            yield signature, tuple(min(types) for types in places)


def _mode(arg: Term) -> tuple[str, str]:
    match arg:
        case Compound("+" | "-" | "#" as sign, (type,)):
            return sign, _type_name(type)
    return "#", _type_name(arg)


def _marked(mode: list[tuple[str, str]], sign: str) -> frozenset[int]:
    return frozenset(place for place, (its, _) in enumerate(mode) if its == sign)


def _constants(mode: list[tuple[str, str]]) -> frozenset[int]:
    return _marked(mode, "#")


def _type_name(term: Term) -> str:
    return term if isinstance(term, str) else spell_term(term)
