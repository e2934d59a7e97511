"""The instances to cluster, as columns: a table's rows, the objects of scenes or of the world, or examples."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from conceptlearn.core.attribute_value import typed_column
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.table import Table, TableAndExamples
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, sort_key
from conceptlearn.formats.files import check_settled
from conceptlearn.formats.in_memory import start_of
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.formats.target_selection import as_classes

_MIN_INSTANCES = 3
_DISTINCT_IN_NAMES = 0.9
"""A column with so many distinct values for each row names the rows."""
_UNKNOWN_IN_LABELS = 0.6
"""A last column with this share of unknown cells is taken for a few labels."""


@dataclass(frozen=True)
class ClusterInput:
    """`members` is what a `kind` declaration lists: the things' names, or the kinds that objects are stated to have.

    `derived` names the columns that are no attributes, but stand for kinds and links.
    """

    noun: str
    count: int
    columns: Mapping[str, Column]
    members: Sequence[Nominal] = ()
    labels: Nominal | None = None
    derived: frozenset[str] = frozenset()
    are_in_world: bool = False
    notes: list[str] = field(default_factory=list)


def instances_of(data: Dataset, ignore: Iterable[str], labels: str | None, names: str | None) -> ClusterInput:
    table = data.examples.table if isinstance(data.examples, TableAndExamples) else data.examples
    check_settled(data)
    instances = ClusterInput("row", len(table), table.cells) if isinstance(table, Table) else _objects(data)
    if instances.count < _MIN_INSTANCES:
        message = f"finding kinds takes {_MIN_INSTANCES} rows or objects at least, and the data has {instances.count}"
        raise InputError(message, start_of(data))

    def column_called(name: str) -> str:
        if (match := matched_names([name], instances.columns)[name]) not in instances.columns:
            hint = did_you_mean(name, instances.columns).replace("?", "? The") or "; the"
            raise InputError(
                f"there is no column '{name}'{hint} columns are {spell_list(instances.columns)}", start_of(data)
            )
        return match

    labels, names = labels and column_called(labels), names and column_called(names)
    taken = {*map(column_called, ignore), labels, names}
    columns = {name: column for name, column in instances.columns.items() if name not in taken}
    notes = []
    if isinstance(table, Table):
        *_, last = table.cells
        if not labels and len(columns) > 1 and last in columns and _holds_few_labels(columns[last]):
            labels = last
            notes.append(f"The few known values of '{last}' name the groups, and play no part in forming them.")
        for name in [name for name in columns if name in table.left_out or _holds_names(columns[name])]:
            if not names and isinstance(columns[name], Nominal) and name != labels:
                names = name
                notes.append(f"The column '{name}' names the rows.")
            elif name != labels:
                notes.append(f"The column '{name}' is left out: it differs in nearly every row, as an id does.")
            del columns[name]
    columns = {name: column for name, column in columns.items() if name != labels and _varies(column)}
    if not columns:
        message = (
            f"there is nothing to group the {instances.noun}s by: apart from names and labels, no attribute varies"
        )
        raise InputError(message, start_of(data))
    return replace(
        instances,
        columns=columns,
        members=[_as_names(instances.columns[names])] if names else instances.members,
        are_in_world=instances.are_in_world and not names,
        labels=as_classes(instances.columns[labels]) if labels else None,
        notes=notes,
    )


def _holds_few_labels(column: Column) -> bool:
    return isinstance(column, Nominal) and _UNKNOWN_IN_LABELS <= column.unknown.mean() < 1


def _holds_names(column: Column) -> bool:
    if isinstance(column, Numeric):
        return False
    return len(np.unique(column.codes[~column.unknown])) >= _DISTINCT_IN_NAMES * len(column)


def _varies(column: Column) -> bool:
    known = (column.codes if isinstance(column, Nominal) else column.amounts)[~column.unknown]
    return bool((known != known[:1]).any())


def _as_names(column: Column) -> Nominal:
    return column if isinstance(column, Nominal) else Nominal.of(column.terms())


def _objects(data: Dataset) -> ClusterInput:
    """The objects of the scenes; failing those, the world's; failing those, the examples by their own attributes."""
    scenes = [example.facts for example in data.examples]
    attributes, world = data.vocabulary.attributes, data.background.names
    if found := [
        facts for scene in scenes for name, facts in _facts_by_object(scene, attributes).items() if name not in world
    ]:
        return _tabulated("object", found, attributes)
    if about := _facts_by_object(data.background.world, attributes):
        instances = _tabulated("object", list(about.values()), attributes)
        return replace(instances, members=[Nominal.of(list(about))], are_in_world=True)
    own = [[(fact, 0) for fact in scene if fact.args[:1] == (IT,)] for scene in scenes]
    return _tabulated("example", own, attributes)


def _facts_by_object(facts: Iterable[Fact], attributes: Mapping[str, object]) -> dict[Term, list[tuple[Fact, int]]]:
    """For each object, the facts that it stands in, and where."""
    about: dict[Term, list[tuple[Fact, int]]] = defaultdict(list)
    for fact in facts:
        for place, arg in enumerate(fact.args[:1] if _is_attribute(fact, attributes) else fact.args):
            if isinstance(arg, str):
                about[arg].append((fact, place))
    return about


def _is_attribute(fact: Fact, attributes: Mapping[str, object]) -> bool:
    return len(fact.args) == 2 and (fact.link in attributes or isinstance(fact.args[1], int | float))


def _tabulated(
    noun: str, instances: Sequence[Sequence[tuple[Fact, int]]], attributes: Mapping[str, object]
) -> ClusterInput:
    values: dict[str, dict[int, Term]] = defaultdict(dict)
    kinds: dict[str, set[int]] = defaultdict(set)
    roles: dict[str, set[int]] = defaultdict(set)
    for row, facts in enumerate(instances):
        for fact, place in facts:
            if len(fact.args) == 1:
                kinds[fact.link].add(row)
            elif not _is_attribute(fact, attributes):
                roles[f"place-{place + 1}-of-{fact.link}"].add(row)
            elif not isinstance(value := fact.args[1], Compound):
                values[fact.link][row] = min(value, values[fact.link].get(row, value), key=sort_key)
    rows = range(len(instances))
    columns = {name: typed_column([values[name].get(row, UNKNOWN) for row in rows]) for name in sorted(values)}
    stated = _exclusive_kinds(kinds)
    derived = {
        f"further-kind-{at}" if at else "kind": Nominal.of([of.get(row, "other") for row in rows])
        for at, of in enumerate(stated)
    }
    # What an object is like says more of its kind than where it happens to stand.
    if not any(map(_varies, columns.values())):
        derived |= {role: Nominal.of([str(row in roles[role]).lower() for row in rows]) for role in sorted(roles)}
    members = [Nominal.of([of.get(row, UNKNOWN) for row in rows]) for of in stated]
    return ClusterInput(
        noun, len(instances), derived | columns, members, derived=frozenset(derived.keys() - columns.keys())
    )


def _exclusive_kinds(kinds: Mapping[str, set[int]]) -> list[dict[int, str]]:
    """Kinds that no object combines go in one column: apart, they would pass for columns that agree."""
    columns: list[dict[int, str]] = []
    for kind in sorted(kinds, key=lambda kind: (-len(kinds[kind]), kind)):
        column = next((column for column in columns if kinds[kind].isdisjoint(column)), None)
        if column is None:
            columns.append(column := {})
        column |= dict.fromkeys(kinds[kind], kind)
    return columns
