"""Every way of spreading work gives what one job gives. The cluster is a real one, on loopback."""

import json
import os
import pickle
import socket
import subprocess
import sys
import threading
from itertools import count, islice

import numpy as np
import pytest

import conceptlearn as cl
from conceptlearn import many_files
from conceptlearn.cli import run
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer, Place
from conceptlearn.formats.conventions import Conventions
from conceptlearn.learners.trees import forest
from conceptlearn.parallel import dispatch, on_cluster, parallel_map

TOWER = "concept tower {\n must ?a: block\n must above(?a, ?b)\n must ?b: wedge\n}"


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started.scheduler_address


@pytest.fixture(params=["cores", "cluster"])
def where(request, monkeypatch):
    """The jobs and the scheduler. Even small work leaves this process."""
    monkeypatch.setattr(dispatch, "_STARTUP_SECONDS", 0)
    return (2, None) if request.param == "cores" else (1, request.getfixturevalue("cluster"))


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    rows = zip(random.random(300).round(2), random.choice(["red", "green"], 300), random.random(300), strict=True)
    lines = [
        f"{size},{hue},{'yes' if (size > 0.5 and hue == 'red') ^ (luck < 0.1) else 'no'}" for size, hue, luck in rows
    ]
    (path := tmp_path / "fruit.csv").write_text("\n".join(["size,hue,ripe", *lines]))
    return path


def timeless(evaluation):
    return json.loads(json.dumps(evaluation.report()), object_hook=lambda found: found | {"seconds": None})


def together(model, files):
    data = cl.read(files, known=model.vocabulary)
    found = zip(data.names, model.classify_all(data), model.labels(data), strict=True)
    return [(name, it.answer, it.prediction, label, it.reason) for name, it, label in found]


def in_parts(model, files, *where):
    return [tuple(record.values()) for record in many_files.classified(model, files, Conventions(), *where)]


def test_results_come_in_order_from_other_processes(where):
    with on_cluster(where[1]):
        found = list(parallel_map(lambda base, item: (base + item[0], os.getpid()), 5, zip(range(40)), where[0]))
    assert [number for number, _ in found] == list(range(5, 45))
    assert os.getpid() not in {process for _, process in found}


def test_small_work_and_work_that_cannot_travel_stay_here():
    assert set(parallel_map(lambda *_: os.getpid(), None, range(9), 2)) == {os.getpid()}
    assert set(parallel_map(lambda *_: os.getpid(), threading.Lock(), range(9), 2, is_large=True)) == {os.getpid()}


def test_one_job_imports_no_library_for_many():
    code = (
        "import sys, conceptlearn.evaluation.cross_validation; assert not {'joblib', 'distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("error", [InputError("bad", Place("a.csv", 2, 3, "x,y")), NoAnswer("torn", ["a", "b"])])
def test_errors_pickle(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_evaluation(where, table):
    asked = {"method": ["tree", "rules", "version-space"], "folds": 2, "curve": True}
    spread_out = cl.evaluate(cl.read(table), jobs=where[0], scheduler=where[1], **asked)
    assert timeless(spread_out) == timeless(cl.evaluate(cl.read(table), **asked))


def test_forest(where, table, monkeypatch):
    monkeypatch.setattr(forest, "_ROWS_AT_A_TIME", 600)
    one = cl.learn(cl.read(table), method="forest", trees=10)
    with on_cluster(where[1]):
        many = cl.learn(cl.read(table), method="forest", trees=10, jobs=where[0])
    assert (many.decisions, str(many)) == (one.decisions, str(one))


@pytest.mark.parametrize("read_whole", [0, 2**20])
def test_tables_in_parts(where, table, tmp_path, monkeypatch, read_whole):
    monkeypatch.setattr(many_files, "MAX_BYTES_READ_WHOLE", read_whole)
    monkeypatch.setattr(many_files, "_ROWS_A_PART", 70)
    (other := tmp_path / "more.csv").write_text('hue,size,ripe\nred,0.9,\n"green",,no\n')
    model = cl.learn(cl.read(table), method="tree")
    assert in_parts(model, [table, other], *where) == together(model, [table, other])


def test_scenes_in_parts_share_the_background_of_any_file(where, tmp_path, monkeypatch):
    monkeypatch.setattr(many_files, "_CHARACTERS_A_PART", 1)
    texts = [
        "ask tower a { x: brick; y: wedge; above(x, m); above(m, y) }\r\nask tower { x: wedge }",
        "link above: transitive\npositive tower b { x: block; y: wedge; above(x, y) }",
        "# nothing",
        "negative tower c {\n x: brick # }\n}",
        "kind block: brick",
    ]
    files = [tmp_path / f"{at}.concept" for at in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode())
    model = cl.load(cl.parse(TOWER))
    found = in_parts(model, files, *where)
    assert found == together(model, files)
    assert [verdict for _, verdict, *_ in found] == ["yes", "no", "yes", "no"]


def test_an_example_may_be_like_one_in_another_file(tmp_path):
    (first := tmp_path / "a.concept").write_text("ask tower a { x: block; y: wedge }")
    (second := tmp_path / "b.concept").write_text("ask tower b like a { above(x, y) }")
    model = cl.load(cl.parse(TOWER))
    assert in_parts(model, [first, second]) == together(model, [first, second])
    with pytest.raises(InputError, match="no such file"):
        in_parts(model, [first, tmp_path / "c.concept"])


def test_the_first_error_arrives_whole_after_the_results_before_it(where):
    def work(_, number):
        if number > 2:
            raise InputError(f"bad {number}", Place("a.csv", number))
        return number

    with on_cluster(where[1]):
        results = parallel_map(work, None, count(), where[0])
        assert list(islice(results, 3)) == [0, 1, 2]
        with pytest.raises(InputError, match=r"^a\.csv:3:1: bad 3$"):
            next(results)


def test_a_worker_killed_halfway_changes_no_answer(cluster, table, tmp_path):
    from distributed import Client

    def kill_a_worker(text):
        if text.startswith("tree: fold 10 "):
            with Client(cluster, set_as_default=False) as client:
                processes = client.run(os.getpid)
                busy = [worker for worker, keys in client.has_what().items() if keys]
                os.kill(processes[busy[0]], 9)
                killed.append(busy[0])

    killed, data = [], cl.read(table)
    shaken = cl.evaluate(data, method="tree", folds=20, scheduler=cluster, progress=kill_a_worker)
    assert killed
    assert timeless(shaken) == timeless(cl.evaluate(data, method="tree", folds=20))


def test_a_process_that_dies_is_reported():
    with pytest.raises(ConceptError, match="a worker process died"):
        list(parallel_map(lambda *_: os._exit(1), None, range(2), 2, is_large=True))


def test_a_scheduler_that_does_not_answer(table, capsys, monkeypatch):
    pytest.importorskip("distributed", reason="needs the dask extra")
    monkeypatch.setattr("conceptlearn.parallel.cluster._SECONDS_TO_CONNECT", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert run(["evaluate", str(table), "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}"]) == 2
    assert "no Dask scheduler answers at" in capsys.readouterr().err


def test_wrong_calls(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    for options, message in [({"jobs": 0}, "1 or more"), ({"scheduler": ""}, "address"), ({"scheduler": "x"}, "dask]")]:
        with pytest.raises(InputError, match=message):
            cl.evaluate(cl.read(table), **options)
