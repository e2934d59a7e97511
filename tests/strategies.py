"""Random examples and blocks, over so few words that matches and misses are both frequent."""

from dataclasses import replace
from functools import cache

from hypothesis import strategies as st

from conceptlearn.core import quantifiers
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    Aggregate,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    atoms,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable, replaced
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

CONCEPT = "target"
SCENE_OBJECTS = ("a", "b", "c", "d")
WORLD_OBJECTS = ("earth", "moon")
OBJECT_VARIABLES = tuple(map(Variable, "xyz"))
LEAF_KINDS = ("brick", "wedge", "cone")
COLOURS = ("red", "orange", "blue")
SIZES = (0, 1, 2, 2.5)
VOCABULARY = Vocabulary(
    children={
        "block": frozenset({"brick", "wedge"}),
        "pointed": frozenset({"wedge", "cone"}),
        "warm": frozenset({"red", "orange"}),
    },
    attributes={"colour": AttributeDomain("values", COLOURS), "size": AttributeDomain("number")},
    symmetric=frozenset({"touches"}),
)
ORDERED_VOCABULARY = replace(
    VOCABULARY, attributes={**VOCABULARY.attributes, "colour": AttributeDomain("values", COLOURS, is_ordered=True)}
)

_LOCALS = tuple(map(Variable, "uv"))
_FIRST_VALUE, _SECOND_VALUE, _RESULT = map(Variable, "hkr")
_SIGNS = ("=", "!=", "<", "<=", ">", ">=")
_ALLOWED = {
    "colour": (
        *(Among(frozenset(values)) for values in [["warm"], ["red"], ["blue"], ["orange", "blue"]]),
        Compared("!=", "red"),
        Compared("!=", "warm"),
        IsUnknown(),
    ),
    "size": (
        Between(0, 2),
        Between(1, 2.5),
        Among(frozenset({1})),
        Among(frozenset({0, 2.5})),
        *(Compared(sign, 1) for sign in _SIGNS[1:]),
        IsUnknown(),
    ),
}
_KIND_CHOICES = tuple(
    map(frozenset, [["block"], ["pointed"], ["brick"], ["wedge"], ["brick", "cone"], ["block", "pointed"]])
)
_MARKS = (Mark.MUST, Mark.MUST, Mark.USUALLY, Mark.EXPECTED)


@cache
def _any_of(choices):
    """Building a strategy costs more than drawing from it, so each is built once."""
    return st.sampled_from(choices)


def _pick(draw, *choices):
    return draw(_any_of(choices))


def _rarely(draw, one_in):
    return _pick(draw, *range(one_in)) == one_in - 1


@st.composite
def backgrounds(draw, unknowns=False, vocabulary=VOCABULARY):
    """The vocabulary, and half of the time a small world."""
    if not _rarely(draw, 2):
        return Background(vocabulary)
    # Each has a kind, so that it is the world's object whatever else is drawn.
    facts = [Fact(_pick(draw, *LEAF_KINDS), (name,)) for name in WORLD_OBJECTS]
    facts += [fact for name in WORLD_OBJECTS for fact in _attributes(draw, name, unknowns)]
    facts += [_link_fact(draw, WORLD_OBJECTS, unknowns) for _ in range(_pick(draw, 0, 1, 2, 3))]
    return Background(vocabulary, tuple(dict.fromkeys(facts)))


@st.composite
def examples(draw, background, arity=0, unknowns=False):
    """An example without a label or a name, with up to four objects of its own."""
    own = SCENE_OBJECTS[: _pick(draw, 1, 2, 3, 3, 4, 4)]
    names = own + WORLD_OBJECTS if background.world and _rarely(draw, 2) else own
    facts = []
    for name in own:
        kinds = _pick(draw, *((kind,) for kind in LEAF_KINDS), ("block",), ("brick", "cone"), ())
        facts += [Fact(kind, (name,)) for kind in kinds] + _attributes(draw, name, unknowns)
    facts += [_link_fact(draw, names, unknowns) for _ in range(_pick(draw, 0, 2, 3, 4, 6, 8))]
    if _rarely(draw, 3):
        facts += _attributes(draw, IT, unknowns)
    args = tuple(_pick(draw, *names) for _ in range(arity))
    return Example(CONCEPT, None, tuple(dict.fromkeys(facts)), args, background=background)


def renamed(example, mapping):
    """The example with other names for the objects that `mapping` lists."""

    def rename(terms):
        return tuple(replaced(term, mapping) for term in terms)

    facts = tuple(Fact(link, rename(args)) for link, args in example.facts)
    return replace(example, facts=facts, args=rename(example.args))


def _attributes(draw, subject, unknowns):
    facts = []
    for attribute, values in [("colour", COLOURS), ("size", SIZES)]:
        choices = [*((value,) for value in values), (), values[1:3]]
        if unknowns:
            choices.append((UNKNOWN,))
        facts += [Fact(attribute, (subject, value)) for value in _pick(draw, *choices)]
    return facts


def _link_fact(draw, names, unknowns):
    name, args = _link_among(draw, names)
    if unknowns and args and _rarely(draw, 5):
        place = _pick(draw, *range(1, len(args)))
        args = (*args[:place], UNKNOWN, *args[place + 1 :])
    return Fact(name, args)


def _link_among(draw, terms):
    name = _pick(draw, "on", "on", "on", "on", "touches", "touches", "touches", "between", "holds", "raining")
    if name == "raining":
        return name, ()
    # Mostly different arguments: a link from a thing to itself is the rare case.
    first = _pick(draw, *terms)
    second = _pick(draw, *(term for term in terms * 3 if term != first), first)
    if name == "between":
        return name, (first, second, _pick(draw, *terms))
    return name, (first, Compound("pair", (second, _pick(draw, 1, 2))) if name == "holds" else second)


@st.composite
def blocks(draw, arity=0):
    """A block with up to three object variables, in which any kind of condition may stand."""
    chosen = OBJECT_VARIABLES[: max(arity, _pick(draw, 1, 2, 2, 3))]
    head = chosen[:arity]
    if head and _rarely(draw, 10):
        head = (*head[:-1], _pick(draw, head[0], WORLD_OBJECTS[0]))
    lines = []
    for _ in range(_pick(draw, 1, 2, 2, 3, 4)):
        mark = _pick(draw, *_MARKS)
        for condition in _phrase(draw, chosen, depth=2):
            # The language has no `usually` for an absent link.
            lines.append(Line(Mark.MUST if isinstance(condition, Not) else mark, condition))
    return Block(CONCEPT, head, tuple(dict.fromkeys(lines)))


def _phrase(draw, scope, depth):
    """A condition on the variables in scope, with any others that give it its values."""
    plain = (_link, _link, _link, _kind, _kind, _test, _test, _link_to_constant, _comparison)
    write = _pick(draw, *plain, *((_not, _not, _count, _count, _one_of) if depth else ()))
    return write(draw, scope) if write in plain else write(draw, scope, depth - 1)


def _conjunction(draw, scope, depth):
    phrases = [_phrase(draw, scope, depth) for _ in range(_pick(draw, 1, 1, 2))]
    return tuple(dict.fromkeys(condition for phrase in phrases for condition in phrase))


def _link(draw, scope):
    return (Link(*_link_among(draw, scope if len(set(scope)) > 1 else OBJECT_VARIABLES[:2])),)


def _kind(draw, scope):
    subject = _pick(draw, *scope * 5, WORLD_OBJECTS[0])
    return (Kind(subject, _pick(draw, *_KIND_CHOICES)),)


def _test(draw, scope):
    attribute = _pick(draw, "colour", "size")
    return (Test(_pick(draw, *scope * 3, IT), attribute, _pick(draw, *_ALLOWED[attribute])),)


def _link_to_constant(draw, scope):
    name, constant = _pick(draw, ("colour", "warm"), ("size", 1), ("on", "earth"), ("touches", "moon"))
    return (Link(name, (_pick(draw, *scope), constant)),)


def _comparison(draw, scope):
    one, other = _pick(draw, *scope), _pick(draw, *scope * 3, IT)
    form = _pick(draw, "sizes", "colours", "kind of value", "arithmetic", "equation", "objects")
    if form == "objects":
        return (Comparison(one, _pick(draw, "!=", "="), _pick(draw, *scope)),)
    attribute = "colour" if form in ("colours", "kind of value") else "size"
    first, second = Link(attribute, (one, _FIRST_VALUE)), Link(attribute, (other, _SECOND_VALUE))
    if form == "kind of value":
        return first, Kind(_FIRST_VALUE, frozenset({"warm"}))
    sign = _pick(draw, *(_SIGNS[:3] if form == "colours" else _SIGNS))
    if form in ("sizes", "colours"):
        return first, second, Comparison(_FIRST_VALUE, sign, _SECOND_VALUE)
    result = Arithmetic(_FIRST_VALUE, _pick(draw, *"+-*/%"), _pick(draw, _SECOND_VALUE, 2))
    if form == "arithmetic":
        return first, second, Comparison(result, sign, 1)
    return first, second, Comparison(_RESULT, "=", result), Comparison(_RESULT, sign, 1)


def _not(draw, scope, depth):
    return (Not(_conjunction(draw, (*scope, _LOCALS[depth]) if _rarely(draw, 2) else scope, depth)),)


def _count(draw, scope, depth):
    counted = _pick(draw, *[_LOCALS[depth]] * 4, scope[0])
    inside = (*scope, counted)
    link = Link(_pick(draw, "on", "touches", "colour"), (_pick(draw, *scope), counted))
    form = _pick(draw, "link", "link and more", "kind", "kind and more")
    first = link if form.startswith("link") else Kind(counted, _pick(draw, *_KIND_CHOICES))
    conditions = (first, *(_phrase(draw, inside, depth) if form.endswith("more") else ()))
    side, limit = _pick(draw, ("least", 1), ("least", 2), ("least", 3), ("most", 0), ("most", 1), ("most", 2))
    return (Count(side, limit, counted, tuple(dict.fromkeys(conditions))),)


def _one_of(draw, scope, depth):
    options = [_conjunction(draw, scope, depth) for _ in range(_pick(draw, 2, 2, 3))]
    return (OneOf(tuple(options)),)


@st.composite
def quantified_blocks(draw, arity=0):
    """A block of `must` lines with quantifiers, aggregates or chains, for `ORDERED_VOCABULARY`.

    None says `is unknown` except as `all_different` does, so each means the same once the unknowns are filled in.
    """
    scope = OBJECT_VARIABLES[: max(arity, _pick(draw, 1, 1, 2))]
    conditions = [*_definite(draw, scope) * _rarely(draw, 2), *_quantified(draw, scope, depth=1)]
    if _rarely(draw, 4):
        conditions += _quantified(draw, scope, depth=0)
    return Block(CONCEPT, scope[:arity], tuple(Line(Mark.MUST, it) for it in dict.fromkeys(conditions)))


def _definite(draw, scope):
    found = _phrase(draw, scope, depth=0)
    asks_if_unknown = any(isinstance(atom, Test) and atom.allowed == IsUnknown() for atom in atoms(found))
    return _kind(draw, scope) if asks_if_unknown else found


def _quantified(draw, scope, depth):
    write = _pick(draw, _chain, _in_order, _exactly, _every, _all, _extreme, _aggregates, _aggregates, _aggregates)
    found = write(draw, scope, depth)
    return (Not(found),) if _rarely(draw, 8) else found


def _restriction(draw, variable, scope, depth):
    """Conditions on an object, which may tie it to another or hold a further quantifier."""
    inside = (variable, *scope, variable)
    match _pick(draw, "none", "kind", "kind", "link", "any", "choice", *["quantified"] * 2 * depth):
        case "none":
            return ()
        case "kind":
            return _kind(draw, (variable,))
        case "link":
            return (Link(_pick(draw, "on", "touches"), (variable, _pick(draw, *scope, _RESULT))),)
        case "any":
            return _definite(draw, inside)
        case "choice":
            return (OneOf((_definite(draw, inside), _definite(draw, inside))),)
    return _quantified(draw, (variable, *scope), depth - 1)


def _owned(draw, scope, depth):
    """A variable for a quantifier, which now and then has the name of one outside it, and its restriction."""
    variable = _pick(draw, *[_LOCALS[depth]] * 4, scope[-1])
    return variable, _restriction(draw, variable, scope, depth)


def _chain(draw, scope, depth):
    ends = (*scope * 2, *OBJECT_VARIABLES[:2], "a", "earth")
    return (quantifiers.chain(_pick(draw, "on", "on", "touches"), _pick(draw, *ends), _pick(draw, *ends)),)


def _in_order(draw, scope, depth):
    one, other, sign = _pick(draw, *scope), _pick(draw, *scope, IT), _pick(draw, *_SIGNS[2:])
    if _rarely(draw, 2):
        return (Test(one, "colour", _pick(draw, Compared(sign, "orange"), Between("red", "orange"))),)
    values = Link("colour", (one, _FIRST_VALUE)), Link("colour", (other, _SECOND_VALUE))
    return *values, Comparison(_FIRST_VALUE, sign, _pick(draw, _SECOND_VALUE, "orange"))


def _exactly(draw, scope, depth):
    side = _pick(draw, "exactly", "exactly", "least", "most")
    if _rarely(draw, 3):
        counted = _FIRST_VALUE, (Link("colour", (_LOCALS[depth], _FIRST_VALUE)),)
    else:
        counted = _owned(draw, scope, depth)
    return (Count(side, _pick(draw, 0, 1, 2, 3), *counted),)


def _every(draw, scope, depth):
    variable, restriction = _owned(draw, scope, depth)
    return (quantifiers.every(variable, restriction, _restriction(draw, variable, scope, depth)),)


def _all(draw, scope, depth):
    build = _pick(draw, quantifiers.all_same, quantifiers.all_different)
    return (build(*_owned(draw, scope, depth), _pick(draw, "colour", "size")),)


def _extreme(draw, scope, depth):
    attribute, is_greatest = _pick(draw, "colour", "size"), _rarely(draw, 2)
    return (quantifiers.extreme(_pick(draw, *scope), attribute, is_greatest, *_owned(draw, scope, depth)),)


def _aggregate(draw, scope, depth):
    function = _pick(draw, "count", "count", "sum", "sum", "mean", "least", "greatest")
    variable, restriction = _owned(draw, scope, depth)
    if function == "count" and _rarely(draw, 2):
        return Aggregate(function, variable, restriction)
    value = Variable(f"p{depth}")
    return Aggregate(function, value, (*restriction, Link(_pick(draw, *["size"] * 4, "colour"), (variable, value))))


def _aggregates(draw, scope, depth):
    left, sign = _aggregate(draw, scope, depth), _pick(draw, *_SIGNS)
    right = _aggregate(draw, scope, depth) if _rarely(draw, 3) else _pick(draw, 0, 1, 2, 2, 2.5, 4, "orange")
    match _pick(draw, "plain", "plain", "arithmetic", "equation"):
        case "arithmetic":
            return (Comparison(Arithmetic(left, _pick(draw, *"+-*/%", "abs"), right), sign, _pick(draw, 0, 1, 3)),)
        case "equation":
            total = Variable(f"t{depth}")
            return Comparison(total, "=", left), Comparison(total, sign, right)
    return (Comparison(left, sign, right),)
