import json
import re
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.decision import Case, Decision, Leaf


@pytest.fixture
def arch():
    return cl.read("examples/arch.concept")


def test_marks_differ_by_line_and_label():
    dot = cl.draw(cl.parse("concept c { must on(?a, ?b); must not near(?a, ?b); usually by(?a, ?b) }")).dot
    styles = dict(re.findall(r'-> .*style="(\w+)".*>([a-z ]+)<br', dot))
    assert styles == {"solid": "must on", "dotted": "must not near", "dashed": "usually by"}


def test_a_quantifier_is_written_out_and_a_chain_is_an_arrow(texts):
    line = "every ?t: triangle { inside(?t, ?c); ?c: circle [colour = red, size > 3]; not touches(?t, ?c) }"
    data = cl.parse(f"concept c {{ must on+(?a, ?b); must {line} }}; ask c {{ on(a, b); t: triangle }}")
    seen = texts(cl.draw(data.blocks[0]).svg)
    assert "must on+" in seen and f"must {line}" in " ".join(seen)
    assert "✗ not met: every" in " ".join(texts(cl.draw(data.examples[0], model=cl.load(data)).svg))


def test_a_lesson_shows_every_example_and_every_link(arch, texts):
    seen = texts(cl.draw(arch).svg)
    assert set(arch.names) <= set(seen)
    assert (seen.count("supports"), seen.count("touches")) == (8, 1)


@pytest.mark.parametrize(
    ("at", "marks"),
    [(0, []), (1, ["✗ missing: supports"] * 2), (2, ["✗ forbidden: touches"]), (4, ["✗ missing: block"])],
)
def test_a_verdict_marks_the_parts_and_what_fails(arch, texts, at, marks):
    seen = texts(cl.draw(arch.examples[at], model=cl.learn(arch)).svg)
    assert [text for text in seen if text.startswith("✗")] == marks
    assert "?top = top" in seen


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("rules", "size"),
        ("tree", "predict ripe"),
        ("forest", "tree 1 of"),
        ("perceptron", "times size"),
        ("nearest", "examples kept"),
        ("near-miss", "concept ripe"),
    ],
)
def test_each_kind_of_model(method, words, texts):
    data = cl.read("fruit.csv")
    model = cl.learn(data, method=method)
    assert words in " ".join(texts(cl.draw(model).svg))
    assert sum(text.startswith("→") for text in texts(cl.draw(data, model=model).svg)) == 40


def test_the_version_space(texts):
    seen = texts(cl.draw(cl.read("examples/enjoy-sport.concept"), view="space").svg)
    assert {"[air = warm]", "[sky = sunny]", "S: most specific", "6 hypotheses from G to S"} <= set(seen)


@pytest.mark.parametrize(("declared", "frontier"), [("", ["c(x)", "d(x)"]), ("operational b, d", ["b(x)", "d(x)"])])
def test_the_frontier_of_a_proof(declared, frontier):
    data = cl.parse(f"rule a(?x) if b(?x), d(?x)\nrule b(?x) if c(?x)\nc(x); d(x)\n{declared}")
    assert sorted(re.findall(r"<b>(\w\(x\)).*peripheries", cl.draw(data, goal="a(x)").dot)) == frontier


def test_the_parts_of_things(arch, texts):
    cup = cl.read("examples/cup.concept")
    things = {"must supports": cl.learn(arch).blocks[0], "rule cup(?x) if": cup.background.rules[0]}
    things |= {"wedge": arch.vocabulary, "stable(mug)": cl.query(cup, "cup(mug)").why(0)[0]}
    things |= {"An empty model": cl.Model(), "The world": cl.parse("between(a, b, c); raining()")}
    for words, thing in things.items():
        assert words in texts(cl.draw(thing).svg)


def test_large_things_are_summarized(texts):
    scene = "; ".join(f"o{n}: brick; on(o{n}, o{n // 3})" for n in range(200))
    kinds = "\n".join(f"kind k{n // 5}: k{n + 1}" for n in range(4999))
    [block] = cl.parse("concept c { must [a = 1] }").blocks
    cases = Leaf("yes", 1, 1)
    for _ in range(10):
        cases = (Case(block.whole.conditions, cases), Case((), cases))
    things = {"of 200 objects": cl.parse(f"positive pile {{ {scene} }}"), "of 5,000 kinds": cl.parse(kinds)}
    things |= {"1,024 leaves": Decision("c", cases), "32 of 99 examples": cl.parse("ask c { a: brick }\n" * 99)}
    for words, thing in things.items():
        seen = texts(cl.draw(thing).svg)
        assert words in " ".join(seen)
        assert len(seen) < 150


def lesson_of(name):
    name = json.dumps(name)
    return cl.parse(f"kind top: {name}\npositive {name} {name} {{ {name}: {name} [a = {name}]; {name}({name}, b) }}")


@pytest.mark.parametrize(
    ("name", "shown"),
    [(name, name) for name in ['<b>&"', "\\", "a\\", "\\N", "\\G\\l", "[red]", "&lt;", "]]>", "-->", "{a|b}", "'", "é"]]
    + [("a\nb", "a\\nb"), ("\x00\x1b[31m", "\\x00\\x1b[31m"), ("\u202e", "\\u202e")],
)
def test_names_stay_text(name, shown, texts):
    data = lesson_of(name)
    assert texts(cl.draw(data).svg).count(shown) == 4  # the example, the object, its kind and the link
    assert shown in texts(cl.draw(data.vocabulary).svg)
    assert f"usually {shown}" in texts(cl.draw(data, view="steps").svg)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("<>&\"'\\/;#[]{}Nlb \n\t\x01\ufffe", min_size=1, max_size=60))
def test_no_name_changes_what_is_drawn(texts, name):
    def shapes(name):
        elements = ElementTree.fromstring(cl.draw(lesson_of(name)).svg).iter()
        return [(node.tag, node.get("class")) for node in elements if not node.tag.endswith("text")]

    assert shapes("x" + name) == shapes("x")


def test_a_model_draws_itself(arch, texts):
    assert "must not touches" in texts(cl.learn(arch)._repr_mimebundle_(include=None)["image/svg+xml"])


def test_without_the_extra(arch, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    model = cl.learn(arch)
    assert model._repr_mimebundle_() == {"text/plain": str(model)}
    assert cl.draw(model).dot.startswith("digraph")
    with pytest.raises(cl.InputError, match=r"conceptlearn\[pictures\]"):
        cl.draw(model).save("arch.png")


def test_wrong_calls(arch):
    calls = [("text", {}), (arch, {"view": "side"}), (arch.vocabulary, {"goal": "a(b)"}), (cl.parse(""), {})]
    calls += [(cl.learn(arch), {"view": "space"}), (cl.evaluate(cl.read("fruit.csv"), method="tree"), {})]
    for thing, options in calls:
        with pytest.raises(cl.InputError):
            cl.draw(thing, **options)
