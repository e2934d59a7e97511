"""The worked cases of Mitchell, Rich and Knight, Luger, Winston, Genesereth and Nilsson, and Haussler."""

import random
from dataclasses import replace
from itertools import product

import pytest

import conceptlearn as cl
from conceptlearn.core.description import Description

SPORT = (
    "sky: sunny, cloudy, rainy; air: warm, cold; humidity: normal, high; wind: strong, light; "
    "water: warm, cool; forecast: same, change"
)
CARS = (
    "origin: Japan, USA; maker: Honda, Toyota, Chrysler; colour: Blue, Green, Red, White; "
    "decade: 1970, 1980, 1990; type: Economy, Sports"
)
TOYS = "size: small, large; colour: red, white, blue; shape: ball, brick, cube"
MORE_TOYS = "size: small, medium, large; colour: red, blue, green; shape: ball, brick, cube"
MEALS = "place: Sams, Lobdell, Sarahs; meal: breakfast, lunch; day: Fri, Sat, Sun; cost: cheap, dear"
CARDS = "rank: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, J, Q, K; suit: clubs, spades, hearts, diamonds"
CARD_KINDS = (
    "kind numeral: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10; kind face: J, Q, K; "
    "kind black: clubs, spades; kind red: hearts, diamonds"
)

# Each line: the example, then S, G and the number of hypotheses after it.
CASES = {
    "sport": (SPORT, """
        + sunny warm normal strong warm same | sunny warm normal strong warm same | ? ? ? ? ? ? | 64
        + sunny warm high strong warm same | sunny warm ? strong warm same | ? ? ? ? ? ? | 32
        - rainy cold high strong warm change | sunny warm ? strong warm same | ? ? ? ? ? same, ? warm, sunny | 28
        + sunny warm high strong cool change | sunny warm ? strong | ? warm, sunny | 6"""),
    "cars": (CARS, """
  + Japan Honda Blue 1980 Economy | Japan Honda Blue 1980 Economy | ? | 32
  - Japan Toyota Green 1970 Sports | Japan Honda Blue 1980 Economy | ? ? ? 1980, ? ? ? ? Economy, ? ? Blue, ? Honda | 30
  + Japan Toyota Blue 1990 Economy | Japan ? Blue ? Economy | ? ? ? ? Economy, ? ? Blue | 6
  - USA Chrysler Red 1980 Economy | Japan ? Blue ? Economy | ? ? Blue, Japan ? ? ? Economy | 5
  + Japan Honda White 1980 Economy | Japan ? ? ? Economy | Japan ? ? ? Economy | 1
  + Japan Toyota Green 1980 Economy | Japan ? ? ? Economy | Japan ? ? ? Economy | 1"""),
    "red balls": (TOYS, """
        + small red ball | small red ball | ? | 8
        - small blue ball | small red ball | ? red | 4
        + large red ball | ? red ball | ? red | 2
        - large red cube | ? red ball | ? red ball | 1"""),
    "a negative first": (TOYS, """
        - small red brick | | ? ? ball, ? ? cube, ? blue, ? white, large | 41
        + large white ball | large white ball | ? ? ball, ? white, large | 7
        - large blue cube | large white ball | ? ? ball, ? white | 6
        + small blue ball | ? ? ball | ? ? ball | 1"""),
    "positives only": (TOYS, """
        + small red ball | small red ball | ? | 8
        + small white ball | small ? ball | ? | 4
        + large blue ball | ? ? ball | ? | 2"""),
    "balls": (MORE_TOYS, """
        + small red ball | small red ball | ? | 8
        - large green cube | small red ball | ? ? ball, ? red, small | 7
        - small blue brick | small red ball | ? ? ball, ? red | 6
        + small green ball | small ? ball | ? ? ball | 2
        + large red ball | ? ? ball | ? ? ball | 1"""),
    "two negatives first": ("size: big, small; colour: red, blue; shape: circle, triangle", """
        - big red circle | | ? ? triangle, ? blue, small | 20
        - small red triangle | | ? blue, big ? triangle, small ? circle | 14
        + small red circle | small red circle | small ? circle | 2
        - big blue circle | small red circle | small ? circle | 2
        + small blue circle | small ? circle | small ? circle | 1"""),
    "allergy": (MEALS, """
        + Sams breakfast Fri cheap | Sams breakfast Fri cheap | ? | 16
        - Lobdell lunch Fri dear | Sams breakfast Fri cheap | ? ? ? cheap, ? breakfast, Sams | 14
        + Sams lunch Sat cheap | Sams ? ? cheap | ? ? ? cheap, Sams | 3
        - Sarahs breakfast Sun cheap | Sams ? ? cheap | Sams | 2
        - Sams breakfast Sun dear | Sams ? ? cheap | Sams ? ? cheap | 1"""),
    "cards": (CARDS, """
        + 4 clubs | 4 clubs | ? | 9
        + 7 clubs | numeral clubs | ? | 6
        - 5 hearts | numeral clubs | ? black | 4
        + 2 spades | numeral black | ? black | 2
        - J spades | numeral black | numeral black | 1"""),
    "rectangles": ("x: 0..10; y: 0..10", """
        + 4 4 | 4 4 | ? | 1225
        + 5 3 | 4..5 3..4 | ? | 840
        + 6 5 | 4..6 3..5 | ? | 600
        - 1 3 | 4..6 3..5 | >=2 | 360
        - 2 6 | 4..6 3..5 | >=2 <=5, >=3 | 260
        - 5 1 | 4..6 3..5 | >=2 2..5, >=3 >=2 | 130
        - 5 8 | 4..6 3..5 | >=2 2..5, >=3 2..7 | 70
        - 9 4 | 4..6 3..5 | 2..8 2..5, 3..8 2..7 | 42"""),
    "Haussler": ("; ".join(f"{name}: T, F" for name in "abcdef"), """
        + T T T T T T | T T T T T T | ? | 64
        - F F T T T T | T T T T T T | ? T, T | 48
        - T T F F T T | T T T T T T | ? T ? T, ? T T, T ? ? T, T ? T | 36"""),
}  # fmt: skip


def header(attributes):
    kinds = [CARD_KINDS] * (attributes == CARDS)
    return "\n".join([*(f"attribute {attribute}" for attribute in attributes.split("; ")), *kinds])


def row(attributes, values):
    names = [attribute.split(":")[0] for attribute in attributes.split("; ")]
    signs = ("" if value[0] in "<>" else "in " if ".." in value else "= " for value in values.split())
    tests = zip(names, signs, values.split(), strict=False)
    return ", ".join(f"{name} {sign}{value}" for name, sign, value in tests if value != "?")


def example(attributes, text, name=""):
    label = {"+": "positive", "-": "negative", "?": "ask"}[text[0]]
    return cl.parse(f"{header(attributes)}\n{label} c {name} [{row(attributes, text[1:])}]").examples[0]


def described(texts):
    bodies = ("" if text in ("anything", "[]") else "; ".join(f"must {t}" for t in text.split("; ")) for text in texts)
    return {Description((), cl.parse(f"concept c {{ {body} }}").blocks[0].whole.conditions) for body in bodies}


def taught(name):
    attributes, table = CASES[name]
    lines = table.strip().splitlines()
    lesson = [example(attributes, line.strip().split("|")[0], f"e{at}") for at, line in enumerate(lines, 1)]
    return cl.learn(lesson, method="version-space")


@pytest.mark.parametrize("name", CASES)
def test_each_step_of_a_worked_case(name):
    attributes, table = CASES[name]
    model = cl.Model("version-space")
    for line in table.strip().splitlines():
        given, specific, general, count = (part.strip() for part in line.split("|"))
        model.observe(example(attributes, given))
        report = model.report()
        for side, members in ("specific", specific), ("general", general):
            expected = [f"[{row(attributes, member)}]" for member in members.split(", ") if member]
            assert described(report[side]) == described(expected), line
        assert (report["count"], report["converged"]) == (int(count), count == "1")


@pytest.mark.parametrize(
    ("values", "answer", "prediction", "tally"),
    [
        ("sunny warm normal strong cool change", "yes", True, "all 6 hypotheses"),
        ("rainy cold normal light warm same", "no", False, "none of the 6"),
        ("sunny warm normal light warm same", "maybe", False, "3 of the 6"),
        ("sunny cold normal strong warm same", "maybe", False, "2 of the 6"),
    ],
)
def test_the_votes_on_new_days(values, answer, prediction, tally):
    verdict = taught("sport").classify(example(SPORT, f"? {values}"))
    assert (verdict.answer, verdict.prediction) == (answer, prediction)
    assert tally in verdict.reason


def test_the_trace_gives_the_reason_for_each_removal():
    trace = cl.learn(taught("sport").examples, method="version-space", trace=True).trace
    assert "remove from G: anything covers this negative" in trace
    assert "remove from G: [forecast = same] does not cover this positive" in trace
    assert "drop-link: [humidity = normal] is dropped from S" in trace


def test_unordered_pairs():
    def pair(label, *objects):
        scene = "; ".join(
            f"{n} [size = {s}, colour = {c}, shape = {f}]" for n, (s, c, f) in zip("ab", objects, strict=True)
        )
        return cl.parse(f"{label} c {{ {scene} }}").examples[0]

    by_colour = "?a [colour = B, shape = C]; ?b [colour = R, shape = T]"
    steps = [
        (
            pair("positive", "LRT", "SBC"),
            ["?a [size = L, colour = R, shape = T]; ?b [size = S, colour = B, shape = C]"],
            ["anything"],
            64,
        ),
        (pair("positive", "LBC", "SRT"), [by_colour, "?a [size = L]; ?b [size = S]"], ["anything"], 19),
        (pair("negative", "LBT", "SBT"), [by_colour], ["?a [shape = C]", "?a [colour = R]"], 12),
    ]
    model = cl.Model("version-space")
    for scene, specific, general, count in steps:
        model.observe(scene)
        report = model.report()
        assert (described(report["specific"]), described(report["general"])) == (
            described(specific),
            described(general),
        )
        assert report["count"] == count


def test_a_scene_with_too_many_objects_names_the_limit():
    with pytest.raises(cl.InputError, match="at most 6 objects"):
        cl.learn(cl.parse("positive c { a, b, c, d, e, f, g: brick }"), method="version-space")


def test_g_is_never_listed():
    names = [f"a{i}" for i in range(200)]
    rows = [("positive", ()), *(("negative", (k, k + 100)) for k in range(100))]
    cells = lambda false: ", ".join(f"{n} = {'F' if at in false else 'T'}" for at, n in enumerate(names))  # noqa: E731
    model = cl.learn(
        cl.parse("\n".join(f"{label} c [{cells(false)}]" for label, false in rows)), method="version-space"
    )
    assert model.report()["count"] == 3**100
    assert model.report()["more_general"]
    assert "G: and more" in str(model)


@pytest.mark.parametrize("retracted", ["bad", "e5"])
def test_a_collapse_names_a_least_conflict_and_retracting_restores_the_space(retracted):
    model = taught("cars")
    with pytest.raises(cl.NoAnswer, match="--method rules") as raised:
        model.observe(example(CARS, "- Japan Honda Red 1990 Economy", "bad"))
    named = [e for e in model.examples if e.name in raised.value.examples]
    conflict = [*named, example(CARS, "- Japan Honda Red 1990 Economy", "bad")]
    assert len(conflict) == len(raised.value.examples)
    with pytest.raises(cl.NoAnswer):
        cl.learn(conflict, method="version-space")
    for left_out in conflict:
        assert cl.learn([e for e in conflict if e is not left_out], method="version-space").report()["count"]
    model.retract(retracted)
    assert model.report()["count"] == 1


@pytest.mark.parametrize("declared", [True, False])
def test_twenty_questions(declared):
    chance = random.Random(20)
    names = [f"a{i}" for i in range(20)]
    wanted = set(chance.sample(names, 7))
    head = "".join(f"attribute {name}: x, y, z\n" for name in names) if declared else ""
    model = cl.learn(cl.parse(f"{head}positive c [{', '.join(f'{n} = x' for n in names)}]"), method="version-space")
    for _ in range(20):
        question = model.suggest()
        model.observe(replace(question, label=all(args[1] == "x" for name, args in question.facts if name in wanted)))
    assert model.report()["converged"]
    assert model.suggest() is None


def test_a_question_that_was_asked_is_preferred_when_it_halves_the_space():
    asks = [
        example(SPORT, f"? sunny {air} normal {wind} warm same", f"{air}-{wind}")
        for air, wind in product(["cold", "warm"], ["strong", "light"])
    ]
    assert cl.learn([*taught("sport").examples, *asks], method="version-space").suggest().name == "warm-light"


def test_questions_about_a_number_bisect_it():
    model = cl.learn(cl.parse("attribute x: 0..1000; positive c [x = 500]"), method="version-space")
    asked = 0
    while question := model.suggest():
        model.observe(replace(question, label=123 <= question.facts[0].args[1] <= 777))
        asked += 1
    assert (model.report()["specific"], asked <= 20) == (["[x in 123..777]"], True)


def test_the_pac_bound():
    model = taught("sport")
    assert model.examples_needed(0.05) == 198
    assert model.error_bound() == 1
    assert cl.learn(cl.parse("positive c [x = 1]"), method="version-space").examples_needed(0.1) > 198


def test_a_saved_space_goes_on(tmp_path):
    taught("sport").save(tmp_path / "model.concept")
    model = cl.load(tmp_path / "model.concept")
    model.observe(example(SPORT, "- sunny cold normal strong warm same"))
    assert model.report()["count"] == 4


def test_a_scenes_reason_has_the_marks_of_the_definition():
    data = cl.parse("""
        positive pile { x: brick [colour = red]; y: brick; on(x, y) }
        negative pile { x: wedge [colour = blue]; y: brick; on(x, y) }
        ask pile { x: brick [colour = red]; y: wedge; on(x, y) }""")
    _, no, maybe = cl.learn(data, method="version-space").classify_all(data)
    assert (no.answer, maybe.answer) == ("no", "maybe")
    assert "`must one of { ?x: brick; ?x [colour = red] }` fails" in no.reason
    assert "no `must` is broken, but `usually ?y: brick` fails" in maybe.reason


def test_a_collapse_says_that_the_objects_between_the_arguments_are_out_of_reach():
    lesson = cl.parse("""
        parent(a, b); parent(b, c); parent(c, d)
        positive grandparent(a, c); positive grandparent(b, d); negative grandparent(a, d)""")
    with pytest.raises(cl.NoAnswer, match=r"object of the world that is not an argument.*--method rules"):
        cl.learn(lesson, method="version-space")
