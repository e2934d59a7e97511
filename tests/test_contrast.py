"""The positives of a rival concept serve as negatives, but only where that is what a person would mean."""

import pytest

import conceptlearn as cl
from conceptlearn.learners.near_miss.learner import NearMiss

TABLES = "positive table p1 { x: slab [w = 100] }; positive table p2 { x: slab [w = 120] }\n"
STOOLS = "positive stool s1 { x: slab [w = 30] }; positive stool s2 { x: slab [w = 35] }\n"
LESSON = TABLES + STOOLS
NOTE = "table has no negatives, so the positives of stool serve as its negatives."


def learned(text, **options):
    return cl.learn(cl.parse(text), **options)


def says(model, concept, scene):
    return bool(model.predict(cl.parse(f"ask {concept} {{ {scene} }}"))[0])


def borrows(model, concept):
    return any(note.startswith(f"{concept} has no negatives") for note in model.notes)


def blocks(model, concept):
    return [block for block in model.blocks if block.concept == concept]


@pytest.mark.parametrize("options", [{}, {"trace": True}, {"time_limit": 60}])
def test_tables_and_stools_are_evidence_against_each_other(options):
    model = learned(LESSON, **options)
    assert [says(model, "table", f"x: slab [w = {w}]") for w in (32, 110)] == [False, True]
    assert [says(model, "stool", f"x: slab [w = {w}]") for w in (32, 110)] == [True, False]
    assert sum(note.startswith(NOTE) for note in model.notes) == 1


def test_borrowed_negatives_are_not_the_users_examples():
    model = learned(LESSON)
    assert model.score(cl.parse(LESSON)) == (4, 0)
    assert [example.label for example in model.examples] == [True] * 4


def test_a_target_borrows_from_the_concepts_that_are_passed_over():
    model = learned(LESSON, target="table")
    assert model.concepts == ["table"] and model.blocks == blocks(learned(LESSON), "table")


def test_kinds_under_one_kind_are_the_same_vocabulary():
    text = "positive a { x: brick }; positive b { x: wedge }"
    assert not borrows(learned(text), "a")
    assert not says(learned(f"kind block: brick, wedge; {text}"), "a", "x: wedge")


def test_concepts_with_arguments_borrow_too():
    model = learned(LESSON.replace("table", "table(x)").replace("stool", "stool(x)"))
    assert not says(model, "table(y)", "y: slab [w = 32]") and says(model, "stool(y)", "y: slab [w = 32]")


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (TABLES + "negative table { x: ball [w = 100] }\n", STOOLS),
        (TABLES, STOOLS + "positive stool { y: slab [w = 100] }"),
        (TABLES, STOOLS + "positive stool { x: slab [w = 110] }"),
        (TABLES, STOOLS + "positive stool { x: slab [w = 30]; y: slab [w = 120] }"),
        (TABLES, STOOLS + "positive stool { x: slab [w = ?] }"),
        (TABLES, STOOLS.replace("stool", "stool(x)")),
        (TABLES, "positive hand { c: card [rank = 2] }; positive hand { c: card [rank = 3] }"),
        (TABLES + "kind table: stool\n", STOOLS),
        (TABLES + "kind stool: table\n", STOOLS),
    ],
    ids=["own-negative", "both", "overlap", "contains", "unknown", "arguments", "words", "above", "below"],
)
def test_nothing_is_borrowed(own, other):
    model = learned(own + other)
    assert not borrows(model, "table")
    assert blocks(model, "table") == learned(own).blocks


def test_the_narrower_of_two_nested_concepts_borrows_and_the_wider_does_not():
    model = learned(
        "positive column { s: shaft; c: cap; on(c, s) }\npositive temple { s, t: shaft; c, d: cap; on(c, s); on(d, t) }"
    )
    assert not borrows(model, "column")
    assert says(model, "column", "s, t: shaft; c, d: cap; on(c, s); on(d, t)")
    assert not says(model, "temple", "s: shaft; c: cap; on(c, s)")


def test_a_concept_that_is_learned_alone_beside_a_rival_has_a_note():
    model = learned(
        "positive column { s: shaft; c: cap; on(c, s) }\n"
        "positive temple { s, t: shaft; c: cap; r: roof; on(c, s); on(r, c); on(r, t) }"
    )
    assert says(model, "column", "s, t: shaft; c: cap; r: roof; on(c, s); on(r, c); on(r, t)")
    assert any(it.startswith("column is learned from its own positives alone, since") for it in model.notes)


def test_a_tricycle_is_not_a_bicycle():
    def cycle(wheels, colour):
        parts = "".join(f"w{at}: wheel; fixed(w{at}, f); " for at in range(wheels))
        return f"{parts}f: frame [colour = {colour}]; s: saddle; fixed(s, f)"

    sorts = [("bicycle", 2, "red"), ("bicycle", 2, "blue"), ("tricycle", 3, "red"), ("tricycle", 3, "green")]
    model = learned("\n".join(f"positive {concept} {{ {cycle(*rest)} }}" for concept, *rest in sorts))
    assert borrows(model, "bicycle") and borrows(model, "tricycle")
    assert [says(model, "bicycle", cycle(wheels, "black")) for wheels in (2, 3)] == [True, False]


def test_a_pair_does_not_borrow_from_a_full_house_of_other_ranks():
    def hands(concept, *ranks):
        cards = ("; ".join(f"c{at}: card [rank = {rank}]" for at, rank in enumerate(hand)) for hand in ranks)
        return "".join(f"positive {concept} {{ {hand} }}\n" for hand in cards)

    pairs = hands("pair", (2, 2, 5, 7, 12), (4, 4, 3, 8, 9), (3, 3, 6, 10, 13))
    model = learned(pairs + hands("full_house", (9, 9, 9, 11, 11), (12, 12, 12, 6, 6)))
    assert not borrows(model, "pair") and blocks(model, "pair") == learned(pairs).blocks


def test_a_stool_with_fewer_legs_is_told_from_a_table_by_its_width():
    def scene(width, legs):
        return f"top: slab [w = {width}]; " + "; ".join(f"l{at}: leg [w = 4]; on(top, l{at})" for at in range(legs))

    sorts = [("table", 100, 4), ("table", 120, 4), ("stool", 30, 3), ("stool", 35, 3)]
    model = learned("\n".join(f"positive {concept} {{ {scene(*rest)} }}" for concept, *rest in sorts))
    assert not says(model, "stool", scene(110, 4)) and not says(model, "table", scene(32, 3))


def test_rivals_that_lie_on_every_side_are_not_worth_alternatives():
    own = "positive a { x: slab [w = 1, h = 1] }; positive a { x: rod [w = 9, h = 9] }\n"
    model = learned(own + "positive b { x: slab [w = 9, h = 9] }; positive b { x: rod [w = 1, h = 1] }")
    assert blocks(model, "a") == learned(own).blocks


def test_a_failed_lesson_lends_nothing():
    model = learned(TABLES)
    with pytest.raises(cl.NoAnswer):
        model.learn(cl.parse(STOOLS + "negative stool { x: slab [w = 30] }"))
    model.observe(cl.parse("positive table { x: slab [w = 110] }").examples[0])
    assert model.blocks == learned(TABLES + "positive table { x: slab [w = 110] }").blocks


def test_borrowing_never_gives_a_list_of_the_positives():
    own = "; ".join(f"positive a {{ x: person [name = {name}] }}" for name in ("ann", "bob", "cy", "dee"))
    other = "; ".join(f"positive b {{ x: person [name = {name}] }}" for name in ("eve", "flo", "gus", "hal"))
    model = learned(f"{own}; {other}")
    assert blocks(model, "a") == learned(own).blocks and not borrows(model, "a")


def test_borrowing_never_gives_an_error(monkeypatch):
    fit = NearMiss.fit

    def failing(self, task, budget):
        if not all(example.label for example in task.examples):
            raise cl.NoAnswer("nothing fits")
        return fit(self, task, budget)

    monkeypatch.setattr(NearMiss, "fit", failing)
    model = learned(LESSON)
    assert blocks(model, "table") == learned(TABLES).blocks
    assert any(note.startswith("No short definition tells table from stool") for note in model.notes)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 0, 3, 1), (3, 2, 1, 0)])
def test_observing_gives_what_the_whole_file_does(order):
    model, examples = cl.Model(), cl.parse(LESSON).examples
    for at in order:
        model.observe(examples[at])
        str(model)
    assert set(model.blocks) == set(learned(LESSON).blocks)


def test_resuming_a_saved_model_gives_what_the_whole_file_does(tmp_path):
    learned(TABLES).save(file := tmp_path / "model.concept")
    model = learned(STOOLS, resume=file)
    assert model.blocks == learned(LESSON).blocks and borrows(model, "table")
    model.save(file)
    assert "negative" not in file.read_text() and cl.load(file).blocks == model.blocks
    for more in "positive stool { x: slab [w = 50] }", "positive table { x: slab [w = 32] }":
        assert learned(more, resume=file).blocks == learned(LESSON + more).blocks


def test_a_negative_of_its_own_ends_the_borrowing():
    model, negative = learned(LESSON), "negative table n { x: ball [w = 100] }"
    model.observe(cl.parse(negative).examples[0])
    assert model.blocks == learned(LESSON + negative).blocks
    model.retract("n")
    assert model.blocks == learned(LESSON).blocks


def test_retracting_and_relabelling_reach_the_borrower(tmp_path):
    learned(LESSON).save(file := tmp_path / "model.concept")
    model = cl.load(file)
    model.relabel("s1", False)
    assert model.blocks == learned(LESSON.replace("positive stool s1", "negative stool s1")).blocks
    model.retract("s2")
    assert blocks(model, "table") == learned(TABLES).blocks
