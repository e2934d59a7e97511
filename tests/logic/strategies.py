"""Random stratified theories, whose facts can all be listed and whose arithmetic cannot go wrong."""

from dataclasses import replace

from hypothesis import strategies as st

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
    link,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.core.quantifiers import all_different, all_same, chain, every, extreme
from conceptlearn.core.terms import UNKNOWN, Fact, Variable
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

# A place holds an object (o), a number (n) or a colour (c).
STATED = {"brick": "o", "wedge": "o", "on": "oo", "near": "oo", "inside": "oo", "size": "on", "colour": "oc"}
LAYERS = [{"p": "o", "q": "oo", "score": "on"}, {"r": "o", "s": "oo"}, {"t": "o", "u": "oo", "goal": ""}]
DERIVED = {name: sorts for layer in LAYERS for name, sorts in layer.items()}
CONSTANTS = {"o": ["a", "b", "c"], "n": [0, 1, 2, 3], "c": ["red", "orange", "blue"]}
NAMES = {"o": "xyz", "n": "mn", "c": "k"}
VOCABULARY = Vocabulary(
    children={"block": frozenset({"brick", "wedge"}), "warm": frozenset({"red", "orange"})},
    attributes={"size": AttributeDomain("number"), "score": AttributeDomain("number"), "colour": AttributeDomain()},
    symmetric=frozenset({"near"}),
    transitive=frozenset({"inside"}),
)


def theories(unknowns=None):
    """Backgrounds. `unknowns` is whether a value may be `?`; by default, sometimes."""
    return scenes(unknowns).map(lambda example: example.background)


def scenes(unknowns=None):
    """Examples with some facts of their own, each on a theory of its own: `example.background`."""
    randoms = st.randoms(use_true_random=True)
    return randoms.map(lambda random: random_scene(random, unknowns, quantified=random.random() < 0.6))


def random_scene(random, unknowns=None, quantified=False):
    """With `quantified`, the rules also have aggregates, quantifiers, chains and ordered colours."""
    unknowns = random.random() < 0.3 if unknowns is None else unknowns
    vocabulary = VOCABULARY
    if random.random() < 0.3:
        vocabulary = replace(vocabulary, symmetric=vocabulary.symmetric | {random.choice(["q", "inside"])})
    if random.random() < 0.2:
        vocabulary = replace(vocabulary, transitive=vocabulary.transitive | {random.choice(["q", "s"])})
    if random.random() < 0.2:
        vocabulary = replace(vocabulary, children={**vocabulary.children, "thing": frozenset({"p", "wedge"})})
    if quantified:
        colours = AttributeDomain("values", tuple(CONSTANTS["c"]), is_ordered=True)
        vocabulary = replace(vocabulary, attributes={**vocabulary.attributes, "colour": colours})
    rules = [
        (_QuantifiedWriter if quantified else _Writer)(random, depth, "thing" in vocabulary.children).rule(name)
        for depth, layer in enumerate(LAYERS)
        for name in layer
        for _ in range(random.choice([0, 1, 1, 2, 2]))
    ]
    world = (Fact("on", ("a", "b")), Fact("brick", ("c",)), *_facts(random, "abc", unknowns))
    background = Background(vocabulary, tuple(dict.fromkeys(world)), tuple(dict.fromkeys(rules)))
    facts = tuple(fact for fact in dict.fromkeys(_facts(random, "abcd", unknowns)) if fact not in world)
    return Example("goal", True, facts, background=background)


def _facts(random, objects, unknowns):
    for _ in range(random.randint(2, 9)):
        name, sorts = random.choice([*STATED.items(), *STATED.items(), ("q", "oo"), ("p", "o")])
        args = [random.choice(objects if sort == "o" else CONSTANTS[sort]) for sort in sorts]
        if unknowns and name in ("size", "colour", "on") and random.random() < 0.4:
            args[1] = UNKNOWN
        yield Fact(name, tuple(args))


class _Writer:
    """One rule. `bound` holds, by sort, the variables that its conditions so far give a value."""

    def __init__(self, random, depth, has_things):
        self.random = random
        self.lower = STATED | {name: sorts for layer in LAYERS[:depth] for name, sorts in layer.items()}
        self.usable = self.lower | LAYERS[depth]
        self.kinds = [{"block"}, {"brick", "wedge"}, *([{"thing"}] if has_things and depth else [])]
        self.locals = 0

    def rule(self, name):
        random, bound = self.random, {"o": [], "n": [], "c": []}
        body = [self.atom(random.choice([STATED, self.usable]), bound) for _ in range(random.randint(1, 2))]
        body += [self.extra(bound, self.usable, 2) for _ in range(random.choice([0, 1, 1, 2]))]
        if bound["n"] and random.random() < 0.6:
            total = Arithmetic(self.known("n", bound), random.choice("+-*"), self.known("n", bound))
            body.append(Comparison(Variable("w"), "=", Arithmetic(total, "%", 4)))
            bound["n"] = [Variable("w")]
        if random.random() < 0.1:
            body.append(Not((Link("on", (Variable("free"), self.known("o", bound))),)))
            bound["o"].append(Variable("free"))
        random.shuffle(body)
        return Rule(name, tuple(self.known(sort, bound) for sort in DERIVED[name]), tuple(body))

    def known(self, sort, bound):
        return self.random.choice(bound[sort] if bound[sort] and self.random.random() < 0.9 else CONSTANTS[sort])

    def atom(self, predicates, bound, suffix=""):
        name, sorts = self.random.choice(list(predicates.items()))
        args = []
        for sort in sorts:
            fresh = Variable(self.random.choice(NAMES[sort]) + suffix)
            args.append(self.known(sort, bound) if self.random.random() < (0.5 if suffix else 0.15) else fresh)
        for sort, arg in zip(sorts, args, strict=True):
            bound[sort] += [arg] if isinstance(arg, Variable) else []
        return link(name, *args)

    def extra(self, bound, predicates, nesting):
        random, subject = self.random, self.known("o", bound)
        match random.choice(["kind", "test", "compare", *(["not", "not", "count", "one of"] if nesting else [])]):
            case "kind" if bound["c"]:
                return Kind(random.choice(bound["c"]), frozenset({"warm"}))
            case "kind":
                return Kind(subject, frozenset(random.choice(self.kinds)))
            case "test" if random.random() < 0.5:
                return Test(subject, "size", random.choice([Between(1, 2), Compared(">", 0), IsUnknown()]))
            case "test":
                values = Among(frozenset(random.sample(["warm", "red", "blue"], random.randint(1, 2))))
                return Test(subject, "colour", random.choice([values, Compared("!=", "warm")]))
            case "compare" if bound["n"]:
                return Comparison(self.known("n", bound), random.choice(["<", ">=", "!="]), self.known("n", bound))
            case "compare":
                return Comparison(subject, random.choice(["!=", "!=", "="]), self.known("o", bound))
            case "not":
                return Not(self.enclosed(bound, self.lower, nesting))
            case "count":
                side = random.choice(["least", "most"])
                counted = Variable(f"c{nesting}")
                predicates = predicates if side == "least" else self.lower
                name = random.choice([name for name, sorts in predicates.items() if sorts == "oo"])
                return Count(side, random.randint(0, 2), counted, (Link(name, (subject, counted)),))
        return OneOf(tuple(self.enclosed(bound, predicates, nesting) for _ in range(2)))

    def enclosed(self, bound, predicates, nesting):
        self.locals += 1
        bound = {sort: list(found) for sort, found in bound.items()}
        conditions = [self.atom(predicates, bound, str(self.locals))] if self.random.random() < 0.8 else []
        if not conditions or self.random.random() < 0.4:
            conditions.append(self.extra(bound, predicates, nesting - 1))
        return tuple(conditions)


class _QuantifiedWriter(_Writer):
    def atom(self, predicates, bound, suffix=""):
        atom = super().atom(predicates, bound, suffix)
        is_chain = isinstance(atom, Link) and predicates[atom.name] == "oo" and self.random.random() < 0.25
        return chain(atom.name, *atom.args) if is_chain else atom

    def rule(self, name):
        rule = super().rule(name)
        if name != "score" or self.random.random() < 0.4:
            return rule
        subject, total = Variable("x"), Variable("total")
        aggregate = self.aggregate({"o": [subject], "n": [], "c": []}, 1, ["count", "sum", "least", "greatest"])
        body = (Kind(subject, frozenset({"block"})), Comparison(total, "=", aggregate))
        return Rule(name, (subject, total), body)

    def extra(self, bound, predicates, nesting):
        random, own = self.random, Variable(f"c{nesting}")
        if random.random() < 0.5:
            return super().extra(bound, predicates, nesting)
        signs, inside = ["<", ">=", "=", "!="], {**bound, "o": [*bound["o"], own]}
        with_braces = ["exactly", "every", "all", "extreme", "aggregate", "aggregate"] if nesting else []
        match random.choice(["order", "abs", *with_braces]):
            case "order" if bound["c"]:
                return Comparison(self.known("c", bound), random.choice(signs), self.known("c", bound))
            case "order":
                return Test(self.known("o", bound), "colour", Compared(random.choice(["<", ">="]), "orange"))
            case "abs":
                gap = Arithmetic(self.known("n", bound), "abs", self.known("n", bound))
                return Comparison(gap, random.choice(signs), 1)
            case "exactly":
                return Count("exactly", random.randint(0, 2), own, self.members(own, bound))
            case "every":
                restriction = self.members(own, bound) if random.random() < 0.8 else ()
                return every(own, restriction, self.enclosed(inside, self.lower, nesting))
            case "all":
                return random.choice([all_same, all_different])(own, self.members(own, bound), "colour")
            case "extreme":
                attribute, is_greatest = random.choice(["size", "colour"]), random.random() < 0.5
                return extreme(self.known("o", bound), attribute, is_greatest, own, self.members(own, bound))
        left = self.aggregate(bound, nesting)
        left = Arithmetic(left, random.choice("+-"), self.known("n", bound)) if random.random() < 0.3 else left
        right = self.aggregate(bound, nesting) if random.random() < 0.3 else self.known("n", bound)
        return Comparison(left, random.choice(signs), right)

    def members(self, own, bound):
        random = self.random
        if random.random() < 0.4:
            return (Kind(own, frozenset(random.choice(self.kinds))),)
        name = random.choice([name for name, sorts in self.lower.items() if sorts == "oo"])
        ends = (self.known("o", bound), own)
        return (chain(name, *ends) if random.random() < 0.2 else Link(name, ends),)

    def aggregate(self, bound, nesting, functions=("count", "sum", "mean", "least", "greatest")):
        random, own, value = self.random, Variable(f"each{nesting}"), Variable(f"value{nesting}")
        function, members = random.choice(functions), self.members(own, bound) if random.random() < 0.7 else ()
        if function == "count" and random.random() < 0.5:
            return Aggregate(function, own, members)
        attribute = random.choice([name for name, sorts in self.lower.items() if sorts == "on"])
        more = [self.extra({**bound, "o": [own]}, self.lower, nesting - 1)] if random.random() < 0.3 else []
        return Aggregate(function, value, (*members, Link(attribute, (own, value)), *more))
