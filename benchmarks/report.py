"""The time and size of a long lesson's report, for a whole process. Run as `python -m benchmarks.report`."""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.planted import lesson

EXAMPLES = 1000
SEEDS = range(2)
LESSONS = {
    "plain": {},
    "cluttered": {"clutter": 6, "differences": 2},
    "two alternatives": {"alternatives": 2},
    "noisy": {"noise": 0.05},
}


def measured(source: Path, page: Path) -> tuple[float, float]:
    """The CPU seconds and the seconds by the clock of `conceptlearn show`."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), perf_counter()
    subprocess.run([sys.executable, "-m", "conceptlearn", "show", source, "-o", page], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, perf_counter() - began


def main() -> None:
    print("| Lesson | Seed | CPU seconds | Seconds | MB | Examples stepped through |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        source, page = Path(folder, "lesson.concept"), Path(folder, "report.html")
        for name, shape in LESSONS.items():
            for seed in SEEDS:
                source.write_text(str(lesson(seed, EXAMPLES // 2, EXAMPLES // 2, unseen=0, **shape).train))
                cpu, clock = measured(source, page)
                html = page.read_bytes()
                turns = html.count(b'class="turn')
                print(f"| {name} | {seed} | {cpu:.1f} | {clock:.1f} | {len(html) / 1e6:.2f} | {turns} |", flush=True)


if __name__ == "__main__":
    main()
