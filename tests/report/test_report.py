import re
from html import unescape

import pytest

import conceptlearn as cl
from benchmarks.planted import lesson
from conceptlearn.views.report import gallery, lesson_replay
from conceptlearn.views.report.scores import MAX_MISTAKES, scores_of
from tests.report.lessons import bundled, hostile, noisy_table


def texts(html, name):
    return [unescape(text).strip() for text in re.findall(rf"<{name}(?: [^>]*)?>([^<]*)<", html)]


def replay(data, **options):
    [concept] = cl.learn(data, **options).definitions.learned.values()
    return lesson_replay.replayed(concept, concept.task.examples, is_fitted=True)


def test_the_arch_has_its_operators_and_its_differences_marked():
    data = bundled("arch")
    html = cl.report_of(data)
    assert {"start", "require-link", "forbid-link", "climb-tree"} <= set(texts(html, 'dt class="operator"'))
    assert any(text.startswith("touches(") for text in texts(html, "mark"))
    assert any(text.startswith("must not touches(") for text in texts(html, "ins"))
    assert str(cl.learn(data)) in texts(html, "pre")
    assert html == cl.report_of(data)


@pytest.mark.parametrize(
    ("name", "method", "operator"),
    [
        ("enjoy-sport", "version-space", "drop-link"),
        ("arch", "current-best", "add-alternative"),
        ("cup", None, "explain"),
    ],
)
def test_other_methods_tell_their_lessons(name, method, operator):
    html = cl.report_of(data := bundled(name), method=method)
    assert operator in texts(html, 'dt class="operator"')
    assert html.count('class="turn') == sum(example.label is not None for example in data)


@pytest.mark.parametrize("seed", range(2))
def test_matching_ahead_takes_the_steps_that_observe_takes(seed, monkeypatch):
    monkeypatch.setattr(lesson_replay, "_AHEAD", 4)
    data, model = lesson(seed, 15, 15, unseen=0).train, cl.Model("near-miss")
    expected = [[(step.operator, step.condition) for step in model.observe(example)] for example in data]
    assert [[(step.operator, step.condition) for step in turn.steps] for turn in replay(data).turns] == expected


def test_a_costly_replay_skips_to_the_settled_model_and_says_so(monkeypatch):
    monkeypatch.setattr(lesson_replay, "MAX_CHANGES", 2)
    turns = replay(data := bundled("arch")).turns
    assert turns[2].steps[0].operator == "settle"
    assert turns[-1].after.text == str(cl.learn(data)).split("\n\n")[0]
    assert "after number 2 are taken together" in cl.report_of(data)


def test_a_long_lesson_is_cut_and_says_so(monkeypatch):
    monkeypatch.setattr(lesson_replay, "MAX_EXAMPLES", 2)
    html = cl.report_of(bundled("arch"))
    assert html.count('class="turn') == 2
    assert "the first 2 of the lesson's" in html


@pytest.mark.parametrize("method", [None, "version-space", "current-best"])
def test_a_contradiction_ends_the_lesson(method):
    data = cl.parse("positive c one [a = x]; negative c two [a = y]; negative c three [a = x]; negative c [a = z]")
    html = cl.report_of(data, method=method)
    assert "Nothing fits" in texts(html, "h2")
    assert html.count('class="turn') == 3
    assert texts(html, 'dt class="refusal"') == ["nothing fits"]


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_the_rules_counts_add_up_to_the_score(method, tmp_path):
    model = cl.learn(data := noisy_table(tmp_path), method=method)
    scores = scores_of(model, "weight", data)
    tallies = [tally for _, tally in scores.parts]
    assert (sum(it.examples for it in tallies), sum(it.wrong for it in tallies)) == model.score(data)
    assert all(len(it.mistakes) == min(it.wrong, MAX_MISTAKES) for it in tallies)
    html = cl.report_of(data, model)
    assert len(texts(html, 'p class="words"')) == len(tallies) > 1
    assert data.names[3] in texts(html, "b")


def test_a_number_is_scored_by_its_error(tmp_path):
    model = cl.learn(data := noisy_table(tmp_path), target="size")
    assert scores_of(model, "size", data).whole.rmse == pytest.approx(model.rmse(data))
    assert "furthest off" in cl.report_of(data, model)


@pytest.mark.parametrize("method", ["forest", "perceptron", "nearest"])
def test_a_model_without_rules_still_has_its_score(method, tmp_path):
    model = cl.learn(data := noisy_table(tmp_path), method=method)
    count, wrong = model.score(data)
    assert f"{count} examples: {count - wrong} right, {wrong} wrong" in cl.report_of(data, model)


def test_a_saved_model_is_told_from_the_examples_that_it_keeps(tmp_path):
    cl.learn(bundled("arch")).save(path := tmp_path / "model.concept")
    model = cl.load(path)
    assert cl.report_of(cl.Dataset(), model).count('class="turn') == len(model.examples) > 0


def test_a_hand_written_model_shows_what_it_admits_and_what_it_misses():
    model = cl.load(cl.parse("concept c { must [a = x] }"))
    data = cl.parse("positive c fine [a = x]; negative c admitted [a = x]; positive c missed [a = y]")
    assert texts(cl.report_of(data, model), "b") == ["admitted", "missed"]
    assert texts(cl.report_of(cl.Dataset(), model), 'p class="words"')


def test_only_the_pictures_need_graphviz(monkeypatch):
    drawn = cl.report_of(bundled("arch"))
    monkeypatch.setattr(gallery, "find_spec", lambda name: None)
    assert cl.report_of(bundled("arch")) == re.sub("<figure>.*?</figure>", "", drawn)


@pytest.mark.parametrize("method", ["near-miss", "version-space", "rules", "tree"])
def test_names_never_become_tags(method):
    html = cl.report_of(hostile(), method=method)
    assert html.count("<script") == html.count("</script") == 1
    assert '<b>&"' not in html
    assert "&lt;/script&gt;" in html
