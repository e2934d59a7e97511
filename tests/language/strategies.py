"""Data sets with awkward names, and texts with awkward spacing."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from conceptlearn.core import conditions as c
from conceptlearn.core import quantifiers
from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Addend, Case, Decision, Formula, Leaf, Target
from conceptlearn.core.definitions import Block, Line, Mark, Rival, Rule
from conceptlearn.core.example import Example
from conceptlearn.core.saved_model import SavedModel
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable, number
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("*.concept"))

KEYWORDS_TEXT = """kind attribute link operational iri literal learned by format number date and symmetric transitive
not without positive negative ask like concept given rule if must usually else guess no at least most one of
all in is unknown target with predict then or rows row rival some every exactly more fewer than as many have has the
same different where among count sum mean greatest largest smallest abs"""
KEYWORDS = KEYWORDS_TEXT.split()
ODD_NAMES = [
    *("a", "b", "notable", "positive-1", "kind-of", "2nd", "007", "1e6", "1e", "1-2", "-", "-x", "-1", "2.5"),
    *("", " ", "very high", "?x", "#", 'a"b', "a\\u", "a\nb", "{", "Zürich", "Zu\u0308rich", "हिन्दी", "٣"),
]


def tries(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def tuples(elements, least=0, most=3):
    return st.lists(elements, min_size=least, max_size=most).map(tuple)


def sets(elements, least=1):
    return tuples(elements, least).map(frozenset)


names = st.sampled_from(KEYWORDS) | st.sampled_from(ODD_NAMES) | st.text(max_size=3)
numbers = st.integers(-5, 10**20) | st.floats(allow_nan=False, allow_infinity=False).map(number)
constants = names | numbers
variables = st.sampled_from(["a", "b", "c", "1", "é", "value1", "not"]).map(Variable)
ground_terms = constants | st.just(UNKNOWN) | st.builds(Compound, names, tuples(constants, most=2))
terms = variables | st.just(IT) | constants | st.builds(Compound, names, tuples(variables | constants))
signs = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])


def _calculations(operands):
    """Where only a number can stand, the text `abs(…)` is the absolute value, so no nested term is drawn there."""
    amounts = operands.filter(lambda it: not (isinstance(it, Compound) and it.functor == "abs"))
    return st.recursive(
        amounts,
        lambda inner: (
            st.builds(c.Arithmetic, inner, st.sampled_from("+-*/%"), inner)
            | st.builds(c.Arithmetic, variables | numbers, st.just("abs"), inner)
            | st.builds(c.absolute, st.builds(c.Arithmetic, variables, st.sampled_from("+-*"), inner))
        ),
        max_leaves=4,
    )


expressions = _calculations(terms)
allowed = st.one_of(
    st.builds(c.Among, sets(constants)),
    tuples(numbers, 2, 2).map(lambda ends: c.Between(*sorted(ends))),
    st.just(c.Between("2020-01-05", "2020-02-01T10:30")),
    st.builds(c.Compared, st.sampled_from(["<", "<=", ">", ">="]), numbers),
    st.builds(c.Compared, st.just("!="), constants),
    st.just(c.IsUnknown()),
)


def _or_unknown(test):
    return c.OneOf(((test,), (replace(test, allowed=c.IsUnknown()),)))


simple_conditions = st.one_of(
    st.builds(lambda name, args: c.link(name, *args), names, tuples(terms)),
    st.builds(quantifiers.chain, names, terms, terms),
    st.builds(c.Kind, terms, sets(names)),
    st.builds(c.Test, terms, names, allowed),
    st.builds(_or_unknown, st.builds(c.Test, terms, names, allowed)),
    st.builds(c.Comparison, expressions, signs, expressions),
)


_OWNED = Variable("a")


def _briefly_named(strategy):
    """Hypothesis spells out every use of a strategy, which takes megabytes where uses are nested."""

    @st.composite
    def nested(draw):
        return draw(strategy)

    return nested()


def _holding(inner):
    own = st.builds(c.Kind, st.just(_OWNED), sets(names)) | st.builds(c.Test, st.just(_OWNED), names, allowed)
    owned, inner = st.just(_OWNED) | variables, _briefly_named(inner)
    said = _briefly_named(tuples(inner | own | st.builds(c.value_of, variables, names, variables)))
    aggregates = st.builds(c.Aggregate, st.sampled_from(["count", *get_args(c.AggregateFunction)]), owned, said)
    return st.one_of(
        st.builds(c.Comparison, aggregates, signs, aggregates | _calculations(aggregates | numbers)),
        st.builds(c.Comparison, aggregates.map(c.absolute), signs, expressions),
        st.builds(quantifiers.every, owned, said, said),
        st.builds(quantifiers.all_same, owned, said, names),
        st.builds(quantifiers.all_different, owned, said, names),
        st.builds(quantifiers.extreme, terms, names, st.booleans(), owned, said),
        st.builds(c.Not, tuples(inner, most=2)),
        st.builds(c.Count, st.sampled_from(["least", "most", "exactly"]), st.integers(0, 3), owned, said),
        st.builds(c.OneOf, tuples(tuples(inner, most=2), most=2)),
    )


conditions = st.recursive(simple_conditions, _holding, max_leaves=4)
rules = st.builds(
    lambda rule, counts: replace(rule, right=counts[0], rows=counts[1]),
    st.builds(Rule, names, tuples(terms), tuples(conditions)),
    st.sampled_from([(None, None), (12, 13), (0, 0), (None, 1), (None, 40), (0.5, 1e30)]),
)
lines = st.builds(Line, st.sampled_from(Mark), conditions)
blocks = st.builds(Block, names, tuples(terms, most=2), tuples(lines, most=4))
facts = st.builds(Fact, names, tuples(ground_terms))
own_facts = st.builds(lambda name, value: Fact(name, (IT, value)), names, ground_terms)
examples = st.builds(
    Example,
    names,
    st.sampled_from([True, False, None]),
    tuples(facts | own_facts, most=5).map(lambda scene: tuple(dict.fromkeys(scene))),
    tuples(ground_terms, most=2),
    st.none() | names,
)
domains = st.one_of(
    st.sampled_from(
        [
            AttributeDomain(),
            AttributeDomain("number"),
            AttributeDomain("date"),
            AttributeDomain("range", low=-2, high=7),
        ]
    ),
    tuples(constants, 1).map(lambda values: AttributeDomain("values", tuple(dict.fromkeys(values)))),
    st.lists(names, min_size=2, max_size=3, unique=True).map(
        lambda values: AttributeDomain("values", tuple(sorted(values)), is_ordered=True)
    ),
)


@st.composite
def vocabularies(draw):
    ranked = draw(st.lists(names, unique=True, max_size=4))
    children = {kind: draw(sets(st.sampled_from(ranked[i + 1 :]) | numbers)) for i, kind in enumerate(ranked[:-1])}
    attributes = draw(st.dictionaries(names, domains, max_size=2))
    return Vocabulary(children, attributes, *(draw(sets(names, 0)) for _ in range(3)))


def dataset(shown=(), world=(), rules=(), blocks=(), given=(), attributes=(), **rest):
    """A data set whose vocabulary has every attribute that its text puts in square brackets."""
    said = [it for rule in (*rules, *rest.get("learned", ())) for it in rule.body]
    rivals = [rival.block for rival in rest.get("rivals", ())]
    said += [line.condition for block in (*blocks, *given, *rivals) for line in block.lines]
    said += [it for decision in rest.get("decisions", ()) for _, case in decision.walk() for it in case.conditions]
    bracketed = {it.attribute for it in c.atoms(said) if isinstance(it, c.Test)}
    bracketed |= {it.name for it in c.atoms(said) if isinstance(it, c.Link) and it.is_attribute}
    bracketed |= {fact.link for example in shown for fact in example.facts if fact.args[:1] == (IT,)}
    vocabulary = Vocabulary(attributes=dict.fromkeys(bracketed | set(attributes), AttributeDomain()))
    background = Background(vocabulary, tuple(dict.fromkeys(world)), tuple(dict.fromkeys(rules)))
    shown = tuple(replace(example, background=background) for example in shown)
    return Dataset(shown, background, SavedModel(blocks=blocks, given=given, **rest))


lessons = st.builds(dataset, shown=tuples(examples), world=tuples(facts), attributes=sets(names, 0))
models = st.builds(
    dataset,
    rules=tuples(rules, most=2),
    blocks=tuples(blocks, most=1),
    format=st.sampled_from([None, 1]),
    methods=st.dictionaries(names, names, max_size=1),
) | st.builds(dataset, given=tuples(blocks, 1, 1))
rival_models = st.builds(dataset, format=st.just(1), rivals=tuples(st.builds(Rival, st.floats(0, 1), blocks), 1, 1))

_neighbours = st.builds(c.Kind, st.sampled_from([IT, Variable("a")]), sets(names)) | st.builds(
    c.Test, st.sampled_from([IT, Variable("a")]), names, allowed
)
rule_models = st.builds(
    lambda learned, chosen: dataset(learned=learned, methods=dict.fromkeys(chosen, "explain"), settings=chosen),
    tuples(rules | st.builds(Rule, names, st.just(()), tuples(_neighbours, most=5)), most=2),
    st.dictionaries(names, st.dictionaries(names, ground_terms, max_size=2), max_size=2),
)

formulas = st.builds(Formula, numbers, tuples(st.builds(Addend, numbers, names, st.none() | numbers)))
own_tests = st.builds(c.Test, st.just(IT), names, allowed)


@st.composite
def table_models(draw):
    column, classes = draw(names), tuple(draw(st.lists(names, unique=True, max_size=3)))
    target = Target(column, classes, draw(st.sampled_from([None, *classes])))
    counts = st.sampled_from([(), (1,), (40,), (2.5,), *[(3, 3), (11, 0)] * bool(classes)])
    asked = tuples(own_tests | own_tests.map(_or_unknown) | conditions, 1, 2)

    def then(depth):
        if depth and draw(st.booleans()):
            return run(depth - 1)
        return Leaf(draw(st.sampled_from(classes) if classes else numbers | formulas), *draw(counts))

    def run(depth):
        return tuple(Case(it, then(depth)) for it in (*draw(tuples(asked, most=2)), ()))

    decisions = tuple(Decision(column, run(2), draw(tuples(terms, most=1))) for _ in range(draw(st.integers(0, 2))))
    values = [leaf.value for decision in decisions for leaf in decision.outcomes]
    weighted = {addend.attribute for value in values if isinstance(value, Formula) for addend in value.addends}
    return dataset(attributes=weighted, targets=draw(st.sampled_from([{column: target}, {}])), decisions=decisions)


_WORDS = ["a", "b", "red", "size", "3", "-2.5", "1e+3", "007", "2nd", '"a # b"', '"a"', "é", "?", "kind"]
_BAD_WORDS = ["not", "like", "?x", "1e999", "1.2.3", "a+b", '"\\q"', "€", "", ",", "]", "(", "}", "\n", "1..2"]
_SHAPES = [
    "W ( ~ W ~ , ~ W ~ )",
    "W ( ~ )",
    "W : W",
    "W , ~ W : W & W [ ~ W ~ = ~ W ~ , ~ size ~ = ~ W ~ ]",
    "W [ ~ colour = W ~ ]",
    "colour ( W , W )",
    "W ( W ( W ) )",
]
_HEADINGS = ["positive _ W", "ask _ W _ W", "negative _ W ( ~ W , ~ W ) W [ ~ size = W ]", "ask _ c _ like _ a"]


def spaced_text(random):
    """Facts and examples, now and then with a fault, spaced in every way that the language allows."""
    faultiness = random.choice([0, 0, 0.02, 0.1])

    def piece(symbol):
        if random.random() < faultiness:
            return random.choice(_BAD_WORDS)
        if symbol == "W":
            return random.choice(_WORDS if random.random() < 0.1 else _WORDS[:4])
        return {"_": " ", "~": random.choice(["", "", "\n", "\r\n\t", ' # ), "x\n'])}.get(symbol, symbol)

    def filled(shape):
        return "".join(piece(symbol) + random.choice(["", "", " ", "\t ", "\xa0"]) for symbol in shape.split())

    def joined(statements):
        return "".join(it + random.choice(["\n", ";", "\r\n", " ; ;\n\n", "# a: b }\n"]) for it in statements)

    def scene():
        return [filled(random.choice(_SHAPES)) for _ in range(random.randrange(4))]

    statements = scene()
    for _ in range(random.randrange(3)):
        braces = random.choice(["", f"{{{joined(scene())}}}", f"{{ {';'.join(scene())}}}"])
        statements.append(filled(random.choice(_HEADINGS)) + braces)
    statements += random.sample(["attribute colour: red, a, b", "attribute size: 0..5"], random.randrange(2))
    return joined(statements)
