"""A task is one concept's lessons and test, whether they are generated or read from a folder.

A folder has `meanings.tsv` and, for each concept, `NAME/train-1.concept` and so on, and `NAME/test.concept`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

import conceptlearn as cl
from benchmarks.everyday.generation import labelled_scenes
from benchmarks.everyday.notation import lesson_text, scene_of
from benchmarks.everyday.settings import Concept

LESSON_SIZE = 20
TEST_SIZE = 200
POOL_SIZE = 200


class Task(ABC):
    name: str
    meaning: str

    @abstractmethod
    def lesson(self, number: int, size: int) -> cl.Dataset:
        """Positives and negatives in turn. Lessons are numbered from 1."""

    @abstractmethod
    def pool(self, number: int) -> cl.Dataset:
        """The lesson, continued with all the examples that may be asked about. None is taken from the test."""

    @property
    @abstractmethod
    def test(self) -> cl.Dataset: ...


class GeneratedTask(Task):
    def __init__(self, concept: Concept, test_size: int = TEST_SIZE) -> None:
        self.concept, self.name, self.meaning, self.test_size = concept, concept.name, concept.meaning, test_size

    def text(self, part: str, size: int) -> str:
        return lesson_text(self.concept.setting, labelled_scenes(self.concept, part, size))

    def lesson(self, number: int, size: int) -> cl.Dataset:
        return cl.parse(self.text(f"train-{number}", size))

    def pool(self, number: int) -> cl.Dataset:
        return self.lesson(number, POOL_SIZE)

    @cached_property
    def test(self) -> cl.Dataset:
        return cl.parse(self.text("test", self.test_size))

    def truth(self, example: cl.Example) -> bool:
        return self.concept.holds(scene_of(self.concept.setting, example))


class FolderTask(Task):
    """A lesson that is longer than its file goes on with the examples of the following files."""

    def __init__(self, folder: Path, meaning: str) -> None:
        self.folder, self.name, self.meaning = folder, folder.name, meaning
        self.files = sorted(folder.glob("train-*.concept"), key=lambda path: (len(path.name), path.name))

    def lesson(self, number: int, size: int) -> cl.Dataset:
        pool = self.pool(number)
        if size > len(pool.examples):
            raise SystemExit(f"{self.folder} has {len(pool.examples)} training examples, not {size}")
        return replace(pool, examples=pool.examples[:size])

    def pool(self, number: int) -> cl.Dataset:
        if number > len(self.files):
            raise SystemExit(f"{self.folder} has {len(self.files)} lessons, not {number}")
        data = cl.read(*self.files[number - 1 :], *self.files[: number - 1])
        turns = zip_longest(*([it for it in data.examples if it.label is label] for label in (True, False)))
        return replace(data, examples=tuple(it for it in chain(*turns) if it is not None))

    @cached_property
    def test(self) -> cl.Dataset:
        return cl.read(self.folder / "test.concept")


def read_folder(folder: Path) -> list[FolderTask]:
    rows = (line.partition("\t") for line in (folder / "meanings.tsv").read_text("utf-8").splitlines()[1:] if line)
    return [FolderTask(folder / name, meaning) for name, _, meaning in rows]


def write_folder(tasks: Iterable[GeneratedTask], folder: Path, lessons: int, size: int) -> None:
    meanings = ["lesson\tmeaning\n"]
    for task in tasks:
        (folder / task.name).mkdir(parents=True, exist_ok=True)
        parts = {f"train-{number}": size for number in range(1, lessons + 1)} | {"test": task.test_size}
        for part, count in parts.items():
            (folder / task.name / f"{part}.concept").write_text(task.text(part, count), "utf-8")
        meanings.append(f"{task.name}\t{task.meaning}\n")
    (folder / "meanings.tsv").write_text("".join(meanings), "utf-8")
