"""What a program that embeds the library relies on: threads, pickles and quiet imports."""

import io
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier

import pytest

import conceptlearn as cl
from conceptlearn.formats.pddl import read_domain
from conceptlearn.learners.registry import METHODS
from conceptlearn.matching.index import Index
from tests.frozen import NAMES, model_of, questions_for

ROOT = Path(__file__).parent.parent
THREADS = 4
_SCENES = {"explain": "cup", "version-space": "potion"}
LESSONS = [(method, _SCENES.get(method, "arch")) for method in METHODS if method != "genetic"]
LESSONS += [(method, "enjoy-sport") for method in METHODS if method != "explain"]


def at_once(work):
    """The result in each thread. They start together, and take turns as often as Python allows."""
    barrier, interval = Barrier(THREADS), sys.getswitchinterval()

    def started(number):
        barrier.wait()
        return work(number)

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(started, range(THREADS)))
    finally:
        sys.setswitchinterval(interval)


def answers(model, data):
    verdicts = model.classify_all(data)
    return verdicts, model.predict(data).tolist(), model.score(data), model.classify(model.posed(data).examples[0])


def lesson(name):
    return cl.read(ROOT / "examples" / f"{name}.concept")


def observed(method, name):
    """A model that has yet to work out its definition."""
    model = cl.Model(method, **{"forest": {"trees": 3}}.get(method, {}))
    for example in lesson(name):
        if example.label is not None:
            model.observe(example)
    return model


def without_an_index(thing):
    class Checking(pickle.Pickler):
        def persistent_id(self, part):
            assert not isinstance(part, Index)

    Checking(file := io.BytesIO()).dump(thing)
    return pickle.loads(file.getvalue())


@pytest.mark.parametrize("name", NAMES)
def test_threads_share_a_model_and_its_data(name):
    expected = answers(model_of(name), questions_for(name))
    for _ in range(3):
        model, data = model_of(name), questions_for(name)
        assert at_once(lambda _, model=model, data=data: answers(model, data)) == [expected] * THREADS


@pytest.mark.parametrize(("method", "name"), LESSONS)
def test_threads_share_a_model_that_has_just_observed(method, name):
    expected, model = answers(observed(method, name), lesson(name)), observed(method, name)
    assert at_once(lambda _: answers(model, lesson(name))) == [expected] * THREADS


@pytest.mark.parametrize("names", [["tree", "tree-numbers", "rules-classes", "nearest-rows"], ["explain"] * THREADS])
def test_several_models_share_one_data_set(names):
    expected = [[answers(model_of(name), questions_for(name))] * 3 for name in names]
    for _ in range(3):
        models, data = list(map(model_of, names)), questions_for(names[0])
        assert at_once(lambda at, models=models, data=data: [answers(models[at], data) for _ in range(3)]) == expected


def test_threads_read_at_once(tmp_path):
    (program := tmp_path / "kin.pl").write_text("p(a, 'B c').\nq(X) :- p(X, Y), \\+ p(Y, X).\n" * 5)

    def read(_):
        texts = [str(cl.read(path)) for path in (program, ROOT / "examples/orchestra.ttl")]
        return texts, lesson("cup"), str(questions_for("tree")), str(read_domain(ROOT / "examples/courier.pddl"))

    assert at_once(read) == [read(0)] * THREADS


@pytest.mark.parametrize("name", NAMES)
def test_a_used_model_and_its_data_pickle(name):
    model, data = model_of(name), questions_for(name)
    expected = answers(model, data)
    assert answers(*without_an_index((model, data))) == expected


@pytest.mark.parametrize(("method", "name"), LESSONS)
def test_a_model_pickles_in_the_midst_of_learning(method, name):
    model = observed(method, name)
    unsettled = without_an_index(model)
    expected = answers(model, lesson(name))
    assert answers(unsettled, lesson(name)) == answers(without_an_index(model), lesson(name)) == expected


@pytest.mark.parametrize(("method", "name"), LESSONS)
def test_a_learned_model_pickles(method, name):
    model = cl.learn(lesson(name), method=method, progress=lambda _: None, **{"forest": {"trees": 3}}.get(method, {}))
    assert answers(without_an_index(model), lesson(name)) == answers(model, lesson(name))


def test_a_process_pool_classifies_and_passes_errors_back():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for name in NAMES:
            model, data = model_of(name), questions_for(name)
            expected = model.classify_all(data)
            assert pool.submit(model.classify_all, data).result() == expected
        with pytest.raises(cl.InputError, match=r"^<text>:1:"):
            pool.submit(cl.parse, "positive p {").result()


@pytest.mark.parametrize("text", ["positive p {", "positive p a [x = 1]; negative p b [x = 1]"])
def test_errors_pickle_whole(text):
    with pytest.raises(cl.ConceptError) as caught:
        cl.learn(cl.parse(text), trace=True)
    error, copy = caught.value, pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


IMPORTING = """
import gc, importlib, json, logging, os, pkgutil, signal, sys, threading, warnings

def state():
    return {
        "threads": threading.enumerate(),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "warnings": list(warnings.filters),
        "limits": (sys.getrecursionlimit(), sys.getswitchinterval(), sys.get_int_max_str_digits()),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "logging": (list(logging.root.handlers), logging.root.level),
        "hooks": (sys.excepthook, sys.stdout, sys.stderr, list(sys.path), os.getcwd()),
    }

def audit(event, args):
    if event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        changes.append(f"{event} {args[0]}")

def visit(name):
    before, module = state(), importlib.import_module(name)
    changes.extend(f"{name}: {key}" for key, value in state().items() if value != before[key])
    for found in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        visit(found.name)

for library in sys.argv[1:]:
    importlib.import_module(library)
changes = []
sys.addaudithook(audit)
visit("conceptlearn")
print(json.dumps([changes, "conceptlearn.learners.trees.forest" in sys.modules]))
"""
LIBRARIES = ["numpy", "polars", "joblib", "sklearn.base"]
"""They set filters or variables of their own when they are imported, whoever imports them."""


def test_importing_any_module_changes_nothing(tmp_path):
    command = [sys.executable, "-B", "-c", IMPORTING, *LIBRARIES]
    environment = {"PYTHONPATH": str(ROOT), "HOME": str(tmp_path), "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.stderr == ""
    assert json.loads(run.stdout) == [[], True]
    assert not list(tmp_path.iterdir())
