"""Feed a reader mutations of the project's own examples. Only `ConceptError` may come out.

    python -m benchmarks.fuzz csv --seconds 60 --folder FOLDER
    python -m benchmarks.fuzz total --folder FOLDER

Another exception, a NumPy warning, a crash, a hang and a huge allocation are findings. The first input of each is saved
in the folder, beside its traceback, and each run adds a line to `log.tsv` there. An input that draws a new kind of
message is mutated further. The reading is done in another process, so that a run outlives a crash. Needs Unix.
"""

import argparse
import os
import re
import resource
import signal
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import Value, get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from zlib import crc32

from benchmarks.fuzz_targets import TARGETS
from conceptlearn import ConceptError

_HANG_SECONDS = 5
_MAX_BYTES = 2**31
_MAX_INPUT_BYTES = 50_000
_TOKEN = re.compile(rb"[\w.+-]+|\s+|.", re.DOTALL)
_NUMBER = re.compile(rb"\d+(\.\d+)?")
_NUMBERS = [b"0", b"-1", b"-0.0", b"1e308", b"1e999", b"1e-999", b"1e99999999", b"nan", b"inf", b"999999", b"9" * 19]
_NUMBERS += [b"9" * 400, b"9" * 5000, b"0000-00-00", b"9999-12-31T23:59:59-23:59", b"0001-01-01", "²".encode()]
_ODD = [
    b"\0",
    b"\r",
    b"\n",
    b"\xff",
    b"\xef\xbb\xbf",
    b"\xff\xfe",
    b"\\ud800",
    b"\\u0000",
    b"\\U00110000",
    b'""',
    b"''",
]
_ODD += [b"null", b"true", b"[]", b"{}", b"()", b"%s", b"^.*$", *(c.encode() for c in "\"'\\?*%([{İß٣\u2028\x85\xa0😀")]

_inputs = Value("q", 0)


class _Hang(BaseException):
    """Not an `Exception`, so that no reader can take it for bad input."""


def mutated(data: bytes, other: bytes, random: Random) -> bytes:
    """With one change: to a number, a line, a byte or a run of tokens. `other` lends material."""
    kind = random.randrange(10)
    if kind == 0 and (numbers := list(_NUMBER.finditer(data))):
        found = random.choice(numbers)
        return data[: found.start()] + random.choice(_NUMBERS) + data[found.end() :]
    if kind == 1:
        at = random.randrange(len(data) + 1)
        return data[:at] + (random.randbytes(1) + data[at + 1 :] if random.random() < 0.8 else b"")
    split = (lambda text: text.splitlines(True)) if kind < 4 else _TOKEN.findall
    parts, lent = split(data), split(random.choice([data, other])) or [b""]
    at, source, length = (
        random.randrange(len(parts) + 1),
        random.randrange(len(lent)),
        random.choice([1, 1, 1, 2, 3, 8]),
    )
    if kind == 4:
        parts[at : at + length] = parts[at : at + length] * random.choice([2, 2, 3, 40, 2000])
    elif kind == 5:
        parts[at : at + random.randrange(2)] = [random.choice(_ODD + _NUMBERS)]
    elif kind == 6 and (words := [word for word in parts if word[:1].isalnum()]):
        old, new = random.choice(words), random.choice(random.choice([_ODD, words, lent]))
        parts = [new if part == old else part for part in parts]
    else:
        parts[at : at + random.choice([0, length])] = lent[source : source + random.choice([0, length, length])]
    return b"".join(parts)


def _hang(*_: object) -> None:
    raise _Hang


def _save(folder: Path, name: str, path: Path, story: str) -> None:
    if not (note := folder / f"{name}.finding").exists():
        (folder / f"{name}{path.suffix}").write_bytes(path.read_bytes())
        note.write_text(story, "utf-8", "replace")


def _outcome(name: str, path: Path, folder: Path) -> str:
    """The gist of the reader's message, if it gave one."""
    # The timer stops Python code, with a traceback. The limit kills native code, which the timer cannot stop.
    resource.setrlimit(resource.RLIMIT_CPU, (int(process_time()) + 3 * _HANG_SECONDS, resource.RLIM_INFINITY))
    signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
    try:
        try:
            TARGETS[name].read(path)
        except ConceptError as error:
            return " ".join(re.findall(r"(?<= )[a-z]+(?= )", str(error).partition("\n")[0])[:6])
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is no `Exception`
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "conceptlearn" in frame.filename]
        where = Counter(f"{Path(it.filename).stem}-{it.name.strip('<>')}" for it in ours[::-1]).most_common(1)
        last = f"{Path(ours[-1].filename).stem}-{ours[-1].name.strip('<>')}" if ours else name
        cause = where[0][0] if isinstance(error, RecursionError) and where else last
        _save(folder, f"{type(error).__name__.strip('_')}-{cause}", path, f"{name}\n{traceback.format_exc(-12)}")
    return ""


def _work(name: str, seconds: float, path: Path, folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_BYTES, _MAX_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, _hang)
    warnings.simplefilter("error", RuntimeWarning)
    random, seeds, found = Random(), TARGETS[name].seeds(), {}
    while process_time() < seconds:
        data = random.choice(list(found.values()) if found and random.random() < 0.3 else seeds)
        for _ in range(random.choice([1, 1, 1, 2, 2, 3, 6])):
            data = mutated(data, random.choice(seeds), random)[:_MAX_INPUT_BYTES]
        path.write_bytes(data)
        _inputs.get_obj().value += 1
        gist = _outcome(name, path, folder)
        found[gist] = min(data, found.get(gist, data), key=len)


def _spent() -> float:
    times = os.times()
    return times.children_user + times.children_system


def fuzz(name: str, seconds: float, folder: Path) -> None:
    began, _inputs.value = _spent(), 0
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"input{TARGETS[name].ending}")
        while (left := seconds - (_spent() - began)) > 0.1:
            try:
                with ProcessPoolExecutor(1, get_context("fork")) as pool:
                    pool.submit(_work, name, left, path, folder).result()
            except BrokenProcessPool:
                story = f"{name}\nThe process died: a crash, or native code passed the limit of time or memory.\n"
                _save(folder, f"Death-{name}-{crc32(path.read_bytes()) % 4}", path, story)
    with (folder / "log.tsv").open("a") as log:
        print(name, f"{_spent() - began:.1f}", _inputs.value, sep="\t", file=log)


def _summarize(folder: Path) -> None:
    runs = [line.split("\t") for line in (folder / "log.tsv").read_text().splitlines()]
    seconds, inputs = sum(float(run[1]) for run in runs), sum(int(run[2]) for run in runs)
    print(f"{seconds:.0f} CPU seconds, {inputs} inputs, {len({run[0] for run in runs})} targets")
    for note in sorted(folder.glob("*.finding")):
        print(f"{note.name}: {note.read_text('utf-8').splitlines()[-1][:120]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=[*TARGETS, "all", "total"])
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, for each target")
    parser.add_argument("--folder", type=Path, required=True, help="for the findings and the log")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for name in {"all": list(TARGETS), "total": []}.get(given.target, [given.target]):
        fuzz(name, given.seconds, given.folder)
    _summarize(given.folder)


if __name__ == "__main__":
    main()
