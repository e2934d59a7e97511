"""What holds of the source as a whole: it has no import cycle."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import conceptlearn

ROOT = Path(conceptlearn.__file__).parent
IMPORT = re.compile(r"^ *((?:from (?:conceptlearn|\.)\S* import|import conceptlearn)(?: \([^)]*\)|.*))", re.MULTILINE)
SOURCES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in ROOT.rglob("*.py")
}


def imported(source):
    """The package's own modules that the source imports, also inside functions and under TYPE_CHECKING."""
    for node in ast.parse("\n".join(IMPORT.findall(source))).body:
        for alias in node.names:
            if isinstance(node, ast.Import):
                yield alias.name
            else:
                assert node.level == 0, "imports are absolute"
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in SOURCES else node.module


def test_no_imports_form_a_cycle():
    TopologicalSorter({name: set(imported(source)) for name, source in SOURCES.items()}).prepare()
