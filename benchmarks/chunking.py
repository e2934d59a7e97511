"""Chunking against the same prover without it, on streams of 1,000 different goals.

Run with `python -m benchmarks.chunking`. The aim is a tenth of the inferences on related goals, and at
most 10% more on unrelated ones. Explaining and failed tries are counted. The last column is the
prover with its tables kept from goal to goal, which is the other way to reuse work.
"""

from collections.abc import Callable
from random import Random

from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed
from conceptlearn.core.conditions import Condition, link
from conceptlearn.core.terms import Compound, Term, Variable
from conceptlearn.language import parse
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.solver import Solver
from conceptlearn.logic.theory import Theory

GOALS = 1_000
Stream = tuple[str, list[Condition]]

ALGEBRA = """
rule simplifies(?u, ?u) if simple(?u)
rule simplifies(?u, ?w) if rewrites(?u, ?v), simplifies(?v, ?w)
rule simple(?u) if symbol(?u)
rule rewrites(plus(?a, ?b), plus(?c, ?b)) if rewrites(?a, ?c)
rule rewrites(plus(?a, ?b), plus(?a, ?c)) if rewrites(?b, ?c)
rule rewrites(times(?a, ?b), times(?c, ?b)) if rewrites(?a, ?c)
rule rewrites(times(?a, ?b), times(?a, ?c)) if rewrites(?b, ?c)
rule rewrites(plus(0, ?u), ?u)
rule rewrites(times(1, ?u), ?u)
rule rewrites(plus(?u, 0), ?u)
rule rewrites(times(?u, 1), ?u)
"""

FORKS = """
rule forks(?n, ?a, ?b) if attacks(?n, ?a), attacks(?n, ?b), ?a != ?b, valuable(?a), valuable(?b)
rule attacks(?n, ?p) if
  knight(?n), at(?n, ?x, ?y), jump(?dx, ?dy), ?u = ?x + ?dx, ?v = ?y + ?dy, at(?p, ?u, ?v)
rule valuable(?p) if king(?p)
rule valuable(?p) if queen(?p)
rule valuable(?p) if rook(?p)
"""

STACKING = """
rule safe_to_stack(?x, ?y) if lighter(?x, ?y)
rule lighter(?x, ?y) if weight(?x, ?a), weight(?y, ?b), ?a < ?b
rule weight(?x, ?w) if volume(?x, ?v), density(?x, ?d), ?w = ?v * ?d
rule weight(?x, 5) if end_table(?x)
"""


def algebra(random: Random, shapes: int, depth: int = 6) -> Stream:
    """Expressions of some shapes, each round a symbol of its own."""
    wrappers = [[random.randrange(4) for _ in range(depth)] for _ in range(shapes)]
    goals: list[Condition] = []
    for number in range(GOALS):
        term: Term = f"x{number}"
        for way in wrappers[number % shapes]:
            functor, unit = ("plus", 0) if way % 2 else ("times", 1)
            term = Compound(functor, (unit, term) if way < 2 else (term, unit))
        goals.append(link("simplifies", term, Variable("w")))
    random.shuffle(goals)
    return ALGEBRA + "".join(f"symbol(x{number})\n" for number in range(GOALS)), goals


def diagnosis(random: Random, faults: int) -> Stream:
    """A fault tree four deep and four wide, and machines that each have one of some of its 256 faults."""
    rules, level = [], ["faulty"]
    for _ in range(4):
        below = [(parent, f"{parent}_{branch}") for parent in level for branch in range(4)]
        rules += [f"rule {parent}(?m) if {child}(?m)" for parent, child in below]
        level = [child for _, child in below]
    rules += [f"rule {leaf}(?m) if alarm(?m, s{i}), reading(?m, ?r), ?r > {i % 7}" for i, leaf in enumerate(level)]
    common = random.sample(range(len(level)), faults)
    facts = [f"alarm(m{n}, s{random.choice(common)}); reading(m{n}, {random.randint(7, 99)})" for n in range(GOALS)]
    return "\n".join(rules + facts), [link("faulty", f"m{n}") for n in range(GOALS)]


def forks(random: Random) -> Stream:
    """Knights far apart on one long board, each forking a king and a rook in one of four ways."""
    jumps = [(dx, dy) for dx in (-2, -1, 1, 2) for dy in (-2, -1, 1, 2) if abs(dx) != abs(dy)]
    lines = [f"rule jump({dx}, {dy})" for dx, dy in jumps]
    patterns = [random.sample(jumps, 2) for _ in range(4)]
    for n in range(GOALS):
        (a, b), (c, d) = random.choice(patterns)
        lines.append(f"knight(n{n}); king(k{n}); rook(r{n}); at(n{n}, {9 * n}, 4)")
        lines.append(f"at(k{n}, {9 * n + a}, {4 + b}); at(r{n}, {9 * n + c}, {4 + d})")
    return FORKS + "\n".join(lines), [link("forks", f"n{n}", Variable("a"), Variable("b")) for n in range(GOALS)]


def stacking(random: Random) -> Stream:
    facts = [f"volume(b{n}, {random.randint(1, 9)}); density(b{n}, 0.5); end_table(t{n})" for n in range(GOALS)]
    return STACKING + "\n".join(facts), [link("safe_to_stack", f"b{n}", f"t{n}") for n in range(GOALS)]


def routes(random: Random) -> Stream:
    """Pairs of places in a sparse random network: some far apart, some with no way between."""
    rules = "rule route(?x, ?y) if road(?x, ?y)\nrule route(?x, ?z) if road(?x, ?y), route(?y, ?z)\n"
    roads = [f"road(p{random.randrange(300)}, p{random.randrange(300)})" for _ in range(450)]
    pairs = [divmod(pair, 300) for pair in random.sample(range(300 * 300), GOALS)]
    return rules + "\n".join(roads), [link("route", f"p{a}", f"p{b}") for a, b in pairs]


STREAMS: dict[str, Callable[[Random], Stream]] = {
    "related: algebra, 5 shapes": lambda random: algebra(random, 5),
    "related: diagnosis, 5 faults": lambda random: diagnosis(random, 5),
    "related: diagnosis, 20 faults": lambda random: diagnosis(random, 20),
    "related: forks, 4 patterns": forks,
    "related: safe to stack": stacking,
    "unrelated: algebra, all shapes": lambda random: algebra(random, GOALS),
    "unrelated: diagnosis, all faults": lambda random: diagnosis(random, 256),
    "unrelated: routes": routes,
}


def compare(name: str, text: str, goals: list[Condition]) -> None:
    background = parse(text).background
    plain, chunking, tabling = Solver(background, chunking=False), Solver(background), Prover(Theory(background))
    expected, plain_seconds = timed(lambda: [plain.prove(goal) is not None for goal in goals])
    found, seconds = timed(lambda: [chunking.prove(goal) is not None for goal in goals])
    assert found == expected
    for goal in goals:
        tabling.solve([goal], first=True)
    counts = f"{plain.inferences:,}", f"{chunking.inferences:,}", f"{chunking.inferences / plain.inferences:.3f}"
    print_row(name, *counts, f"{plain_seconds:.2f}", f"{seconds:.2f}", len(chunking.chunks), f"{tabling.inferences:,}")


def main() -> None:
    print_heading("Goals", "Inferences", "With chunks", "Ratio", "Seconds", "With chunks", "Chunks", "With tables kept")
    for name, stream in STREAMS.items():
        compare(name, *stream(Random(0)))


if __name__ == "__main__":
    main()
