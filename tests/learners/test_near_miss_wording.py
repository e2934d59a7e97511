"""Winston's definition says what the examples show: no more, no less, and in the shortest words at hand."""

from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.near_miss.gaps import midpoint
from conceptlearn.learners.near_miss.search import searched_blocks
from conceptlearn.learners.near_miss.winston import revised
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.verdicts import answers, predictions
from conceptlearn.search.budget import Budget
from conceptlearn.search.training_set import TrainingSet

LESSONS = Path(__file__).parents[1] / "faults" / "lessons"


def searched(data):
    labelled = [example for example in data if example.label is not None]
    return searched_blocks("c", TrainingSet(labelled, data.background), Budget())


def stepped(data):
    """The blocks and the steps of Winston's procedure, with no search after it."""
    labelled, blocks, steps = [example for example in data if example.label is not None], [], []
    for seen, example in enumerate(labelled, 1):
        if not Blocks("c", blocks).is_consistent_with(example, data.background):
            training = TrainingSet(labelled[:seen], data.background)
            blocks, more = revised("c", blocks, example, training, Budget(), keep_musts=False)
            steps += more
    return blocks, steps


def lines(text):
    (block,) = searched(cl.parse(text))
    return [line.strip() for line in str(block).splitlines()[1:-1]]


def verdicts(blocks, data):
    """`yes` or `no` for each question, or else the guess with a question mark."""
    index = indexed([example for example in data if example.label is None], data.background)
    return [
        ("yes" if guess else "no") + ("?" if maybe else "")
        for guess, maybe in zip(predictions(index, blocks), answers(index, blocks)[1], strict=True)
    ]


def lesson(shape, positives, negatives, questions=()):
    labelled = ("positive", positives), ("negative", negatives), ("ask", questions)
    return "\n".join(f"{label} c {shape.replace('$', str(value))}" for label, values in labelled for value in values)


def test_a_bound_is_a_must_only_as_far_as_a_negative_shows():
    assert lines(lesson("[width = $]", [70, 120], [30])) == [
        "must [width > 30]",
        "usually [width >= 50] else guess no",
        "usually [width in 70..120]",
    ]


@pytest.mark.parametrize("shape", ["[w = $]", "{ a: slab [w = $] }"])
@pytest.mark.parametrize("learn", [searched, lambda data: stepped(data)[0]])
@pytest.mark.parametrize(
    ("positives", "negative", "questions"),
    [
        ([70, 120], 30, [30, 31, 60, 100, 121]),
        (range(70, 121, 2), 30, [30, 60, 67, 100, 500]),
        ([70], 30, [30, 31, 60, 70, 71]),
        ([-7, -12], -3, [-3, -3.1, -6, -10, -13]),
        ([0.7, 1.2], 0.3, [0.3, 0.31, 0.6, 1, 1.21]),
        (
            ["2020-05-01", "2021-05-01"],
            "2019-03-04",
            ["2019-03-04", "2019-03-05", "2020-04-01", "2021-01-01", "2030-01-01"],
        ),
    ],
)
def test_the_gap_and_the_open_side_are_maybe(shape, learn, positives, negative, questions):
    data = cl.parse(lesson(shape, positives, [negative], questions))
    assert verdicts(learn(data), data) == ["no", "no?", "yes?", "yes", "yes?"]


@settings(max_examples=30)
@given(st.lists(st.integers(0, 40), min_size=3, max_size=14, unique=True), st.data())
def test_only_what_lies_beyond_a_negative_is_a_firm_no(values, draw):
    values.sort()
    start = draw.draw(st.integers(0, len(values) - 2))
    end = draw.draw(st.integers(start + 1, len(values) - (start == 0)))
    below, positives, above = values[:start], values[start:end], values[end:]
    data = cl.parse(lesson("[w = $]", positives, below + above, questions := range(-2, 43)))
    said = verdicts(searched(data), data)
    assert [it == "no" for it in said] == [not max(below, default=-9) < w < min(above, default=99) for w in questions]
    assert [it == "yes" for it in said] == [positives[0] <= w <= positives[-1] for w in questions]


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9))
def test_a_midpoint_is_near_the_middle(low, gap):
    assert abs(midpoint(low, low + gap) - (low + gap / 2)) <= gap / 7


def test_a_nearer_negative_moves_the_bound_in_one_step():
    _, steps = stepped(cl.parse(lesson("[w = $]", [70], [30, 60])))
    assert [str(step) for step in steps[1:]] == ["require-link: must [w > 30]", "require-link: must [w > 60]"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (lesson("[w = $]", [4], [3]), ["must [w > 3]", "usually [w = 4]"]),
        (lesson("[w = $]", [4], [3, 5]), ["must [w = 4]"]),
        ("attribute w: 0..10\n" + lesson("[w = $]", [4, 10], [3]), ["must [w >= 4]"]),
        ("attribute w: 1, 2, 3\n" + lesson("[w = $]", [2], [1]), ["must [w = 2]"]),
        (lesson("[w = $]", [2, 4], ["none"]), ["must not [w = none]", "usually [w in 2..4]"]),
        (
            "positive c [w = 70, h = 9]; negative c [w = 30, h = 1]",
            [
                "must one of { [h > 1]; [w > 30] }",
                "usually one of { [h >= 5]; [w >= 50] } else guess no",
                "usually [h = 9, w = 70]",
            ],
        ),
    ],
)
def test_bounds_in_small_lessons(text, expected):
    assert lines(text) == expected


def test_a_negative_without_the_attribute_supports_no_bound():
    data = cl.parse(lesson("{ a: cup $ }", ["[h = 2]", "[h = 4]"], [""], ["", "[h = 3]", "[h = 9]"]))
    assert verdicts(searched(data), data) == ["no", "yes", "yes?"]


@pytest.mark.parametrize("part", ["p{0}: leg", "on(top, p{0})"])
@pytest.mark.parametrize(("positive", "negative", "questions"), [(7, 2, [2, 3, 6, 7]), (2, 8, [8, 7, 3, 2])])
def test_a_count_has_a_gap_too(part, positive, negative, questions):
    def scenes(*counts):
        return ["; ".join(part.format(at) for at in range(count)) for count in counts]

    data = cl.parse(lesson("{ top: slab; $ }", scenes(positive), scenes(negative), scenes(*questions)))
    assert verdicts(searched(data), data) == ["no", "no?", "yes?", "yes"]


def test_a_table_has_a_wide_top_three_legs_and_no_backrest():
    text = (LESSONS / "table.concept").read_text(encoding="utf-8")
    assert [line for line in lines(text) if line.startswith("must")] == [
        *(f"must supports(?l{n}, ?top)" for n in (1, 2, 3)),
        "must not { attached(?other, ?top); ?other: backrest }",
        "must ?top [width > 30]",
    ]
    data = cl.parse(f"{text}\nask table like kitchen {{ d: drawer; attached(d, top) }}")
    assert verdicts(searched(data), data) == verdicts(stepped(data)[0], data) == ["yes?"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("attribute n: 1..3\n" + lesson("[k = x, n = $]", [1, 3], []), ["usually [k = x]"]),
        (lesson("[k = x, new = $]", ["yes", "no"], []), ["usually [k = x]"]),
        (lesson("[k = x, owner = $]", ["ann", "bob", "cy"], []), ["usually [k = x]"]),
        ("kind thing: cup, pot, pan\n" + lesson("{ on(a, b); a: $; b: pan }", ["cup", "pot"], []), None),
        ("kind a: x, y, z; kind b: x, y\n" + lesson("{ o: $ }", ["x", "y"], ["z"]), ["must ?o: b"]),
    ],
)
def test_lines_that_say_nothing_are_left_out(text, expected):
    assert lines(text) == (expected or ["usually on(?a, ?b)", "usually ?b: pan"])


@pytest.mark.parametrize("seed", range(4))
def test_ten_positives_leave_no_line_that_is_luck(seed):
    random = Random(seed)

    def scene(link):
        things = (
            f"{it}: {random.choice('pqr')} [h = {random.randint(1, 9)}, k = {random.choice('xyz')}]" for it in "abd"
        )
        return "; ".join([*things, f"{link}(a, b)"])

    found = lines(lesson("{ $ }", [scene("on") for _ in range(10)], [scene("by") for _ in range(10)]))
    assert found == ["must on(?a, ?b)"]


def test_a_temple_is_two_columns_that_carry_a_roof():
    _, temple = cl.learn(cl.read(LESSONS / "layered.concept"), method="near-miss").blocks
    assert set(map(str, temple.marked(cl.Mark.MUST))) == {
        "carries(?s1, ?r)",
        "carries(?s2, ?r)",
        "?s1: column",
        "?s2: column",
    }
    assert "on(" not in str(temple)


PILLAR = """rule pillar(?x) if ?x: shaft, on(?x, ?b), ?b: base
positive c p { s: shaft; b: base [stone = marble]; r: roof; on(s, b); on(r, s) }; negative c like p { without b }
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PILLAR + "rule porch(?r) if on(?r, ?x), ?x: pillar", ["must ?r: porch", "usually ?r: roof"]),
        (
            "rule tall(?x) if ?x [h > 10]\n" + lesson("{ a [h = $] }", [12, 15], [5]),
            ["must ?a: tall", "usually ?a [h in 12..15]"],
        ),
    ],
)
def test_a_rule_takes_the_place_of_its_parts(text, expected):
    assert lines(text) == expected


def test_a_part_that_a_negative_needs_is_not_absorbed():
    assert any("must" in line and "marble" in line for line in lines(PILLAR + "negative c like p { b [stone = clay] }"))


def test_phishing_is_a_domain_that_differs_from_the_brands():
    data = cl.read(LESSONS / "phish.concept")
    (block,) = searched(data)
    assert ".com" not in str(block)
    assert verdicts([block], data) == ["yes", "no"]


@pytest.mark.parametrize(
    ("shape", "positives", "negatives", "questions"),
    [
        ("{{ a: hat [k = {}]; b: coat [k = {}] }}", "rr bb", "rg pb", "ww wr"),
        ("[billed = {}, shipped = {}]", "ur fc sb", "uu ff ss", "xy xx"),
        ("{{ a [weight = {}]; b [limit = {}]; on(a, b) }}", "13 68 45", "43 98 75", "01 21"),
    ],
)
def test_a_relation_is_preferred_to_constants(shape, positives, negatives, questions):
    data = cl.parse(
        lesson("$", *([shape.format(*it) for it in pairs.split()] for pairs in (positives, negatives, questions)))
    )
    assert verdicts(searched(data), data) == ["yes", "no"]


def test_one_constant_is_preferred_to_a_relation():
    text = lesson("{ $ }", ["a: hat [k = red]; b: coat [k = red]"], ["a: hat [k = red]; b: coat [k = blue]"])
    assert any(line.startswith("must ?b") and "k = red" in line for line in lines(text))


def test_a_list_of_the_positives_is_the_last_resort():
    things = ["cup [k = red]", "pot [k = red]", "pan [k = red]", "jug [k = blue]", "jug [k = pink]", "jug [k = grey]"]
    others = ["cup [k = blue]", "pot [k = pink]", "pan [k = grey]", "cup [k = grey]", "pan [k = blue]"]
    scenes = [f"[owner = o{at}] {{ a: {it} }}" for at, it in enumerate(things + others)]
    assert "owner" not in "".join(map(str, searched(cl.parse(lesson("$", scenes[:6], scenes[6:])))))
    assert lines(lesson("[owner = $]", "abd", "efgh")) == ["must [owner in a | b | d]"]


def test_the_step_says_when_a_generalization_is_left_out():
    blocks, steps = stepped(cl.parse(lesson("[k = x, owner = $]", ["ann", "bob", "cy"], [])))
    assert "owner" not in str(blocks[0])
    assert [str(step).endswith("too wide to be worth saying") for step in steps[1:]] == [False, True]


SIZES = "attribute size: xxs < xs < s < m < l < xl < xxl\n"


@pytest.mark.parametrize("shape", ["[size = $]", "{ a: box [size = $] }"])
@pytest.mark.parametrize("learn", [searched, lambda data: stepped(data)[0]])
def test_ordered_values_have_intervals_and_gaps(shape, learn):
    data = cl.parse(SIZES + lesson(shape, ["m", "xl"], ["xxs"], ["xxs", "xs", "s", "l", "xxl"]))
    assert verdicts(learn(data), data) == ["no", "no?", "yes?", "yes", "yes?"]


def test_close_interval_follows_a_declared_order():
    _, steps = stepped(cl.parse(SIZES + lesson("[size = $]", ["l", "s"], [])))
    assert str(steps[1]) == "close-interval: [size = l] becomes [size in s..l]"


def test_the_search_compares_ordered_values():
    sizes = ["xs", "s", "m", "l", "xl"]
    scenes = {(i, j): f"a [size = {sizes[i]}]; b [size = {sizes[j]}]; on(a, b)" for i in range(5) for j in range(5)}
    positives, negatives = ([it for (i, j), it in scenes.items() if (i < j) == label] for label in (True, False))
    questions = ["a [size = xxs]; b [size = xxl]; on(a, b)", "a [size = xxl]; b [size = xxl]; on(a, b)"]
    data = cl.parse(SIZES + lesson("{ $ }", positives, negatives, questions))
    assert verdicts(searched(data), data) == ["yes", "no"]


def test_a_hand_written_interval_gains_each_bound_once_with_its_guess():
    written = cl.load(cl.parse("concept c { usually [w in 70..80] }"))
    resumed = cl.learn(cl.parse(lesson("[w = $]", [75], [30, 60, 200])), resume=written)
    assert list(map(str, resumed.blocks[0].marked(cl.Mark.MUST))) == ["[w > 60]", "[w < 200]"]
    assert resumed.predict(cl.parse(lesson("[w = $]", [], [], [61, 69, 100, 190]))).tolist() == [
        False,
        True,
        True,
        False,
    ]


def test_many_positives_keep_the_guess_near_their_interval():
    data = cl.parse(lesson("[width = $]", range(50, 70, 2), [10, 200], [35, 49, 69, 120, 10]))
    assert verdicts(searched(data), data) == ["no?", "yes?", "yes?", "no?", "no"]


def test_values_that_only_one_way_of_lining_up_the_objects_gives_are_left_out():
    def hand(ranks, suits):
        cards = enumerate(zip(ranks, suits, strict=True))
        return "; ".join(f"c{at}: card [rank = {rank}, suit = {suit}]" for at, (rank, suit) in cards)

    deals = [(13, 2, 7, "hsdc"), (5, 8, 11, "hscd"), (2, 6, 14, "dcsh"), (10, 4, 12, "hdcs"), (8, 3, 14, "sdcc")]
    pairs = [hand((rank, rank, one, other), suits) for rank, one, other, suits in deals]
    others = [hand((rank, rank - 1, one, other), suits) for rank, one, other, suits in deals]
    found = lines(lesson("{ $ }", pairs, others))
    assert found[2:] == ["usually ?c0, ?c1, ?c2, ?c3: card"]
    assert found[:2] == ["must ?c0 [rank = ?x]", "must ?c1 [rank = ?x]"]


def test_a_range_is_kept_where_the_links_say_which_object_has_it():
    scene = "a: box [size = {}]; b: box [size = {}]; {}"
    positives = [scene.format(*sizes, "on(a, b)") for sizes in ((1, 8), (2, 9), (3, 7))]
    found = lines(lesson("{ $ }", positives, [scene.format(1, 8, "")]))
    assert "usually ?a: box [size in 1..3]" in found


@pytest.mark.parametrize(("sign", "known", "guess"), [(1, 38, True), (-1, 38, True), (1, 36, False)])
@pytest.mark.parametrize("readings", [(36.6,), (36.6, "?")])
def test_a_known_value_is_preferred_to_an_unknown_one_if_the_negatives_allow(sign, known, guess, readings):
    def patient(label, *temps):
        readings = (f"r{at}: reading [temp = {it if it == '?' else sign * it}]" for at, it in enumerate(temps))
        return f"{label} c {{ {'; '.join(readings)} }}\n"

    positives = patient("positive", 39, 37) + patient("positive", 40) + patient("positive", "?", known)
    model = cl.learn(cl.parse(positives + patient("negative", 37.5, 37) + patient("negative", *readings)))
    assert model.predict(cl.parse(patient("ask", known))).tolist() == [guess]
    assert model.classify(cl.parse(positives).examples[-1]).answer == ("yes" if guess else "maybe")


@pytest.mark.parametrize(
    ("ages", "is_shown"), [((30, 64, 18, 50), False), ((30, 30, 30), True), ((5, 8, 30, 90), True)]
)
def test_a_range_is_left_out_where_the_negatives_spread_over_it_too(ages, is_shown):
    positives = "".join(f"positive c [member = yes, age = {age}]\n" for age in (19, 45, 75))
    negatives = "".join(f"negative c [member = no, age = {age}]\n" for age in ages)
    [block] = searched(cl.parse(positives + negatives))
    assert ("age in 19..75" in str(block)) == is_shown
