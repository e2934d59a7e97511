"""Random inputs of each shape and any size, as the text of a file. The same size gives the same text."""

from collections.abc import Iterator
from itertools import pairwise
from math import exp
from random import Random

from benchmarks.planted import lesson

_COLOURS = "red", "green", "blue", "grey", "gold"


def scenes(count: int) -> str:
    """Small scenes of one planted concept."""
    return str(lesson(2000, count // 2, count - count // 2, clutter=3, unseen=2).train)


def crowds(objects: int) -> str:
    """Twenty sparse scenes of this many objects. In a positive, a lamp stands on a desk that is beside a door."""
    random, lines = Random(1), []
    for number in range(20):
        is_positive = number % 2 == 0
        lines.append(f"{'positive' if is_positive else 'negative'} study s{number} {{")
        for thing in range(objects):
            kind, colour = random.choice(["box", "chair", "desk", "shelf"]), random.choice(_COLOURS)
            lines += [f"o{thing}: {kind} [colour = {colour}]", f"beside(o{thing}, o{random.randrange(objects)})"]
        lines += ["a: lamp; b: desk; c: door; d: desk", "on(a, b)", f"beside({'b' if is_positive else 'd'}, c)", "}"]
    return "\n".join(lines)


def world(people: int) -> str:
    """One scene of this many people, and a tenth as many pairs of them: a grandmother and her grandchild, or not."""
    random = Random(2)
    is_woman = [random.random() < 0.5 for _ in range(people)]
    parent = {child: random.randrange(child) for child in range(1, people)}
    lines = [f"p{n}: {'woman' if is_woman[n] else 'man'}; knows(p{n}, p{random.randrange(people)})" for n in parent]
    lines += [f"parent(p{elder}, p{child})" for child, elder in parent.items()]
    for child in random.sample([child for child in parent if parent.get(parent[child])], max(8, people // 10)):
        elder = parent[parent[child]] if random.random() < 0.8 else parent[child]
        is_positive = is_woman[elder] and elder != parent[child]
        lines.append(f"{'positive' if is_positive else 'negative'} grandmother(p{elder}, p{child})")
    return "\n".join(lines)


def theory(cases: int) -> str:
    """Cases of a concept that its rules already define."""
    random = Random(3)
    lines = ["rule liftable(?x) if light(?x), part(?x, ?h), ?h: handle", "rule light(?x) if ?x [weight < 500]"]
    for number in range(cases):
        weight = random.randrange(600) if number else 100
        scene = f"it [weight = {weight}, colour = {random.choice(_COLOURS)}]; ear: handle; part(it, ear)"
        lines.append(f"{'positive' if weight < 500 else 'negative'} liftable(it) case{number} {{ {scene} }}")
    return "\n".join(lines)


def _table(rows: int, columns: int, classes: int = 0) -> str:
    """Half the columns are numbers. One conjunction gives the label, unless there are `classes`, each with its own."""
    random = Random(4)
    lines = [",".join([*(f"{'wn'[n % 2]}{n}" for n in range(columns)), "label"])]
    for _ in range(rows):
        cells = [random.randrange(1000) if n % 2 else random.choice(_COLOURS) for n in range(columns)]
        if classes:
            label = f"c{int(cells[1]) * (classes // 2) // 1000}{'ab'[cells[0] in _COLOURS[:2]]}"
        else:
            cells[0] = random.choice(_COLOURS[:2])
            label = "yes" if cells[0] == "red" and int(cells[1]) < 700 else "no"
        lines.append(",".join(map(str, [*cells, label])))
    return "\n".join(lines)


def long_table(rows: int) -> str:
    return _table(rows, 12)


def wide_table(columns: int) -> str:
    return _table(200, columns)


def many_classes(classes: int) -> str:
    return _table(30 * classes, 8, classes)


def measurements(rows: int) -> str:
    """A product of powers, with an error of 1% and an idle column."""
    random, lines = Random(5), ["mass,speed,idle,energy"]
    for _ in range(rows):
        mass, speed, idle = (exp(random.uniform(0, 3)) for _ in range(3))
        lines.append(f"{mass:.4f},{speed:.4f},{idle:.4f},{mass * speed**2 / 2 * random.gauss(1, 0.01):.4f}")
    return "\n".join(lines)


def _roads(places: int) -> Iterator[str]:
    for one, other in pairwise(range(places)):
        yield f"(road t{one} t{other}) (road t{other} t{one})"


def round_of_parcels(parcels: int) -> tuple[str, str]:
    """A problem of the bundled courier domain, on a street of four places, and its plan."""
    random = Random(6)
    trips = [random.sample(range(4), 2) for _ in range(parcels)]
    at, plan = 0, []
    for parcel, trip in enumerate(trips):
        for action, place in zip(("collect", "deliver"), trip, strict=True):
            way = range(at, place + 1) if at < place else range(at, place - 1, -1)
            plan += [*(f"(ride t{one} t{other})" for one, other in pairwise(way)), f"({action} x{parcel} t{place})"]
            at = place
    starts, ends = (" ".join(f"(at x{n} t{trip[end]})" for n, trip in enumerate(trips)) for end in (0, 1))
    objects = f"{' '.join(f'x{n}' for n in range(parcels))} - parcel t0 t1 t2 t3 - place"
    start = f"(courier-at t0) (bag-empty) {starts} {' '.join(_roads(4))}"
    problem = f"(define (problem round) (:domain courier) (:objects {objects}) (:init {start}) (:goal (and {ends})))"
    return problem, "\n".join(plan)


def wandering(steps: int) -> str:
    """A trace of the courier, who moves one parcel about that street at random."""
    random, at, parcel, lines = Random(7), 0, 0, []
    for _ in range(steps + 1):
        holds = "(carrying x)" if parcel is None else f"(at x t{parcel}) (bag-empty)"
        lines.append(f"(:state (courier-at t{at}) {holds} {' '.join(_roads(4))})")
        if parcel in (None, at) and random.random() < 0.5:
            lines.append(f"(:action ({'deliver' if parcel is None else 'collect'} x t{at}))")
            parcel = at if parcel is None else None
        else:
            to = random.choice([place for place in (at - 1, at + 1) if 0 <= place < 4])
            lines.append(f"(:action (ride t{at} t{to}))")
            at = to
    return "\n".join(["(:trajectory", *lines[:-1], ")"])
