"""Streams: order, memory, noise and drift."""

from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from benchmarks.streams import stagger
from conceptlearn.learners.subsampling import subsample
from conceptlearn.streams.drift import DriftDetector

INCREMENTAL = ["near-miss", "version-space", "current-best", "tree", "perceptron"]
COLOURS, SHAPES = ["red", "green", "blue"], ["disc", "cube", "cone"]


def fruit(count, seed=0, noise=0.0):
    chance = Random(seed)
    for _ in range(count):
        row = {"colour": chance.choice(COLOURS), "shape": chance.choice(SHAPES), "size": chance.randrange(100)}
        is_ripe = (row["colour"] == "red" and 20 <= row["size"] <= 80) != (chance.random() < noise)
        yield row | {"ripe": "yes" if is_ripe else "no"}


def written(rows):
    return [
        f"{'positive' if row['ripe'] == 'yes' else 'negative'} ripe e{n} "
        f"[colour = {row['colour']}, shape = {row['shape']}, size = {row['size']}]"
        for n, row in enumerate(rows)
    ]


def as_csv(rows, path):
    path.write_text("colour,shape,size,ripe\n" + "".join(",".join(map(str, row.values())) + "\n" for row in rows))
    return cl.read(path)


QUESTIONS = [
    {"colour": colour, "shape": shape, "size": size, "ripe": "no"}
    for colour, shape, size in product(COLOURS, SHAPES, range(0, 100, 7))
]


@pytest.mark.parametrize("method", INCREMENTAL)
@settings(max_examples=6)
@given(seed=st.integers(0, 99), cut=st.integers(1, 29), is_table=st.booleans(), is_stream=st.booleans())
def test_a_lesson_split_and_resumed_predicts_as_the_whole(tmp_path_factory, method, seed, cut, is_table, is_stream):
    folder, rows = tmp_path_factory.mktemp("split"), list(fruit(30, seed))

    def lesson(some, name, start=0):
        return as_csv(some, folder / name) if is_table else cl.parse("\n".join(written([*rows[:start], *some])[start:]))

    def learned(data, **how):
        return cl.learn(iter(data) if is_stream else data, memory=100, **how)

    learned(lesson(rows[:cut], "a.csv"), method=method).save(folder / "m.concept")
    resumed = learned(lesson(rows[cut:], "b.csv", cut), resume=folder / "m.concept")
    whole, questions = cl.learn(lesson(rows, "all.csv"), method=method), lesson(QUESTIONS, "q.csv")
    assert resumed.predict(questions).tolist() == whole.predict(questions).tolist()
    assert len(resumed.examples) >= len(set(whole.examples))


@settings(max_examples=4)
@given(st.lists(st.integers(0, 160), max_size=5))
def test_how_a_stream_is_cut_changes_nothing(cuts):
    rows, cuts = list(fruit(160, noise=0.05)), [0, *sorted(cuts), 160]
    whole, pieces = cl.Stream("tree", memory=60), cl.Stream("tree", memory=60)
    whole.take(rows)
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        pieces.take(rows[start:end])
    assert (pieces.errors, str(pieces.model())) == (whole.errors, str(whole.model()))


@pytest.mark.parametrize("method", ["near-miss", "version-space"])
def test_past_its_memory_a_model_keeps_what_its_conditions_rest_on(method, tmp_path):
    data = cl.parse("\n".join(written(fruit(1500))))
    observed = cl.Model(method, memory=60)
    for example in data:
        observed.observe(example)
    for model in cl.learn(iter(data), method=method, memory=60), cl.learn(data, method=method, memory=60), observed:
        model.save(tmp_path / "m.concept")
        assert sum(note.startswith("Past its memory of 60") for note in model.notes) == 1
        again = cl.learn(cl.load(tmp_path / "m.concept").examples, method=method)
        assert (len(again.examples), again.score(data)) == (60, (1500, 0))


@given(st.integers(1, 60), st.integers(0, 60), st.integers(0, 500), st.integers(1, 80), st.data())
def test_thinning_keeps_just_so_many(count, older, more, most, data):
    pins = data.draw(st.sets(st.integers(0, count - 1), max_size=min(count, most)))
    weights = np.where(np.arange(count) < older, 1 + more / max(1, older), 1)
    kept = subsample(weights, most, 0, pins).numbers.tolist()
    assert pins <= set(kept)
    assert len(set(kept)) == min(count, most)


def test_the_sample_is_even():
    model = cl.learn(fruit(4000, noise=0.1), method="tree", memory=300)
    lines = [example.place.line for example in model.examples]
    assert 0.4 < sum(line <= 2000 for line in lines) / len(lines) < 0.6


def test_wrong_labels_neither_collapse_the_default_nor_swell_it(tmp_path):
    stream = cl.Stream(memory=500)
    stream.take(fruit(3000, noise=0.1))
    model = stream.model()
    assert (stream.changes, model.size < 12) == ([], True)
    assert model.score(as_csv(fruit(500, seed=1), tmp_path / "clean.csv"))[1] < 20


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_change_is_noticed_and_with_forget_followed(noise):
    rows = list(stagger(0, 300, noise))
    keeping, forgetting = cl.Stream("tree"), cl.Stream("tree", forget=True)
    keeping.take(rows[:600])
    forgetting.take(rows)
    assert abs(keeping.changes[0] - 300) < 30
    assert "--forget" in keeping.notes[0]
    assert [round(change, -2) for change in forgetting.changes] == [300, 600]
    assert forgetting.accuracy > 0.92 - noise * 1.2


def test_a_method_that_trusts_its_labels_can_forget_too():
    rows = [*fruit(150), *({**row, "ripe": "yes" if row["shape"] == "cube" else "no"} for row in fruit(150, 1))]
    with pytest.raises(cl.NoAnswer):
        cl.learn(iter(rows), method="version-space")
    assert "must [shape = cube]" in str(cl.learn(iter(rows), method="version-space", forget=True))


def test_a_resumed_stream_meets_new_classes_values_and_keys(tmp_path):
    cl.learn(fruit(60)).save(tmp_path / "m.concept")
    later = [{"colour": "brown", "size": n, "ripe": "rotten"} for n in range(40)]
    model = cl.learn(iter(later), resume=tmp_path / "m.concept")
    assert set(model.targets["ripe"].classes) == {"yes", "no", "rotten"}
    assert len(model.examples) == 100


def test_a_model_without_examples_says_what_it_needs(tmp_path):
    cl.learn(as_csv(fruit(60), tmp_path / "a.csv"), method="tree").save(tmp_path / "m.concept")
    assert "a.csv" not in (tmp_path / "m.concept").read_text()
    for data in fruit(5), cl.read(tmp_path / "a.csv"):
        with pytest.raises(cl.InputError, match="--memory"):
            cl.learn(data, resume=tmp_path / "m.concept")


@pytest.mark.parametrize("method", ["rules", "genetic", "forest", "nearest", "tree"])
def test_any_method_resumes_with_its_memory(method, tmp_path):
    rows, options = list(fruit(60)), {"forest": {"trees": 5}, "genetic": {"generations": 5}}.get(method, {})
    cl.learn(as_csv(rows[:30], tmp_path / "a.csv"), method=method, memory=99, **options).save(tmp_path / "m.concept")
    model = cl.learn(as_csv(rows[30:], tmp_path / "b.csv"), resume=tmp_path / "m.concept")
    model.save(tmp_path / "m.concept")
    assert (tmp_path / "m.concept").read_text().count(".csv:") == 60


def test_what_came_before_an_error_is_kept():
    def failing():
        yield from fruit(10)
        raise OSError

    stream = cl.Stream()
    with pytest.raises(OSError):
        stream.take(failing())
    assert stream.seen == 10


@pytest.mark.parametrize("method", INCREMENTAL)
@pytest.mark.parametrize("is_table", [False, True])
def test_observing_many_rows_gives_the_model_of_them_all(method, is_table, tmp_path):
    rows = list(fruit(150))
    data = as_csv(rows, tmp_path / "a.csv") if is_table else cl.parse("\n".join(written(rows)))
    model = cl.Model(method)
    for example in data:
        model.observe(example)
    assert model.predict(data).tolist() == cl.learn(data, method=method).predict(data).tolist()


@pytest.mark.parametrize("method", ["near-miss", "tree", "nearest"])
def test_relabelling_a_row(method, tmp_path):
    rows = list(fruit(40))
    at = next(at for at, row in enumerate(rows) if row["colour"] == "red" and row["size"] > 80)
    cl.learn(as_csv(rows, path := tmp_path / "a.csv"), method=method, memory=99).save(tmp_path / "m.concept")
    model = cl.load(tmp_path / "m.concept")
    model.relabel(f"{path}:{at + 2}", "yes")
    rows[at]["ripe"] = "yes"
    data = as_csv(rows, path)
    assert model.predict(data).tolist() == cl.learn(data, method=method).predict(data).tolist()
    with pytest.raises(cl.InputError, match="maybe"):
        model.relabel(f"{path}:2", "maybe")


def test_steady_noise_is_no_change_however_long_it_lasts():
    chance, detector = Random(0), DriftDetector()
    assert not any(detector.update(chance.random() < 0.1) for _ in range(300_000))
    assert any(detector.update(chance.random() < 0.5) for _ in range(200))


def test_a_late_word_among_numbers_is_unknown_as_in_a_file():
    rows = [{"size": "pending" if at == 400 else str(at % 97), "big": str(at % 97 > 50)} for at in range(500)]
    model = cl.learn(iter(rows))
    assert "size" in str(model)
    assert sum(example.has_unknowns for example in model.examples) == 1
