import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    Path(tmp_path, "fruit.csv").write_text(
        "size,colour,ripe\n"
        + "".join(f"{n // 2},{'rgb'[n % 3]},{'yes' if n > 13 and n % 3 else 'no'}\n" for n in range(40))
    )
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def texts():
    """The lines of text that a reader of the SVG sees."""
    pytest.importorskip("pygraphviz")
    return lambda svg: [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]
