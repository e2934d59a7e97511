"""From data to kinds: divide, name, list the members, describe."""

from collections.abc import Iterable, Iterator

import numpy as np

from conceptlearn.core.columns import Nominal
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.discovery.kinds.descriptions import describe
from conceptlearn.discovery.kinds.instances import Things, things_of
from conceptlearn.discovery.kinds.mixture import MAX_VALUES, EncodedRows
from conceptlearn.discovery.kinds.model_selection import MAX_GROUPS, MAX_ROWS, MAX_SUBGROUPS, divided, parted_by_label
from conceptlearn.discovery.kinds.names import fresh, joined_by_label, label_of, list_members, list_values, name_all
from conceptlearn.discovery.kinds.result import FoundKind, Kinds, every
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
    things = things_of(data, [ignore] if isinstance(ignore, str) else ignore, labels, names)
    cells, chance = EncodedRows.of(things.columns.values(), things.count), np.random.default_rng(seed)
    groups = divided(
        cells, np.arange(things.count), chance, is_top=True, fewest=len(classes_by_frequency(things.labels))
    )
    groups = groups if things.labels is None else _with_every_label(cells, groups, things.labels)
    kinds = [FoundKind(rows, _subkinds(cells, rows, chance) if len(groups) > 1 else []) for rows in groups]
    most_subkinds = max(len(kind.subkinds) for kind in kinds)
    kinds = joined_by_label(kinds, things.labels)
    taken = _names_in_use(data, things)
    name_all(kinds, things.labels, taken)
    notes = [*things.notes, *_limits_met(things, len(groups), most_subkinds), *_disagreement(kinds, things.labels)]
    if len(kinds) == 1:
        return Kinds(kinds, things.noun, notes)
    for column in things.members:
        list_members(kinds, column)
    for attribute, values in things.columns.items():
        if isinstance(values, Nominal) and attribute not in things.made_up:
            list_values(kinds, attribute, values, taken)
    needs_rules = not things.members and things.made_up.isdisjoint(things.columns)
    root = fresh(f"any-{things.noun}", taken) if needs_rules else None
    found = Kinds(kinds, things.noun, notes, root, things.are_in_world)
    describe(every(kinds), things.columns, np.array(found.groups))
    return found


def _with_every_label(cells: EncodedRows, groups: list[Ints], labels: Nominal) -> list[Ints]:
    """A group that holds a label which no group bears is parted, so that the user's kind is not lost."""
    lost = set(classes_by_frequency(labels)) - {label_of(FoundKind(rows), labels) for rows in groups}
    codes = np.where(labels.unknown, -1, labels.codes)
    return [
        part
        for rows in groups
        for part in ([rows] if lost.isdisjoint(labels.terms(rows)) else parted_by_label(cells, rows, codes[rows]))
    ]


def _subkinds(cells: EncodedRows, rows: Ints, chance: np.random.Generator) -> list[FoundKind]:
    parts = divided(cells, rows, chance, is_top=False) if len(rows) >= _MIN_TO_DIVIDE else []
    return [FoundKind(part) for part in parts] if len(parts) > 1 else []


def _names_in_use(data: Dataset, things: Things) -> set[Term]:
    columns = [*things.columns.values(), *things.members]
    taken = {value for column in columns if isinstance(column, Nominal) for value in column.values}
    return taken | {*things.columns, *data.vocabulary.kinds, *data.background.names, *data.concepts}


def _limits_met(things: Things, count: int, most_subkinds: int) -> Iterator[str]:
    if things.count > MAX_ROWS:
        yield f"The groups were found in a sample of {MAX_ROWS:,} {things.noun}s, and the rest joined the likeliest."
    if count == MAX_GROUPS:
        yield f"The search stops at {MAX_GROUPS} groups, and there may be more."
    if most_subkinds == MAX_SUBGROUPS:
        yield f"The search stops at {MAX_SUBGROUPS} groups within a group, and there may be more."
    for name, column in things.columns.items():
        if isinstance(column, Nominal) and len(set(column.values) - {UNKNOWN}) > MAX_VALUES:
            yield f"Only the {MAX_VALUES} commonest values of '{name}' helped to form the groups."


def _disagreement(kinds: list[FoundKind], labels: Nominal | None) -> Iterator[str]:
    if labels is None:
        return
    known = int((~labels.unknown).sum())
    agreeing = sum(labels.terms(kind.rows).count(label_of(kind, labels) or "") for kind in kinds)
    if agreeing < known:
        yield f"{known - agreeing:,} of the {known:,} labels differ from the commonest one in their group."
