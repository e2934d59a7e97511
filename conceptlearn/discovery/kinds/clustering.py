"""Conceptual clustering: cluster the instances, name the clusters, list their members and describe each by rules."""

from collections.abc import Iterable, Iterator

import numpy as np

from conceptlearn.core.columns import Nominal
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.discovery.kinds.descriptions import describe
from conceptlearn.discovery.kinds.instances import ClusterInput, instances_of
from conceptlearn.discovery.kinds.mixture import MAX_VALUES, EncodedRows
from conceptlearn.discovery.kinds.model_selection import (
    MAX_GROUPS,
    MAX_ROWS,
    MAX_SUBGROUPS,
    clustered,
    clustered_by_label,
)
from conceptlearn.discovery.kinds.names import fresh, joined_by_label, label_of, list_members, list_values, name_all
from conceptlearn.discovery.kinds.result import FoundKind, Kinds, preorder
from conceptlearn.formats.in_memory import Examples, as_dataset
from conceptlearn.formats.target_selection import classes_by_frequency
from conceptlearn.matching.arrays import Ints

_MIN_TO_DIVIDE = 4


def find_kinds(
    data: Examples,
    *,
    ignore: str | Iterable[str] = (),
    labels: str | None = None,
    names: str | None = None,
    seed: int = 0,
) -> Kinds:
    """The kinds among a table's rows, or among the objects of scenes or of the world.

    `ignore` names columns to leave out, `labels` the one whose few known values name the groups, and `names`
    the one that says what each row is called.
    """
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    data = as_dataset(data)
    instances = instances_of(data, [ignore] if isinstance(ignore, str) else ignore, labels, names)
    encoded, random = EncodedRows.of(instances.columns.values(), instances.count), np.random.default_rng(seed)
    groups = clustered(
        encoded, np.arange(instances.count), random, is_top=True, fewest=len(classes_by_frequency(instances.labels))
    )
    groups = groups if instances.labels is None else _with_every_label(encoded, groups, instances.labels)
    kinds = [FoundKind(rows, _subkinds(encoded, rows, random) if len(groups) > 1 else []) for rows in groups]
    most_subkinds = max(len(kind.subkinds) for kind in kinds)
    kinds = joined_by_label(kinds, instances.labels)
    taken = _names_in_use(data, instances)
    name_all(kinds, instances.labels, taken)
    notes = [
        *instances.notes,
        *_limits_met(instances, len(groups), most_subkinds),
        *_disagreement(kinds, instances.labels),
    ]
    if len(kinds) == 1:
        return Kinds(kinds, instances.noun, notes)
    for column in instances.members:
        list_members(kinds, column)
    for attribute, values in instances.columns.items():
        if isinstance(values, Nominal) and attribute not in instances.derived:
            list_values(kinds, attribute, values, taken)
    needs_rules = not instances.members and instances.derived.isdisjoint(instances.columns)
    root = fresh(f"any-{instances.noun}", taken) if needs_rules else None
    found = Kinds(kinds, instances.noun, notes, root, instances.are_in_world)
    describe(preorder(kinds), instances.columns, np.array(found.groups))
    return found


def _with_every_label(encoded: EncodedRows, groups: list[Ints], labels: Nominal) -> list[Ints]:
    """If a label is the commonest in no group, the groups that hold it are split, so that it still names a kind."""
    lost = set(classes_by_frequency(labels)) - {label_of(FoundKind(rows), labels) for rows in groups}
    codes = np.where(labels.unknown, -1, labels.codes)
    return [
        part
        for rows in groups
        for part in ([rows] if lost.isdisjoint(labels.terms(rows)) else clustered_by_label(encoded, rows, codes[rows]))
    ]


def _subkinds(encoded: EncodedRows, rows: Ints, random: np.random.Generator) -> list[FoundKind]:
    parts = clustered(encoded, rows, random, is_top=False) if len(rows) >= _MIN_TO_DIVIDE else []
    return [FoundKind(part) for part in parts] if len(parts) > 1 else []


def _names_in_use(data: Dataset, instances: ClusterInput) -> set[Term]:
    columns = [*instances.columns.values(), *instances.members]
    taken = {value for column in columns if isinstance(column, Nominal) for value in column.values}
    return taken | {*instances.columns, *data.vocabulary.kinds, *data.background.names, *data.concepts}


def _limits_met(instances: ClusterInput, count: int, most_subkinds: int) -> Iterator[str]:
    if instances.count > MAX_ROWS:
        yield f"The groups were found in a sample of {MAX_ROWS:,} {instances.noun}s, and the rest joined the likeliest."
    if count == MAX_GROUPS:
        yield f"The search stops at {MAX_GROUPS} groups, and there may be more."
    if most_subkinds == MAX_SUBGROUPS:
        yield f"The search stops at {MAX_SUBGROUPS} groups within a group, and there may be more."
    for name, column in instances.columns.items():
        if isinstance(column, Nominal) and len(set(column.values) - {UNKNOWN}) > MAX_VALUES:
            yield f"Only the {MAX_VALUES} commonest values of '{name}' helped to form the groups."


def _disagreement(kinds: list[FoundKind], labels: Nominal | None) -> Iterator[str]:
    if labels is None:
        return
    known = int((~labels.unknown).sum())
    agreeing = sum(labels.terms(kind.rows).count(label_of(kind, labels) or "") for kind in kinds)
    if agreeing < known:
        yield f"{known - agreeing:,} of the {known:,} labels differ from the commonest one in their group."
