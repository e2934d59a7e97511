"""Counting and assembling on bits, each against the obvious way."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.definitions import Rule
from conceptlearn.learners.rules.beam_search import Beam, Shape
from conceptlearn.learners.rules.combine import Combiner
from conceptlearn.learners.rules.components import overlaps
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.table_refinement import table_components
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

SEEDS = st.integers(0, 10**6)
CELLS = {
    "shape": ["brick", "wedge", "ball", "block", "?"],
    "home": [*"abcdefgh"],
    "work": [*"abcdefg", "?"],
    "size": ["1", "2", "3.5", "4", "?"],
    "load": [str(n / 16) for n in range(80)],
    "born": ["2001-02-03", "2001-02-04", "1999-12-31"],
    "class": ["yes", "no"],
}


@pytest.fixture(scope="module")
def random_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "kinds.concept").write_text("kind block: brick, wedge\n")

    def made(seed):
        random = Random(seed)
        rows = [CELLS, *([random.choice(cells) for cells in CELLS.values()] for _ in range(90))]
        (folder / "rows.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        table = cl.read(folder / "kinds.concept", folder / "rows.csv").examples
        return table, table_components(table, table.outcome.codes.astype(int))

    return made


def assembler_of(table, parts):
    wanted = table.outcome.codes == 0
    classes = parts.packed(np.array([wanted, ~wanted, wanted & ~wanted]))
    return Combiner(parts, Scorer(int(wanted.sum()), int((~wanted).sum()), 0).trusting(), classes, Shape())


@pytest.mark.parametrize(("words", "columns"), [(0, 3), (3, 5), (40, 700), (1100, 60)])
def test_overlaps_count_shared_bits(words, columns):
    random = np.random.default_rng(0)
    lines, covers = (random.integers(0, 2**64, shape, np.uint64) for shape in [(3, words), (words, columns)])
    lines[0, ::2], lines[1], covers[:, 0] = 0, 2**64 - 1, 2**64 - 1
    whole = [int.from_bytes(column.tobytes(), "little") for column in covers.T]
    expected = [[(int.from_bytes(line.tobytes(), "little") & one).bit_count() for one in whole] for line in lines]
    assert overlaps(lines, covers).tolist() == expected


@settings(max_examples=3, deadline=None)
@given(SEEDS)
def test_a_tables_parts_cover_what_their_conditions_do(random_table, seed):
    table, parts = random_table(seed)
    index = Index(table, table.background)
    for number in range(len(parts)):
        rule = Rule("", (), parts[number].conditions)
        assert np.array_equal(parts.unpacked(parts.lines[number]), cover(index, rule.description)), str(rule)


@settings(max_examples=5, deadline=None)
@given(SEEDS)
def test_searches_in_step_find_what_each_would_alone(random_table, seed):
    table, parts = random_table(seed)
    assembler = assembler_of(table, parts)
    within = parts.packed(np.random.default_rng(seed).random((3, len(table))) < 0.7)

    def found(lines):
        return set(Beam(parts, assembler.scorer, Shape(), assembler.classes[:2], lines).rules)

    assert found(within) == set().union(*(found(line[None]) for line in within)) != set()


@settings(max_examples=3, deadline=None)
@given(SEEDS)
def test_no_one_change_improves_an_improved_program(random_table, seed):
    assembler = assembler_of(*random_table(seed))
    best = assembler.sequential_covering(2, lambda: True)
    assert best.bits == pytest.approx(assembler.program(best.bodies).bits)
    for at in range(len(best.bodies) + 1):
        rest = best.bodies[:at] + best.bodies[at + 1 :]
        rivals = [rest, *((*rest, body) for body in assembler.pool)]
        assert min(map(assembler.program, rivals)).bits > best.bits - 1e-5
