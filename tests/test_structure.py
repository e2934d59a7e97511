"""What holds of the source as a whole, such as that it has no import cycle."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

import conceptlearn
from conceptlearn.core.conditions import Allowed, Condition, Test
from conceptlearn.learners.registry import METHODS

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


def statements(node):
    """Every statement inside the node, at any depth."""
    for field in "body", "orelse", "finalbody", "handlers", "cases":
        for child in getattr(node, field, ()):
            yield child
            yield from statements(child)


def classes_in(node):
    """The names of the classes that a pattern, or the second argument of `isinstance`, accepts."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return {name}
        case ast.MatchClass(cls=inner) | ast.MatchAs(pattern=inner):
            return classes_in(inner)
        case ast.MatchOr(parts) | ast.Tuple(parts):
            return set().union(*map(classes_in, parts))
        case ast.BinOp(left, _, right):
            return classes_in(left) | classes_in(right)
    return set()


def branches(function):
    """For each `case`, and each `if` that asks only `isinstance`: what is tested, and the classes accepted."""
    for node in statements(function):
        match node:
            case ast.Match(subject, cases):
                yield from ((subject, classes_in(case.pattern)) for case in cases)
            case ast.If(ast.UnaryOp(operand=test) | test):
                if isinstance(test, ast.Call) and classes_in(test.func) == {"isinstance"}:
                    yield test.args[0], classes_in(test.args[1])


def dispatches(function, kinds):
    """Whether it tells three or more of the kinds apart, in several branches on one value."""
    tested = defaultdict(set)
    for subject, classes in branches(function):
        if classes & kinds:
            tested[ast.dump(subject)].add(frozenset(classes & kinds))
    return any(len(groups) > 1 and len(frozenset().union(*groups)) > 2 for groups in tested.values())


def test_each_dispatch_on_the_kind_of_a_condition_ends_in_assert_never():
    unions = [{kind.__name__ for kind in get_args(union)} for union in (Condition, Allowed)]
    found = [
        (f"{name}.{node.name}", "assert_never(" in ast.unparse(node))
        for name, source in SOURCES.items()
        if name == Test.__module__ or Test.__module__ in imported(source)
        for node in statements(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and any(dispatches(node, kinds) for kinds in unions)
    ]
    assert found
    assert not (missing := [name for name, is_exhaustive in found if not is_exhaustive]), "\n".join(missing)


def test_only_the_registry_and_the_loader_tell_methods_apart_by_name():
    name = "|".join(METHODS)
    test = re.compile(rf'(==|!=|\bin) \(?"({name})"|"({name})" (==|!=|in|not in) |"({name})", "({name})"')
    assert [module for module, source in SOURCES.items() if test.search(source)] == ["conceptlearn.learners.registry"]


def test_nothing_outside_the_model_package_touches_a_private_field_of_a_model():
    private = re.compile(r"\b\w*model\._[a-z]")
    outside = {module: source for module, source in SOURCES.items() if not module.startswith("conceptlearn.model")}
    assert not [module for module, source in outside.items() if private.search(source)]
