"""How much of a renamed, damaged and diluted random structure an analogy maps right: `python -m benchmarks.analogy`"""

import argparse
import random
import time
from itertools import product
from statistics import mean, median

import conceptlearn as cl
from conceptlearn.core.terms import Compound, leaves, replaced, spell
from conceptlearn.discovery.analogy import find_analogy


def random_facts(rng, things, count, names, is_nested):
    """Two-place relations. If nested, a fifth compare functions' values, and a quarter join two earlier facts."""
    facts = {}
    while len(facts) < count:
        name, args, draw = f"r{rng.randrange(names)}", rng.sample(things, 2), rng.random()
        if is_nested and draw < 0.2:
            function = f"f{rng.randrange(4)}"
            name, args = "greater", [Compound(function, (arg,)) for arg in args]
        elif is_nested and draw < 0.45 and len(facts) > 1:
            name, args = rng.choice(["cause", "enables"]), rng.sample(list(facts), 2)
        facts[Compound(name, tuple(args))] = None
    return list(facts)


def planted(seed, names, is_nested, things=40, facts=190):
    """The base, the target, and the true partner of each thing that the target still mentions.

    The target loses a fifth of the facts, and gains half as many things again, in half as many facts again.
    Each of those facts is about a new thing, and most tie it to an old one.
    """
    rng = random.Random(seed)
    ours = [f"b{n}" for n in range(things)]
    theirs = [f"t{n}" for n in range(things + things // 2)]
    rng.shuffle(theirs)
    truth, others = dict(zip(ours, theirs, strict=False)), set(theirs[things:])
    base = random_facts(rng, ours, facts, names, is_nested)
    kept = rng.sample(base, facts * 4 // 5)
    noise = [f for f in random_facts(rng, theirs, 2 * facts, names, is_nested) if not others.isdisjoint(leaves(f))]
    target = [replaced(fact, truth) for fact in kept] + noise[: facts // 2]
    rng.shuffle(target)
    left = {leaf for fact in kept for leaf in leaves(fact)}
    texts = ["\n".join(map(spell, side)) for side in (base, target)]
    return *texts, {thing: partner for thing, partner in truth.items() if thing in left}


def measure(base, target, truth):
    start = time.process_time()
    found = find_analogy(cl.parse(base), cl.parse(target))
    right = mean(found.things.get(thing) == partner for thing, partner in truth.items())
    return right, time.process_time() - start, bool(found.notes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--structures", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--names", type=int, nargs="+", default=[1, 2, 5, 30])
    parser.add_argument("--things", type=int, default=40)
    parser.add_argument("--facts", type=int, default=190)
    parser.add_argument("--symmetric", action="store_true", help="take away the relations' directions")
    given = parser.parse_args()
    print("| Facts | Names | Mean right | Worst | At least 95% | Met the limit | Median CPU s | Most |")
    print("|---|---|---|---|---|---|---|---|")
    for is_nested, names in product([False, True], given.names):
        seeds = range(given.seed, given.seed + given.structures)
        cases = (planted(seed, names, is_nested, given.things, given.facts) for seed in seeds)
        declared = "".join(f"link r{n}: symmetric\n" for n in range(names) if given.symmetric)
        right, seconds, limited = zip(*(measure(declared + base, *rest) for base, *rest in cases), strict=True)
        print(
            f"| {'nested' if is_nested else 'flat'} | {names} | {mean(right):.1%} | {min(right):.1%} "
            f"| {sum(share >= 0.95 for share in right)} of {len(right)} | {sum(limited)} "
            f"| {median(seconds):.2f} | {max(seconds):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
