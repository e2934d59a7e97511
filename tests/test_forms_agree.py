"""Whatever the method, a model answers alike when printed, saved, reloaded or exported, with one job or two."""

import csv
import io
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyoxigraph
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn import many_files
from conceptlearn.formats.conventions import Conventions
from conceptlearn.learners.registry import METHODS
from conceptlearn.parallel import dispatch
from tests.formats.test_prolog_export import swipl

SUMMARIZED = {"forest", "nearest"}
"""These print a summary in comments, which is not a model."""
ALWAYS_EXPORTED = {"near-miss", "current-best", "rules", "genetic"}
"""Other methods may refuse an export, but may not give one that answers otherwise."""
COLOURS = ["red", "orange", "blue", "dark green"]
DECLARATIONS = "kind warm: red, orange\nkind block: brick, wedge\nlink touches: symmetric\n"
FAMILY_THEORIES = {True: "rule t(?x) if ?x: medic", False: "rule t(?x) if parent(?x, ?y), ?y: medic"}


class Case(NamedTuple):
    """Files by name. The questions have none of the lesson's declarations, so each form must carry what it needs."""

    lesson: dict[str, str]
    questions: dict[str, str]
    theory: str = ""
    exports: tuple[str, ...] = ()


def table(chance, outcome):
    gaps = chance.choice([0, 0.1])

    def text(count, gaps):
        lines = ["colour,size,member,day,t"]
        for _ in range(count):
            colour, size, member = chance.choice(COLOURS), chance.randint(0, 40) / 4, chance.choice(["yes", "no"])
            cells = [colour, size, member, f"2024-03-{chance.randint(10, 28)}"]
            shown = ["" if chance.random() < gaps else cell for cell in cells]
            lines.append(",".join(map(str, [*shown, outcome(colour in COLOURS[:2], size, member == "yes")])))
        return "\n".join(lines) + "\n"

    lesson = {"kinds.concept": "kind warm: red, orange\n", "lesson.csv": text(chance.choice([14, 45]), gaps)}
    return Case(lesson, {"questions.csv": text(30, 0.1)}, "rule t if [colour = warm], [size > 3]", ("sql", "python"))


def two_classes(chance):
    yes, no = chance.choice([("yes", "no"), ("1", "0"), ("True", "False")])
    return table(chance, lambda is_warm, size, is_member: yes if is_warm and size > 3 else no)


def many_classes(chance):
    return table(chance, lambda is_warm, size, is_member: "low" if size < 3 else "hot" if is_warm else "so so")


def numbers(chance):
    return table(chance, lambda is_warm, size, is_member: size * 1.5 + 10 * is_member + 0.125)


def scenes(chance):
    def scene(is_labelled):
        kinds, colours = chance.choices(["brick", "wedge", "ball"], k=2), chance.choices(COLOURS[:3], k=2)
        link = chance.choice(["touches(a, b)", "touches(b, a)", "touches(a, b)", "on(a, b)"])
        holds = "touches" in link and any(k != "ball" and c != "blue" for k, c in zip(kinds, colours, strict=True))
        sizes = chance.choices([1, 2, 3] if is_labelled else [1, 2, 3, 7, "?"], k=2)
        if not is_labelled and chance.random() < 0.2:
            colours[0] = "?"
        things = zip("ab", kinds, colours, sizes, strict=True)
        facts = [f"{name}: {kind} [colour = {colour}, size = {size}]" for name, kind, colour, size in things]
        label = "ask" if not is_labelled else "positive" if holds else "negative"
        return f"{label} t {{ {'; '.join(facts)}; {link} }}\n"

    lesson = DECLARATIONS + "".join(scene(True) for _ in range(chance.choice([8, 24])))
    questions = "".join(scene(False) for _ in range(30))
    theory = "rule t if touches(?a, ?b), ?a: block, ?a [colour = warm]"
    return Case({"lesson.concept": lesson}, {"questions.concept": questions}, theory)


def family(chance, prefix, is_own):
    """Each person's job and children, and whether they, or else a child of theirs, is a medic."""
    people = [f"{prefix}{number}" for number in range(24)]
    jobs = {name: chance.choice(["doctor", "nurse", "cook", "clerk"]) for name in people}
    children = {name: chance.sample([it for it in people if it != name], chance.randint(0, 2)) for name in people}
    judged = {name: [name] if is_own else children[name] for name in people}
    return jobs, children, {name: any(jobs[it] in ("doctor", "nurse") for it in judged[name]) for name in people}


def tuples(chance):
    is_own = chance.random() < 0.4

    def files(prefix, words):
        jobs, children, labels = family(chance, prefix, is_own)
        facts = [f"{job}({name}).\n" for name, job in jobs.items()]
        facts += [f"parent({name}, {child}).\n" for name in children for child in children[name]]
        examples = "".join(f"{words[label]} t({name})\n" for name, label in labels.items())
        return {f"{prefix}.pl": "".join(sorted(facts)), f"{prefix}.concept": examples}

    lesson = {"kinds.concept": "kind medic: doctor, nurse\n", **files("p", ["negative", "positive"])}
    return Case(lesson, files("q", ["ask", "ask"]), FAMILY_THEORIES[is_own], ("prolog",))


def graph(chance):
    is_own = chance.random() < 0.4

    def files(prefix, words):
        jobs, children, labels = family(chance, prefix, is_own)
        lines = ["@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
        lines += [f":{job} rdfs:subClassOf :medic ." for job in ("doctor", "nurse")]
        lines += [f":{name} a :{job} ." for name, job in jobs.items()]
        lines += [f":{name} :parent :{child} ." for name in children for child in children[name]]
        examples = "".join(f"{words[label]} t({name})\n" for name, label in labels.items())
        return {f"{prefix}.ttl": "\n".join(lines), f"{prefix}.concept": examples}

    lesson, questions = files("p", ["negative", "positive"]), files("q", ["ask", "ask"])
    return Case(lesson, questions, FAMILY_THEORIES[is_own], ("sparql",))


def rows_of(case):
    rows = csv.DictReader(io.StringIO(case.questions["questions.csv"]))
    return [{name: cell or None for name, cell in row.items()} for row in rows]


def by_sql(program, case, folder):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE questions (colour TEXT, size REAL, member TEXT, day TEXT)")
        database.executemany("INSERT INTO questions VALUES (:colour, :size, :member, :day)", rows_of(case))
        return [value for (value,) in database.execute(f"SELECT {program} FROM questions ORDER BY rowid")]


def by_python(program, case, folder):
    module = {}
    exec(program, module)
    return list(map(module["predict"], rows_of(case)))


def by_prolog(program, case, folder):
    goals = [line.removeprefix("ask ") for line in case.questions["q.concept"].splitlines()]
    return swipl(folder, [case.questions["q.pl"], program], goals)


def by_sparql(query, case, folder):
    store = pyoxigraph.Store()
    store.load(case.questions["q.ttl"], pyoxigraph.RdfFormat.TURTLE)
    members = {row[0].value.rpartition("/")[2] for row in store.query(query)}
    return [line[len("ask t(") : -1] in members for line in case.questions["q.concept"].splitlines()]


RUNNERS = {"sql": by_sql, "python": by_python, "sparql": by_sparql}
if shutil.which("swipl"):
    RUNNERS["prolog"] = by_prolog

PAIRS = [(method, kind) for method in [None, *METHODS] for kind in (two_classes, scenes, tuples, graph)]
PAIRS += [(method, many_classes) for method in [None, "rules", "tree", "forest", "perceptron", "nearest"]]
PAIRS += [(method, numbers) for method in ["tree", "forest", "nearest"]]


def written(files, folder):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [str(folder / name) for name in files]


def answers(model, questions):
    """The verdicts and the predictions, which `classify` and `predict` must share."""
    data = cl.read(questions, known=model.vocabulary)
    verdicts, predictions = model.classify_all(data), model.predict(data).tolist()
    assert [verdict.prediction for verdict in verdicts] == alike(predictions)
    return [verdict.answer for verdict in verdicts], predictions


def alike(predictions):
    return pytest.approx(predictions, rel=1e-4) if any(isinstance(it, float) for it in predictions) else predictions


def check_forms(method, case, folder):
    theory = {"theory.concept": case.theory} if method == "explain" else {}
    lesson, questions = written(theory | case.lesson, folder), written(case.questions, folder)
    options = {"method": method, **({"trees": 8} if method == "forest" else {})}
    try:
        model = cl.learn(cl.read(lesson), **options)
    except cl.NoAnswer:
        reject()  # Hypothesis fails the test if it finds too few lessons that the method can learn.
    verdicts, predictions = expected = answers(model, questions)

    model.save(folder / "saved.concept")
    saved = cl.load(folder / "saved.concept")
    assert answers(saved, questions) == expected
    saved.save(folder / "again.concept")
    assert answers(cl.load(folder / "again.concept"), questions) == expected

    if method not in SUMMARIZED:
        # The printed form has no rivals, so it answers as the saved model does without them.
        data = cl.read(folder / "saved.concept")
        unrivalled, _ = answers(cl.load(replace(data, saved=replace(data.saved, rivals=()))), questions)
        assert answers(cl.load(cl.parse(str(model))), questions) == (unrivalled, alike(predictions)), str(model)
        assert all(own in (other, "maybe") for own, other in zip(verdicts, unrivalled, strict=True))

    for language in filter(RUNNERS.__contains__, case.exports):
        try:
            program = saved.export(language)
        except cl.InputError:
            assert model.method not in ALWAYS_EXPORTED
        else:
            assert RUNNERS[language](program, case, folder) == alike(predictions), program

    assert answers(cl.learn(cl.read(lesson), jobs=2, **options), questions) == expected
    records = list(many_files.classified(saved, questions, Conventions(), 2, None))
    assert ([it["verdict"] for it in records], [it["prediction"] for it in records]) == (verdicts, alike(predictions))


@pytest.mark.parametrize(("method", "kind"), PAIRS, ids=lambda it: getattr(it, "__name__", it) or "default")
@settings(max_examples=2)
@given(seed=st.integers(0, 2**32))
def test_every_form_of_a_model_answers_alike(method, kind, seed):
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch, "_STARTUP_SECONDS", 0)  # so that even small work goes to the second job
        check_forms(method, kind(random.Random(seed)), Path(folder))
